package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// redact replaces the values at path in e, its reply, and its deliveries' requests and responses, and
// returns how many it replaced.
func redact(e *event.Event, path string) (int, error) {
	raw := e.Request()
	r := raw.Clone()
	redactSummary(e, path)
	count, err := redactRequest(&r, path)
	if err != nil {
		return 0, fmt.Errorf("cannot redact %s in event %d: %w; leave the event out with --filter", path, e.ID, err)
	}
	unstored := e.Size - int64(len(e.Body))
	e.SetRequest(r)
	e.Size += unstored
	// redactOther leaves out a body that cannot be redacted.
	redactOther := func(other verify.Request) (_ verify.Request, whole bool) {
		other.Headers = slices.Clone(other.Headers)
		n, err := redactRequest(&other, path)
		if err != nil {
			other.Body = nil
		}
		count += n
		return other, err == nil
	}
	e.RewriteSent(raw, func(sent verify.Request) verify.Request {
		before := count
		sent, _ = redactOther(sent)
		count = before // these are copies of the event's own values
		return sent
	})
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		response, whole := redactOther(verify.Request{Headers: d.Headers, Body: d.Body})
		d.Headers, d.Body, d.Truncated = response.Headers, response.Body, d.Truncated || !whole
	}
	if e.Reply != nil {
		reply, _ := redactOther(verify.Request{Headers: e.Reply.Headers, Body: e.Reply.Body})
		e.Reply = &verify.Reply{Status: e.Reply.Status, Headers: reply.Headers, Body: reply.Body}
	}
	return count, nil
}

// redactSummary redacts the type and the event id where they repeat a value at
// path, or a string inside it.
func redactSummary(e *event.Event, path string) {
	r := e.Request()
	if verify.IsGzip(r.Body) {
		r.Body, _ = verify.Inflate(r.Body) // redactRequest reports it
	}
	for _, value := range r.Fields(path) {
		for _, text := range []*string{&e.Type, &e.EventID} {
			if *text != "" && strings.Contains(value, `"`+*text+`"`) {
				*text = event.Mask
			} else if value != "" {
				*text = strings.ReplaceAll(*text, value, event.Mask)
			}
		}
	}
}

func redactRequest(r *verify.Request, path string) (count int, err error) {
	switch part, rest, _ := strings.Cut(path, "."); part {
	case "header":
		for i, h := range r.Headers {
			if strings.EqualFold(h.Name, rest) {
				r.Headers[i].Value = event.Mask
				count++
			}
		}
	case "query":
		if u := verify.SplitURL(r.URL); u.Query != "" {
			u.Query, err = redactForm(u.Query[1:], rest, &count)
			u.Query = "?" + u.Query
			r.URL = u.String()
		}
	default:
		err = r.EditBody(func(plain *verify.Request) error { return redactBody(plain, rest, &count) })
	}
	if _, declared := r.Headers.Lookup("Content-Length"); declared && count > 0 {
		r.Headers.Set("Content-Length", strconv.Itoa(len(r.Body)))
	}
	return count, err
}

func redactBody(r *verify.Request, path string, count *int) error {
	switch {
	case isJSON(r.Body):
		r.Body = []byte(redactJSON(string(r.Body), path, count))
	case r.IsForm() && isText(r.Body) && !bytes.HasPrefix(bytes.TrimSpace(r.Body), []byte("<")): // curl labels XML as a form too
		form, err := redactForm(string(r.Body), path, count)
		r.Body = []byte(form)
		return err
	case r.IsForm() || r.Form() == nil:
		if !isText(r.Body) {
			return errors.New("its body is binary, or in an encoding that cannot be searched")
		}
		return requireFieldAbsent(string(r.Body), path)
	case len(r.Fields("body."+path)) == 1:
		*count++
		return r.SetField("body."+path, `"`+event.Mask+`"`)
	default:
		return requireFieldAbsent(string(r.Body), path)
	}
	return nil
}

func isJSON(body []byte) bool {
	return verify.LooksLikeJSON(body) && json.Valid(bytes.TrimPrefix(body, []byte("\ufeff")))
}

func isText(body []byte) bool { return utf8.Valid(body) && bytes.IndexByte(body, 0) < 0 }

// requireFieldAbsent is for text that cannot be parsed. It returns an error if the text
// contains the last name in path, since the field could then leak.
func requireFieldAbsent(text, path string) error {
	name := ""
	for step := range strings.SplitSeq(path, ".") {
		if step != "*" && strings.Trim(step, "0123456789") != "" {
			name = step
		}
	}
	if text != "" && strings.Contains(text, name) {
		return errors.New("its body may hold the field, but is neither JSON nor a form that can be edited")
	}
	return nil
}

// redactJSON redacts every value at path, also under repeated keys, and keeps all other bytes.
func redactJSON(doc, path string, count *int) string {
	var out strings.Builder
	copied := 0
	var walk func(at gjson.Result, steps []string)
	walk = func(at gjson.Result, steps []string) {
		if len(steps) == 0 {
			out.WriteString(doc[copied:at.Index] + `"` + event.Mask + `"`)
			copied = at.Index + len(at.Raw)
			*count++
		} else if at.Type == gjson.JSON {
			at.ForEach(func(key, value gjson.Result) bool {
				if steps[0] == "*" || key.String() == steps[0] {
					walk(value, steps[1:])
				}
				return true
			})
		}
	}
	start := strings.IndexAny(doc, "{[")
	walk(gjson.Result{Type: gjson.JSON, Raw: doc[start:], Index: start}, strings.Split(path, "."))
	return out.String() + doc[copied:]
}

func redactForm(form, path string, count *int) (string, error) {
	pairs := strings.Split(form, "&")
	for i, pair := range pairs {
		for _, field := range verify.ParseForm(pair) {
			name, _, _ := strings.Cut(pair, "=")
			inner, inside := strings.CutPrefix(path, field.Name+".")
			if !inside {
				inner, inside = strings.CutPrefix(path, "*.")
			}
			if field.Name == path || path == "*" {
				pairs[i] = name + "=" + event.Mask
				*count++
			} else if (inside || field.Name == "payload") && verify.LooksLikeJSON([]byte(field.Value)) {
				if !isJSON([]byte(field.Value)) {
					if err := requireFieldAbsent(field.Value, inner); err != nil {
						return "", err
					}
				} else if redacted := redactJSON(field.Value, inner, count); redacted != field.Value {
					pairs[i] = name + "=" + url.QueryEscape(redacted)
				}
			}
		}
	}
	return strings.Join(pairs, "&"), nil
}
