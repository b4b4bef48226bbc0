package verify

import (
	"iter"
	"slices"
	"strings"
)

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
	// headerBit and memberBit are those of a header and of a member of the body that the
	// conditions need, or 0.
	headerBit, memberBit uint16
	// strength and tests rank a built-in rule.
	strength strength
	tests    int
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
			rules = append(rules, newRule(s, text))
		}
	}
	return rules
}

func newRule(s *Scheme, text string) rule {
	r := rule{scheme: s, conditions: parseConditions(text)}
	for _, c := range slices.Backward(r.conditions) {
		path, inBody := strings.CutPrefix(c.field, "body.")
		if member, _, _ := strings.Cut(path, "."); inBody && member != "*" {
			r.memberBit = nameBit(member)
		} else if c.header != "" {
			r.headerBit = nameBit(c.header)
		}
	}
	return r
}

func (rule *rule) holds(r *Request) bool {
	return allHold(rule.conditions, r) && (rule.scheme.detectIf == nil || rule.scheme.detectIf(r))
}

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

// nameSet is a Bloom filter of names. It lets detection skip most rules without a search of
// the headers or the body. Bit 0 stands for no name.
type nameSet [nameBits / 64]uint64

const nameBits = 1024

// nameBit hashes a name, in any letter case, by its length and three of its letters.
func nameBit(name string) uint16 {
	n := len(name)
	if n == 0 {
		return 0
	}
	return uint16(1 + (n+31*int(name[n-1]|0x20)+127*int(name[n/2]|0x20)+509*int(name[n/4]|0x20))%(nameBits-1))
}

func (s *nameSet) add(name string) { bit := nameBit(name); s[bit/64] |= 1 << (bit % 64) }

func (s *nameSet) has(bit uint16) bool { return bit == 0 || s[bit/64]&(1<<(bit%64)) != 0 }

// addMembers adds the names that a path into the body can start with.
func (s *nameSet) addMembers(r *Request) {
	addJSON := func(doc string) {
		eachMember(doc, strings.IndexAny(doc, "{["), func(key string, _ int) int { s.add(key); return 0 })
	}
	if LooksLikeJSON(r.Body) {
		addJSON(r.bodyView()) // no part of it is kept
		return
	}
	for _, field := range r.formView() {
		first, _, _ := strings.Cut(field.Name, ".")
		if s.add(first); field.Name == "payload" && LooksLikeJSON([]byte(field.Value)) {
			addJSON(field.Value)
		}
	}
}

// recognised gives the scheme of each rule that holds for r, in the rules' order.
func recognised(rules []rule, r *Request) iter.Seq[*Scheme] {
	return func(yield func(*Scheme) bool) {
		var headers, members nameSet
		for _, h := range r.Headers {
			headers.add(h.Name)
		}
		hasMembers := false
		for i := range rules {
			rule := &rules[i]
			if !headers.has(rule.headerBit) {
				continue
			}
			// A rule with a header is rarely tried, so it is not worth a pass over the body.
			if rule.headerBit == 0 && !hasMembers {
				members.addMembers(r)
				hasMembers = true
			}
			if (!hasMembers || members.has(rule.memberBit)) && rule.holds(r) && !yield(rule.scheme) {
				return
			}
		}
	}
}

func detect(rules []rule, r *Request) *Scheme {
	for s := range recognised(rules, r) {
		return s
	}
	return unknown
}
