package diagnose

import (
	"bytes"
	"slices"
	"strings"
)

// serialiser is how one language writes JSON that it has parsed.
type serialiser struct {
	name string
	// write returns nil if the language cannot parse or write the value.
	write func(*value) []byte
	// rawBody says how its web frameworks give a handler the raw body.
	rawBody string
}

const pythonRawBody = "request.get_data() in Flask, or request.body in Django"

var serialisers = []serialiser{
	{"Node", node.write, "express.raw({type: '*/*'}) on this route, before express.json()"},
	{"Python", python.write, pythonRawBody},
	{"compact Python", compactPython.write, pythonRawBody},
	{"PHP", php.write, "file_get_contents('php://input') in PHP"},
	{"Ruby", ruby.write, "request.body.read in Ruby"},
	{"Rails", rails.write, "request.raw_post in Rails"},
	{"Go", golang.write, "io.ReadAll(r.Body) in Go"},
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

// rawBodyAdvice says how to get the raw body in the languages of a writerList.
func rawBodyAdvice(writers string) string {
	var advice []string
	for _, s := range serialisers {
		if strings.Contains(writers, s.name) && !slices.Contains(advice, s.rawBody) {
			advice = append(advice, s.rawBody)
		}
	}
	return strings.Join(advice, "; ")
}
