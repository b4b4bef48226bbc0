package filter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Parse reads a filter. Spans in since: and until: count back from now. A
// mistake is a *SyntaxError.
func Parse(text string, now time.Time) (*Filter, error) {
	p := parser{now: now}
	for s := (scanner{text: text}); s.more(); {
		start := s.at
		t, err := s.term()
		if err == nil {
			err = t.keyAfterComma(text)
		}
		if err == nil {
			err = p.add(&t)
		}
		if err != nil {
			err.Text = text
			return nil, err
		}
		p.filter.terms = append(p.filter.terms, text[start:s.at])
		if t.key != "" && s.skipOR() {
			p.endAlternative()
		}
	}
	if p.alternatives != nil {
		p.endAlternative()
		p.filter.join(p.alternatives)
	}
	return &p.filter, nil
}

// parser turns terms into a filter's tests.
type parser struct {
	filter  Filter
	now     time.Time
	negated bool // of the term being read
	// alternatives are the groups of terms that an OR has ended.
	alternatives []*Filter
}

var fieldKeys = []string{"body", "header", "query"}

func (p *parser) add(t *term) *SyntaxError {
	p.negated = t.negated
	key, path, dotted := strings.Cut(t.key, ".")
	key = strings.ToLower(key)
	read, known := summaryKeys[key]
	switch {
	case key == "":
		return compile(&p.filter.request, t, func(v value) (predicate[*request], *SyntaxError) { return newWord(v).inRequest, nil })
	case known && !dotted:
		return compile(&p.filter.summary, t, func(v value) (summaryPredicate, *SyntaxError) { return read(p, v) })
	case !slices.Contains(fieldKeys, key):
		return unknownKey(t, key, path)
	case path == "":
		return t.keyAt.syntaxError(fmt.Sprintf("%s needs a name after a dot; write %[1]s.id:7, or a bare word to search everything", key))
	}
	var tests []predicate[string]
	err := compile(&tests, &term{key: t.key, keyAt: t.keyAt, values: t.values}, fieldValue)
	if err == nil {
		field, negated := key+"."+path, t.negated
		p.filter.request = append(p.filter.request, func(r *request) bool { return r.hasField(field, tests[0]) != negated })
	}
	return err
}

// compile reads each of the term's values, and adds the term's test to tests.
func compile[T subject](tests *[]predicate[T], t *term, read func(value) (predicate[T], *SyntaxError)) *SyntaxError {
	if err := t.missing(); err != nil {
		return err
	}
	choices := make([]predicate[T], len(t.values))
	for i, v := range t.values {
		var err *SyntaxError
		if choices[i], err = read(v); err != nil {
			return err
		}
	}
	*tests = append(*tests, oneOf(choices, t.negated))
	return nil
}

func unknownKey(t *term, key, path string) *SyntaxError {
	keys := slices.Sorted(maps.Keys(summaryKeys))
	guess := nearest(key, slices.Concat(keys, fieldKeys))
	if path != "" {
		guess = "body." + t.key
		if part := nearest(key, fieldKeys); part != "" {
			guess = part + "." + path
		}
	}
	if guess != "" {
		return t.keyAt.syntaxError(fmt.Sprintf("unknown key %q; did you mean %s? to search for the text, quote it", t.key, guess))
	}
	return t.keyAt.syntaxError(fmt.Sprintf("unknown key %q; write body.%s: for a field, "+
		"quote the text to search for it, or use one of %s",
		t.key, t.key, strings.Join(keys, ", ")))
}
