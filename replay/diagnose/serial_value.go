package diagnose

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// value is parsed JSON that keeps the order of its keys and the text of its numbers.
type value struct {
	kind jsontext.Kind
	// text is a string's content, or a number or literal as it was written.
	text string
	// members are an array's elements, or an object's members.
	members []member
}

type member struct {
	key   string
	value *value
}

var errNotJSON = errors.New("not one JSON object or array")

// parseJSON parses an object or an array, after any byte order mark.
func parseJSON(body []byte) (*value, error) {
	decoder := jsontext.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))), jsontext.AllowDuplicateNames(true))
	v, err := readValue(decoder)
	if err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) || v.kind != '{' && v.kind != '[' {
		return nil, errNotJSON
	}
	return v, nil
}

// readValue recurses as deep as the decoder allows. Of a repeated key it keeps the first
// place and the last value, as all the languages do.
func readValue(decoder *jsontext.Decoder) (*value, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	v := &value{kind: token.Kind()}
	if v.kind != '{' && v.kind != '[' {
		v.text = token.String()
		return v, nil
	}
	places := map[string]int{}
	for next := decoder.PeekKind(); next != '}' && next != ']'; next = decoder.PeekKind() {
		var m member
		if v.kind == '{' {
			if token, err = decoder.ReadToken(); err != nil {
				return nil, err
			}
			m.key = token.String()
		}
		if m.value, err = readValue(decoder); err != nil {
			return nil, err
		}
		if at, repeated := places[m.key]; repeated {
			v.members[at] = m
			continue
		}
		if v.kind == '{' {
			places[m.key] = len(v.members)
		}
		v.members = append(v.members, m)
	}
	_, err = decoder.ReadToken()
	return v, err
}
