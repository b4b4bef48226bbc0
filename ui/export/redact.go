package export

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// redact masks path in e and in its recorded answers, and counts the values.
func redact(e *event.Event, path string) (int, error) {
	r := e.Request().Clone()
	for _, value := range r.Fields(path) { // the summary may repeat it
		if value != "" {
			e.Type, e.EventID = strings.ReplaceAll(e.Type, value, event.Mask), strings.ReplaceAll(e.EventID, value, event.Mask)
		}
	}
	count, err := redactRequest(&r, path)
	if err != nil {
		return 0, fmt.Errorf("cannot redact %s in event %d: %w; leave the event out with --filter", path, e.ID, err)
	}
	unstored := e.Size - int64(len(e.Body))
	e.SetRequest(r)
	e.Size, e.Deliveries = e.Size+unstored, slices.Clone(e.Deliveries)
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		answer := verify.Request{Headers: slices.Clone(d.Headers), Body: d.Body}
		n, err := redactRequest(&answer, path)
		if err != nil {
			answer.Body, d.Truncated = nil, true // an answer that cannot be masked is left out
		}
		d.Headers, d.Body, count = answer.Headers, answer.Body, count+n
	}
	return count, nil
}

func redactRequest(r *verify.Request, path string) (count int, err error) {
	switch part, rest, _ := strings.Cut(path, "."); part {
	case "header":
		for i, h := range r.Headers {
			if strings.EqualFold(h.Name, rest) {
				r.Headers[i].Value, count = event.Mask, count+1
			}
		}
	case "query":
		if u := verify.SplitURL(r.URL); u.Query != "" {
			u.Query = "?" + redactForm(u.Query[1:], rest, &count)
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
	switch name := path[strings.LastIndexByte(path, '.')+1:]; {
	case verify.LooksLikeJSON(r.Body):
		r.Body = []byte(redactJSON(string(r.Body), path, count))
	case r.IsForm():
		r.Body = []byte(redactForm(string(r.Body), path, count))
	case len(r.Fields("body."+path)) == 1:
		*count++
		return r.SetField("body."+path, `"`+event.Mask+`"`)
	case bytes.Contains(r.Body, []byte(name)):
		return fmt.Errorf("its body holds %q, but is neither JSON nor a form", name)
	}
	return nil
}

// redactJSON masks every value at path, a repeated key's too, and keeps all other bytes.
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

func redactForm(form, path string, count *int) string {
	pairs := strings.Split(form, "&")
	for i, pair := range pairs {
		for _, field := range verify.ParseForm(pair) {
			name, _, _ := strings.Cut(pair, "=")
			inner, inside := strings.CutPrefix(path, field.Name+".")
			if field.Name == path {
				pairs[i] = name + "=" + event.Mask
				*count++
			} else if (inside || field.Name == "payload") && verify.LooksLikeJSON([]byte(field.Value)) {
				if masked := redactJSON(field.Value, inner, count); masked != field.Value {
					pairs[i] = name + "=" + url.QueryEscape(masked)
				}
			}
		}
	}
	return strings.Join(pairs, "&")
}
