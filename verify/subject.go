package verify

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Subject is the object that an event is about. It is derived from the request, so the
// sender chooses all of it.
type Subject struct {
	// Name is the object as people say it, such as sub_1Qx4 or acme/shop#12. It is empty
	// if the request names no object, and for a batch about several, which are in Related.
	Name string
	// Parent is the one of Related that the object belongs to, such as an invoice's
	// subscription. It is never a customer, account, channel, shop or repository.
	Parent string
	// Related are the objects that this one hangs from or refers to.
	Related []string
	// Parts are objects that hang from this one, such as a subscription's latest invoice.
	Parts []string
	// OccurredAt is the provider's own time for the event, in UTC, or zero.
	OccurredAt time.Time
	// Field is the field that Name was read from, unless a built-in description chose it:
	// those name no personal field. A view that masks that field must mask the subject too.
	Field string
}

// Map returns a copy with each name replaced by what mask returns for it.
func (s Subject) Map(mask func(string) string) Subject {
	s.Name, s.Parent = mask(s.Name), mask(s.Parent)
	s.Related, s.Parts = slices.Clone(s.Related), slices.Clone(s.Parts)
	for _, names := range [][]string{s.Related, s.Parts} {
		for i := range names {
			names[i] = mask(names[i])
		}
	}
	return s
}

const (
	// maxNameLength bounds a name. A longer one is dropped, since a shortened one could
	// be another object's.
	maxNameLength = 200
	// maxNames bounds the values that are read from one field, and Related and Parts.
	maxNames = 64
)

// Subject reads the object that r is about.
func (s *Scheme) Subject(r *Request) Subject {
	values, rule := s.matchSubject(r)
	subject := Subject{OccurredAt: values.time(rule.times), Field: rule.field}
	names := values.expand(nil, rule.name)
	if len(names) == 1 {
		subject.Name = names[0]
		names = names[:0]
		subject.Parts = without(values.expand(nil, rule.parts...), subject.Name)
	}
	own := len(names)
	names = without(values.expand(names, rule.parents...), subject.Name)
	if own == 0 && len(names) > 0 && subject.Name != "" {
		subject.Parent = names[0]
	}
	subject.Related = without(values.expand(names, rule.related...), subject.Name)
	return subject
}

// without removes name from names, and returns nil if none is left.
func without(names []string, name string) []string {
	if names = slices.DeleteFunc(names, func(other string) bool { return other == name }); len(names) == 0 {
		return nil
	}
	return names
}

// Object returns the JSON of r's subject, such as Stripe's data.object, or "" if r has no
// subject. The fields of a form are returned as a JSON object.
func (s *Scheme) Object(r *Request) string {
	_, rule := s.matchSubject(r)
	if rule.name == nil {
		return ""
	}
	if rule.object != "" {
		if object := r.Field(rule.object); strings.HasPrefix(object, "{") {
			return object
		}
	}
	doc, form := bodyOf(r)
	if doc != "" {
		return strings.Clone(doc)
	}
	return form.json()
}

// Identifier is a value in a request that identifies its event or its subject.
type Identifier struct {
	// Field is where the value is, as Request.Fields takes it. It may occur elsewhere too.
	Field string
	// Value is a decoded string, or a number as it was written.
	Value string
	// OfSubject is set for an id of the subject, and not of the event or its delivery.
	OfSubject bool
}

// Identifiers returns the values that must change for r to be a new event about a new
// object: its event and delivery ids, and the subject's own id, number and aliases.
func (s *Scheme) Identifiers(r *Request) []Identifier {
	var ids []Identifier
	add := func(fields []string, ofSubject bool) {
		for _, field := range fields {
			for _, value := range r.Fields(field) {
				id := Identifier{Field: field, Value: value, OfSubject: ofSubject}
				if isScalar(value) && isName(value) && strings.Trim(value, "0") != "" {
					ids = append(ids, id)
				}
			}
		}
	}
	_, rule := s.matchSubject(r)
	fields := slices.Concat(s.ID, rule.deliveryIDs, list("header.Idempotency-Key"))
	fields = strings.Split(strings.Join(fields, ","), ",")
	slices.Sort(fields)
	add(slices.DeleteFunc(slices.Compact(fields), func(field string) bool { return slices.Contains(rule.ids, field) }), false)
	add(rule.ids, true)
	return ids
}

// matchSubject reads r's fields, and returns the first rule that names an object with
// them. If none does, the rule has no name.
func (s *Scheme) matchSubject(r *Request) (*fieldValues, *compiledRule) {
	rules := s.subjectRules()
	if rules == nil {
		return evidentSubject(s, r)
	}
	return rules.match(r)
}

// isName reports whether text can name an object. A value that an export has redacted
// cannot, or all such objects would be one.
func isName(text string) bool {
	return text != "" && len(text) <= maxNameLength && !strings.Contains(text, "****") &&
		utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// timeLayouts are the ways in which providers write a time. One without a zone is in UTC.
var timeLayouts = list(time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05 UTC", "2006-01-02 15:04:05 -0700", time.DateTime, "Mon, 2 Jan 2006 15:04:05 -0700", "Mon, 2 Jan 2006 15:04:05 GMT")

// parseEventTime reads a written time, or a Unix time in any unit from seconds to
// nanoseconds. It returns zero for anything else, and for a time outside 1973 to 2999.
func parseEventTime(text string) time.Time {
	var at time.Time
	whole, fraction, _ := strings.Cut(text, ".")
	if isDigits(whole) && (fraction == "" || isDigits(fraction)) {
		// Seconds have up to 11 digits, and each smaller unit has three more.
		point := len(whole) - 3*max((len(whole)-9)/3, 0)
		seconds, _ := strconv.ParseInt(whole[:point], 10, 64)
		nanoseconds, _ := strconv.ParseInt((whole[point:] + fraction + "000000000")[:9], 10, 64)
		if len(whole) <= 19 {
			at = time.Unix(seconds, nanoseconds)
		}
	} else {
		for _, layout := range timeLayouts {
			if parsed, err := time.Parse(layout, text); err == nil {
				at = parsed
				break
			}
		}
	}
	if at = at.UTC(); at.Year() < 1973 || at.Year() > 2999 {
		return time.Time{}
	}
	return at
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
