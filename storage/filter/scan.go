package filter

import (
	"regexp"
	"strings"
	"unicode"
)

// term is one term as it was written: [-][key:]value[,value…].
type term struct {
	negated bool
	key     string // empty for words
	keyAt   span
	values  []value
}

type value struct {
	span
	text   string
	quoted bool
}

// keyForm starts with a letter, so that 12:30 is a word.
var keyForm = regexp.MustCompile(`^[A-Za-z][\w-]*(\.[^\s":]*)?:`)

// leadingKey returns the key that text starts with, or "". The scheme of a URL is not one.
func leadingKey(text string) string {
	key := keyForm.FindString(text)
	if strings.HasPrefix(text[len(key):], "//") {
		return ""
	}
	return strings.TrimSuffix(key, ":")
}

// scanner splits a filter's text into terms.
type scanner struct {
	text string
	at   int
}

func (s *scanner) rest() string { return s.text[s.at:] }

// more skips white space, and reports whether a term follows.
func (s *scanner) more() bool {
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), unicode.IsSpace))
	return s.at < len(s.text)
}

func (s *scanner) skip(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) term() (term, *SyntaxError) {
	t := term{negated: s.skip("-")}
	if t.key = leadingKey(s.rest()); t.key != "" {
		t.keyAt = span{s.at, s.at + len(t.key)}
		s.at += len(t.key) + len(":")
	}
	for {
		v, err := s.value()
		if err != nil {
			return t, err
		}
		t.values = append(t.values, v)
		if !s.skip(",") {
			return t, nil
		}
	}
}

// bare reads up to the next comma or white space.
func (s *scanner) bare() value {
	start := s.at
	if n := strings.IndexFunc(s.rest(), func(r rune) bool { return r == ',' || unicode.IsSpace(r) }); n >= 0 {
		s.at += n
	} else {
		s.at = len(s.text)
	}
	return value{span: span{start, s.at}, text: s.text[start:s.at]}
}

func (s *scanner) value() (value, *SyntaxError) {
	start := s.at
	if !s.skip(`"`) {
		return s.bare(), nil
	}
	var text []byte
	for !s.skip(`"`) {
		if s.at == len(s.text) {
			return value{}, span{start, s.at}.syntaxError(`this quote is not closed; add a " at its end`)
		}
		if strings.HasPrefix(s.rest(), `\"`) || strings.HasPrefix(s.rest(), `\\`) {
			s.at++
		}
		text = append(text, s.text[s.at])
		s.at++
	}
	if extra := s.bare(); extra.text != "" {
		return value{}, extra.syntaxError(`text follows a closing quote; add a space, or write \" for a quote inside quotes`)
	}
	return value{span{start, s.at}, string(text), true}, nil
}

// missing finds a value that was left out, and points at the sign before it.
func (t *term) missing() *SyntaxError {
	for i, v := range t.values {
		switch {
		case v.text != "" || v.quoted && t.key != "":
		case v.quoted:
			return v.syntaxError("these quotes are empty; put the text to search for between them")
		case i > 0:
			return span{v.start - 1, v.start}.syntaxError("a value is missing after this comma; " +
				"add one without a space, or quote text that holds a comma")
		case len(t.values) > 1:
			return span{v.start, v.start + 1}.syntaxError("a value is missing before this comma; add one, or quote text that holds a comma")
		case t.key != "":
			return span{t.keyAt.start, v.start}.syntaxError(t.key + ": needs a value; write it right after the colon")
		default:
			return span{v.start - 1, v.start}.syntaxError("nothing follows this minus; write the term to exclude right after it")
		}
	}
	return nil
}
