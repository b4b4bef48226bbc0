package verify

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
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
	if values := r.Fields(path); len(values) > 0 {
		return values[0]
	}
	return ""
}

// Fields returns every value at path. A body path selects from JSON, form
// fields, and JSON inside a form field; a "*" step takes every element.
// Strings come decoded and all other JSON values as they were written.
func (r *Request) Fields(path string) []string {
	part, rest, _ := strings.Cut(path, ".")
	switch part {
	case "header":
		return r.Headers.Values(rest)
	case "query":
		return ParseForm(strings.TrimPrefix(SplitURL(r.URL).Query, "?")).values(rest)
	case "body":
		if LooksLikeJSON(r.Body) {
			// The view does not outlive this call: jsonValues clones what it returns.
			return jsonValues(unsafe.String(unsafe.SliceData(r.Body), len(r.Body)), rest, nil)
		}
		return r.Form().lookup(rest)
	}
	return nil
}

// LooksLikeJSON reports whether body opens an object or an array. The content
// type is unreliable: curl labels JSON as a form, and SNS as plain text.
func LooksLikeJSON(body []byte) bool {
	body = bytes.TrimLeft(bytes.TrimPrefix(body, []byte("\ufeff")), " \t\r\n")
	return len(body) > 0 && (body[0] == '{' || body[0] == '[')
}

func jsonValues(doc, path string, values []string) []string {
	steps := strings.Split(path, ".")
	for i, step := range steps {
		if step != "*" {
			steps[i] = gjson.Escape(step)
		}
	}
	return walkJSON(gjson.Result{Type: gjson.JSON, Raw: strings.TrimPrefix(doc, "\ufeff")}, steps, values)
}

func walkJSON(at gjson.Result, steps, values []string) []string {
	switch {
	case len(steps) == 0 && at.Type == gjson.String:
		return append(values, strings.Clone(at.Str))
	case len(steps) == 0 && at.Exists():
		return append(values, strings.Clone(at.Raw))
	case at.Type != gjson.JSON:
		return values
	case steps[0] == "*":
		at.ForEach(func(_, element gjson.Result) bool {
			values = walkJSON(element, steps[1:], values)
			return true
		})
		return values
	}
	plain := 1
	for plain < len(steps) && steps[plain] != "*" {
		plain++
	}
	return walkJSON(at.Get(strings.Join(steps[:plain], ".")), steps[plain:], values)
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

// lookup finds path as a field's name, or inside the JSON that a field holds. A field
// named payload is treated as the whole body, as GitHub, Gitea and Slack use it.
func (f Form) lookup(path string) []string {
	values := f.values(path)
	for _, field := range f {
		if !strings.HasPrefix(field.Value, "{") && !strings.HasPrefix(field.Value, "[") {
			continue
		}
		if inner, ok := strings.CutPrefix(path, field.Name+"."); ok {
			values = jsonValues(field.Value, inner, values)
		} else if field.Name == "payload" && len(values) == 0 {
			values = jsonValues(field.Value, path, values)
		}
	}
	return values
}

func isJSON(r *Request) bool    { return LooksLikeJSON(r.Body) }
func isNotJSON(r *Request) bool { return !isJSON(r) }
