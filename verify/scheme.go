package verify

import (
	"cmp"
	"strings"
	"time"
)

// Scheme describes one provider. The same description drives detection,
// checking, signing and the provider table.
type Scheme struct {
	Name string
	// Detect lists the ways to recognise a request; any one is enough. Each is
	// a space-separated list of conditions that must all hold: a field that is
	// present, or FIELD=VALUE, where a final * takes any ending.
	Detect     []string
	Signatures []Signature
	// ID and Type list fields; the first that a request has counts. Fields
	// joined by commas make one value together.
	ID, Type []string
	// Refine is a field that narrows the type, as "opened" narrows "issues".
	Refine string
	// EqualBodiesDiffer is set where the same body twice can be two events.
	EqualBodiesDiffer bool
	// Reply is what the provider expects; the zero value is a bare 200.
	Reply Reply
	// TimeLimit is how long the provider waits for it; zero if unpublished.
	TimeLimit time.Duration
}

// Reply is an answer to a sender.
type Reply struct {
	Status  int
	Headers Headers
	Body    []byte
}

// Signature describes one way in which a provider signs.
type Signature struct {
	Header string
	// Separator splits the header into items, where it holds a list.
	Separator string
	// Prefix marks the items that are signatures. It may be left out of a
	// request where OptionalPrefix is set.
	Prefix         string
	OptionalPrefix bool
	// Signed is the signed text. In it {body}, {timestamp}, {url}, {method}
	// and any {field} stand for those parts of the request. Empty is "{body}".
	Signed string
	// Timestamp is a field, or the prefix of an item of Header such as "t=".
	Timestamp  string
	TimeFormat TimeFormat
	// Window is the greatest age; zero where the provider documents none.
	Window    time.Duration
	Algorithm Algorithm
	Key       KeyForm
	Encoding  Encoding

	role role
}

// role says what a signature is worth beside the others of its scheme.
type role int

// legacy comes beside a stronger signature. It is renewed with that one, but
// never counts alone: a sender must not get to choose the weaker check.
const legacy role = 1

const (
	undocumentedWindow    = 72 * time.Hour
	undocumentedTimeLimit = 10 * time.Second
)

func (s *Scheme) detects(r *Request) bool {
	for _, conditions := range s.Detect {
		if holds(r, conditions) {
			return true
		}
	}
	return false
}

func holds(r *Request, conditions string) bool {
	for condition := range strings.SplitSeq(conditions, " ") {
		field, want, compare := strings.Cut(condition, "=")
		var got string
		var present bool
		if name, ok := strings.CutPrefix(field, "header."); ok {
			got, present = r.Headers.Lookup(name)
		} else {
			got = r.Field(field)
			present = got != ""
		}
		start, open := strings.CutSuffix(want, "*")
		if !present || compare && got != want && (!open || !strings.HasPrefix(got, start)) {
			return false
		}
	}
	return true
}

// Identity is what a request says about the event that it carries.
type Identity struct {
	Type string
	// EventID is the provider's id; for a batch, all of its ids.
	EventID string
}

// Identify reads the event's type and id.
func (s *Scheme) Identify(r *Request) Identity {
	id := Identity{Type: firstOf(r, s.Type, false), EventID: firstOf(r, s.ID, true)}
	if s.Refine != "" && id.Type != "" {
		if finer := r.Field(s.Refine); isScalar(finer) {
			id.Type += "." + finer
		}
	}
	return id
}

// firstOf gives the value of the first choice whose fields are all there.
func firstOf(r *Request, choices []string, wholeBatch bool) string {
choices:
	for _, choice := range choices {
		var parts []string
		for field := range strings.SplitSeq(choice, ",") {
			values := r.Fields(field)
			if len(values) == 0 || !isScalar(values[0]) {
				continue choices
			}
			if !wholeBatch {
				values = values[:1]
			}
			parts = append(parts, strings.Join(values, ","))
		}
		return strings.Join(parts, ":")
	}
	return ""
}

func isScalar(value string) bool {
	return value != "" && value != "null" && value[0] != '{' && value[0] != '['
}

// Accepted is the reply that the provider expects for an accepted event.
func (s *Scheme) Accepted() Reply {
	reply := s.Reply
	reply.Status = cmp.Or(reply.Status, 200)
	return reply
}

// Patience is how long the provider waits for a reply.
func (s *Scheme) Patience() time.Duration { return cmp.Or(s.TimeLimit, undocumentedTimeLimit) }

// Family returns a type without its refinement: "issues" for GitHub's
// "issues.opened". Other providers' types come back whole.
func Family(provider, eventType string) string {
	if s := builtinByName[provider]; s != nil && s.Refine != "" {
		eventType, _, _ = strings.Cut(eventType, ".")
	}
	return eventType
}
