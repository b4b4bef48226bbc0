package poll

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"hookloupe/verify"
)

var (
	placeholder = regexp.MustCompile(`\{[\w.*-]+\}`)
	// loneField is a field that stands for the whole URL. Its braces are optional.
	loneField = regexp.MustCompile(`^\{?((?:body|header)\.[^{}/:]+)\}?$`)
)

// template says how to get the status URL from the response that started a job.
type template struct {
	// field, if set, holds the whole URL or an id.
	field string
	// Otherwise text is a URL whose placeholders name fields, and origin is its server.
	text   string
	origin *url.URL
}

// parseTemplate reads the status URL that goes with a start URL. Empty text means the Location header.
func parseTemplate(text string, start *url.URL) (t template, err error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return template{field: "header.location"}, nil
	}
	if match := loneField.FindStringSubmatch(text); match != nil {
		return template{field: match[1]}, nil
	}
	for _, name := range placeholder.FindAllString(text, -1) {
		if !loneField.MatchString(name) {
			return t, fmt.Errorf("%s is not a field of the response; write {body.PATH} or {header.NAME}", name)
		}
	}
	if strings.HasPrefix(text, "/") {
		text = start.Scheme + "://" + start.Host + text
	}
	// A brace is not valid in a host, so a response can never choose the server that gets the credentials.
	if t.origin, err = ParseURL(text); err != nil {
		return t, errors.New("write the status URL as '/jobs/{body.id}', 'https://api.example.com/jobs/{body.id}' or '{body.url}'")
	}
	t.text = text
	return t, nil
}

func (t template) resolve(r pollResult) (*url.URL, error) {
	if t.field == "" {
		return t.fill(r)
	}
	value, err := fieldOf(r, t.field)
	if err != nil {
		return nil, err
	}
	if t.field == "header.location" || strings.ContainsAny(value, "/?") {
		to, err := resolve(r.url, value)
		if err != nil {
			return nil, fmt.Errorf("its %s is not an http or https URL", t.field)
		}
		return to, nil
	}
	return r.url.JoinPath(url.PathEscape(value)), nil
}

// fill escapes each value, so that it stays one segment of the path or one parameter.
func (t template) fill(r pollResult) (*url.URL, error) {
	var filled strings.Builder
	copied := 0
	for _, at := range placeholder.FindAllStringIndex(t.text, -1) {
		value, err := fieldOf(r, t.text[at[0]+1:at[1]-1])
		if err != nil {
			return nil, err
		}
		escape := url.PathEscape
		if strings.Contains(t.text[:at[0]], "?") {
			escape = url.QueryEscape
		}
		filled.WriteString(t.text[copied:at[0]] + escape(value))
		copied = at[1]
	}
	to, err := ParseURL(filled.String() + t.text[copied:])
	if err != nil {
		return nil, err
	}
	to.User = nil
	return to, nil
}

func fieldOf(r pollResult, path string) (string, error) {
	response := verify.Request{Headers: r.response.Headers, Body: r.response.Body}
	switch value := strings.TrimSpace(response.Field(path)); {
	case value == "" && path == "header.location":
		return "", errors.New("its response has no Location; name the field with the job's URL or id, as in '/jobs/{body.id}'")
	case value == "", value == "null":
		return "", fmt.Errorf("its response has no %s; name the field with the job's URL or id", path)
	case value == ".", value == "..", verify.LooksLikeJSON([]byte(value)):
		return "", fmt.Errorf("its %s is neither a URL nor an id; name another field", path)
	default:
		return value, nil
	}
}
