package verify

import "strings"

// condition is a field that must be present, perhaps with a given value.
type condition struct {
	field string
	// header is the field's name, where it is one.
	header string
	want   string
	// compare is set if the value must equal want, and prefix if it need only begin with
	// want.
	compare, prefix bool
}

// rule is one way to recognise a scheme.
type rule struct {
	scheme     *Scheme
	conditions []condition
}

func parseConditions(text string) []condition {
	var conditions []condition
	for word := range strings.FieldsSeq(text) {
		var c condition
		c.field, c.want, c.compare = strings.Cut(word, "=")
		c.want, c.prefix = strings.CutSuffix(c.want, "*")
		if name, ok := strings.CutPrefix(c.field, "header."); ok {
			c.header = name
		}
		conditions = append(conditions, c)
	}
	return conditions
}

func rulesOf(schemes []*Scheme) []rule {
	var rules []rule
	for _, s := range schemes {
		for _, text := range s.Detect {
			rules = append(rules, rule{s, parseConditions(text)})
		}
	}
	return rules
}

var builtinRules = rulesOf(builtin)

func allHold(conditions []condition, r *Request) bool {
	for i := range conditions {
		c := &conditions[i]
		var got string
		var present bool
		if c.header != "" {
			got, present = r.Headers.Lookup(c.header)
		} else {
			got = r.Field(c.field)
			present = got != ""
		}
		if !present || c.compare && got != c.want && (!c.prefix || !strings.HasPrefix(got, c.want)) {
			return false
		}
	}
	return true
}

// has returns a test that passes where any of the conditions holds.
func has(texts ...string) func(*Request) bool {
	conditions := parseConditions(strings.Join(texts, " "))
	return func(r *Request) bool {
		for i := range conditions {
			if allHold(conditions[i:i+1], r) {
				return true
			}
		}
		return false
	}
}

// nameBit hashes a header's name to one of 64 bits, by its length and its last letter.
// It lets detection skip most rules without a header lookup.
func nameBit(name string) uint64 {
	if name == "" {
		return 0
	}
	return 1 << ((uint(len(name)) + 7*uint(name[len(name)-1]|0x20)) % 64)
}

func detect(rules []rule, r *Request) *Scheme {
	var names uint64
	for _, h := range r.Headers {
		names |= nameBit(h.Name)
	}
	for i := range rules {
		if bit := nameBit(rules[i].conditions[0].header); names&bit == bit && allHold(rules[i].conditions, r) {
			return rules[i].scheme
		}
	}
	return unknown
}
