package verify

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// CheckField reports whether path names a part of a request: header.NAME,
// query.NAME or body.PATH.
func CheckField(path string) error {
	part, rest, _ := strings.Cut(path, ".")
	if rest == "" || (part != "header" && part != "query" && part != "body") {
		return fmt.Errorf("%q is not a field; write body.PATH, header.NAME or query.NAME", path)
	}
	return nil
}

// Field returns the first value at path, or "".
func (r *Request) Field(path string) string {
	if name, ok := strings.CutPrefix(path, "header."); ok {
		return r.Headers.Get(name)
	}
	first := ""
	r.EachField(path, func(value string) bool {
		first = strings.Clone(value)
		return false
	})
	return first
}

// Fields returns every value at path. A body path selects from JSON, form
// fields, and JSON inside a form field; a "*" step takes every element.
// Strings come decoded and all other JSON values as they were written.
func (r *Request) Fields(path string) (values []string) {
	r.EachField(path, func(value string) bool {
		values = append(values, strings.Clone(value))
		return true
	})
	return values
}

// EachField calls visit with each value that Fields would return, until visit returns false.
// It collects nothing. A value may share the body's memory, so copy any that is kept.
func (r *Request) EachField(path string, visit func(value string) bool) { r.selectPath(path, visit) }

// maxCompleteFields bounds the memory that a batch such as [0,0,0,…] can ask for.
const maxCompleteFields = 100_000

// CompleteFields returns what Fields does, and reports whether those values can identify
// the request: there is at least one, none is null or empty, and every element that a "*"
// step takes, at every level, has one. It returns at most 100,000, and more are incomplete.
func (r *Request) CompleteFields(path string) (values []string, complete bool) {
	complete = r.selectPath(path, func(value string) bool {
		if len(values) == maxCompleteFields {
			return false
		}
		values = append(values, strings.Clone(value))
		return true
	})
	return values, complete && len(values) > 0 && !slices.ContainsFunc(values, isBlank)
}

func isBlank(value string) bool {
	return value == "" || value == "null" || value == "[]" || value == "{}"
}

// selection counts what a path selects from a request.
type selection struct {
	count int
	// incomplete is set if an element that a "*" step took has no value at the rest of the path.
	incomplete bool
	stopped    bool
}

// selectPath visits the values at path. It reports false if visit did, or if an element lacks a value.
func (r *Request) selectPath(path string, visit func(string) bool) (complete bool) {
	var found selection
	part, rest, _ := strings.Cut(path, ".")
	switch {
	case part == "header":
		found.add(visit, r.Headers.Values(rest)...)
	case part == "query":
		found.add(visit, ParseForm(strings.TrimPrefix(SplitURL(r.URL).Query, "?")).values(rest)...)
	case part == "claim": // for built-in rules only
		found.add(visit, unverifiedClaim(r, rest)...)
	case part == "body" && LooksLikeJSON(r.Body):
		found.addJSON(visit, r.bodyView(), rest)
	case part == "body":
		found.addForm(visit, r.formView(), rest)
	}
	return !found.incomplete && !found.stopped
}

// bodyView returns the body without copying it. Copy any part of it that is kept.
func (r *Request) bodyView() string { return unsafe.String(unsafe.SliceData(r.Body), len(r.Body)) }

// formView is Form without a copy of the body. Copy any part of it that is kept.
func (r *Request) formView() Form {
	if r.IsForm() {
		return ParseForm(r.bodyView())
	}
	return r.Form()
}

func (s *selection) add(visit func(string) bool, values ...string) {
	for _, value := range values {
		s.count++
		s.stopped = s.stopped || !visit(value)
	}
}

// LooksLikeJSON reports whether body opens an object or an array. The content
// type is unreliable: curl labels JSON as a form, and SNS as plain text.
func LooksLikeJSON(body []byte) bool {
	body = bytes.TrimLeft(bytes.TrimPrefix(body, []byte("\ufeff")), " \t\r\n")
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}

// addJSON adds the values at path in a JSON document.
func (s *selection) addJSON(visit func(string) bool, doc, path string) {
	if name, _, _ := strings.Cut(path, "."); lacksKey(doc, name) {
		return
	}
	// Each step is "*", or all the names up to the next "*" as one path for gjson.
	steps := make([]string, 0, 4)
	for step := range strings.SplitSeq(path, ".") {
		switch last := len(steps) - 1; {
		case step == "*":
			steps = append(steps, step)
		case last >= 0 && steps[last] != "*":
			steps[last] += "." + gjson.Escape(step)
		default:
			steps = append(steps, gjson.Escape(step))
		}
	}
	s.walk(visit, strings.TrimLeft(doc, "\ufeff \t\r\n"), steps)
}

// lacksKey reports whether a JSON document cannot have a key, which is much quicker to find out
// than by walking it. Only a name in snake case is judged, since nothing but \u00XX can escape that.
func lacksKey(doc, name string) bool {
	return strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz_") == "" && !strings.Contains(doc, name) && !strings.Contains(doc, `\u00`)
}

// walk adds the values at steps in the JSON value raw, which is not empty.
func (s *selection) walk(visit func(string) bool, raw string, steps []string) {
	switch {
	case len(steps) == 0 && raw[0] == '"':
		s.add(visit, scalarOf(raw))
	case len(steps) == 0:
		s.add(visit, raw)
	case raw[0] != '{' && raw[0] != '[':
		// The path leads nowhere.
	case steps[0] == "*":
		for at, end := nextValue(raw, 1); at < end && !s.stopped; at, end = nextValue(raw, end) {
			before := s.count
			s.walk(visit, raw[at:end], steps[1:])
			s.incomplete = s.incomplete || s.count == before
		}
	default:
		if found := gjson.Get(raw, steps[0]); found.Type == gjson.String && len(steps) == 1 {
			s.add(visit, found.Str)
		} else if found.Raw != "" {
			s.walk(visit, found.Raw, steps[1:])
		}
	}
}

// FormField is one decoded field of a form or a query.
type FormField struct{ Name, Value string }

// Form is a form's fields in their order, including repeated names.
type Form []FormField

// maxFormFields bounds the work and memory that a body of "a&a&a&…" can ask for.
const maxFormFields = 100_000

// ParseForm decodes URL-encoded text. A bad escape stays as it was written.
func ParseForm(text string) Form {
	var form Form
	for pair := range strings.SplitSeq(text, "&") {
		if len(form) == maxFormFields {
			// The rest stays one undecoded field, so a signature still covers it.
			return append(form, FormField{Name: text})
		}
		text = text[min(len(pair)+1, len(text)):]
		if pair != "" {
			name, value, _ := strings.Cut(pair, "=")
			form = append(form, FormField{unescape(name), unescape(value)})
		}
	}
	return form
}

func unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}

// IsForm reports whether the body is a URL-encoded form.
func (r *Request) IsForm() bool {
	kind, _, _ := strings.Cut(r.Headers.Get("Content-Type"), ";")
	return strings.EqualFold(strings.TrimSpace(kind), "application/x-www-form-urlencoded") && !LooksLikeJSON(r.Body)
}

// Form returns the fields of a URL-encoded or multipart body, without files.
func (r *Request) Form() Form {
	if r.IsForm() {
		return ParseForm(string(r.Body))
	}
	kind, params, _ := mime.ParseMediaType(r.Headers.Get("Content-Type"))
	if kind != "multipart/form-data" {
		return nil
	}
	var form Form
	parts := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"])
	for range maxFormFields {
		part, err := parts.NextRawPart()
		if err != nil {
			break
		}
		if part.FileName() == "" {
			value, _ := io.ReadAll(part) // a cut-off part gives what it has
			form = append(form, FormField{part.FormName(), string(value)})
		}
	}
	return form
}

func (f Form) values(name string) []string {
	var values []string
	for _, field := range f {
		if field.Name == name {
			values = append(values, field.Value)
		}
	}
	return values
}

// addForm finds path as a field's name, or inside the JSON that a field holds. A field
// named payload is treated as the whole body, as GitHub, Gitea and Slack use it.
func (s *selection) addForm(visit func(string) bool, f Form, path string) {
	s.add(visit, f.values(path)...)
	for _, field := range f {
		if s.stopped || !strings.HasPrefix(field.Value, "{") && !strings.HasPrefix(field.Value, "[") {
			continue
		}
		if inner, ok := strings.CutPrefix(path, field.Name+"."); ok {
			s.addJSON(visit, field.Value, inner)
		} else if field.Name == "payload" && s.count == 0 {
			s.addJSON(visit, field.Value, path)
		}
	}
}

func isJSON(r *Request) bool    { return LooksLikeJSON(r.Body) }
func isNotJSON(r *Request) bool { return !isJSON(r) }
