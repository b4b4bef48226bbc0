package diagnose

import (
	"bytes"
	"slices"
	"strings"

	"hookloupe/verify"
)

// serialiser is how one language writes JSON that it has parsed.
type serialiser struct {
	name string
	// write returns nil if the language cannot parse or write the value.
	write func(*value) []byte
	// rawBody says how its web frameworks give a handler the raw body.
	rawBody string
	// servers are words by which a Server or X-Powered-By header gives the language away.
	servers []string
}

const pythonRawBody = "request.get_data() in Flask, or request.body in Django"

var (
	pythonServers = []string{"python", "gunicorn"}
	rubyServers   = []string{"ruby", "puma"}
)

var serialisers = []serialiser{
	{"Node", node.write, "express.raw({type: '*/*'}) on this route, before express.json()", []string{"express"}},
	{"Python", python.write, pythonRawBody, pythonServers},
	{"compact Python", compactPython.write, pythonRawBody, pythonServers},
	{"PHP", php.write, "file_get_contents('php://input') in PHP", []string{"php"}},
	{"Ruby", ruby.write, "request.body.read in Ruby", rubyServers},
	{"Rails", rails.write, "request.raw_post in Rails", rubyServers},
	{"Go", golang.write, "io.ReadAll(r.Body) in Go", nil},
}

// serialisation is a body, and the names of the serialisers that write it.
type serialisation struct {
	writers []string
	body    []byte
}

// serialisations returns each other form that a JSON body has once it is parsed and written again.
func serialisations(body []byte) (forms []serialisation) {
	document, err := parseJSON(body)
	if err != nil {
		return nil
	}
	for _, s := range serialisers {
		written := s.write(document)
		if written == nil || bytes.Equal(written, body) {
			continue
		}
		if i := slices.IndexFunc(forms, func(form serialisation) bool { return bytes.Equal(form.body, written) }); i >= 0 {
			forms[i].writers = append(forms[i].writers, s.name)
		} else {
			forms = append(forms, serialisation{[]string{s.name}, written})
		}
	}
	return forms
}

// writerList names several serialisers: "Node, Ruby or Go".
func writerList(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// likelyWriters returns the serialisers of a writerList. If the response's headers point
// to some of them, it returns only those.
func likelyWriters(writers string, response verify.Headers) []serialiser {
	server := strings.ToLower(response.Get("Server") + " " + response.Get("X-Powered-By"))
	var all, likely []serialiser
	for _, s := range serialisers {
		if !slices.Contains(strings.Split(strings.Replace(writers, " or ", ", ", 1), ", "), s.name) {
			continue
		}
		all = append(all, s)
		if containsAny(server, s.servers) {
			likely = append(likely, s)
		}
	}
	if len(likely) > 0 {
		return likely
	}
	return all
}

// parsedBodyProof words what it means that the handler accepts the body as a writerList serialises it.
func parsedBodyProof(writers string, response verify.Headers) Finding {
	var names, advice []string
	for _, s := range likelyWriters(writers, response) {
		names, advice = append(names, s.name), append(advice, s.rawBody)
	}
	if len(names) == 0 { // an archive can name any writer
		return Finding{Cause: ParsedBody, Summary: "the handler verifies a re-serialised body", Fix: "Verify the raw bytes, before anything parses them."}
	}
	return Finding{
		Cause: ParsedBody, Summary: "the handler verifies a re-serialised body: it accepts the JSON as " + writerList(names) + " writes it",
		Fix: "Verify the raw bytes, before anything parses them: " + strings.Join(slices.Compact(advice), "; ") + ".",
	}
}
