package verify

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// SetField gives the field at path a new value, written as JSON, and leaves
// every other byte of the request as it is. It never writes into the old body.
func (r *Request) SetField(path, value string) error {
	part, rest, _ := strings.Cut(path, ".")
	text := value
	if strings.HasPrefix(value, `"`) {
		text = gjson.Parse(value).Str
	}
	switch {
	case part == "header":
		r.Headers.Set(rest, text)
	case part == "query":
		u := SplitURL(r.URL)
		u.Query = "?" + setFormField(strings.TrimPrefix(u.Query, "?"), rest, text)
		r.URL = u.String()
	case LooksLikeJSON(r.Body):
		doc, err := setJSON(string(r.Body), rest, value)
		if err != nil {
			return err
		}
		r.Body = []byte(doc)
	case r.IsForm():
		return r.setInForm(rest, value, text)
	case r.Form().values(rest) != nil:
		// The field's part, up to the boundary that follows its value.
		part := regexp.MustCompile(`(?i:content-disposition): *form-data; *name="?` + regexp.QuoteMeta(rest) +
			`"?\r\n(?:[^\r\n]+\r\n)*\r\n((?s).*?)\r\n--`)
		at := part.FindSubmatchIndex(r.Body)
		if at == nil {
			return errors.New("the multipart body has an unusual layout")
		}
		r.Body = slices.Concat(r.Body[:at[2]], []byte(text), r.Body[at[3]:])
	default:
		return errors.New("the body is neither JSON nor a form with such a field")
	}
	return nil
}

func setJSON(doc, path, value string) (string, error) {
	steps := strings.Split(path, ".")
	for i, step := range steps {
		isHugeIndex := strings.Trim(step, "0123456789") == "" && len(step) > 6
		if isHugeIndex && gjson.Get(doc, strings.Join(append(steps[:i:i], "@this"), ".")).IsArray() {
			return "", fmt.Errorf("the index %s is too large", step) // the gap would be filled with nulls
		}
		steps[i] = gjson.Escape(step)
	}
	// sjson drops the white space around a document when it adds a key.
	core := strings.TrimSpace(strings.TrimPrefix(doc, "\ufeff"))
	before, after, _ := strings.Cut(doc, core)
	core, err := sjson.SetRaw(core, strings.Join(steps, "."), value)
	return before + core + after, err
}

// setInForm sets a field, or a value in the JSON that a field holds.
func (r *Request) setInForm(path, value, text string) error {
	form := r.Form()
	for _, field := range form {
		inner, inside := strings.CutPrefix(path, field.Name+".")
		if (inside || field.Name == "payload") && form.values(path) == nil && LooksLikeJSON([]byte(field.Value)) {
			doc, err := setJSON(field.Value, inner, value)
			if err != nil {
				return err
			}
			path, text = field.Name, doc
			break
		}
	}
	r.Body = []byte(setFormField(string(r.Body), path, text))
	return nil
}

func setFormField(encoded, name, value string) string {
	pairs := strings.Split(encoded, "&")
	for i, pair := range pairs {
		if rawName, old, _ := strings.Cut(pair, "="); unescape(rawName) == name {
			if unescape(old) != value {
				pairs[i] = rawName + "=" + url.QueryEscape(value)
			}
			return strings.Join(pairs, "&")
		}
	}
	return strings.TrimPrefix(encoded+"&"+url.QueryEscape(name)+"="+url.QueryEscape(value), "&")
}
