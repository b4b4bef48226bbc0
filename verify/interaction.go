package verify

import (
	"bytes"
	"strings"
	"time"
)

// Interaction describes a kind of request whose sender uses the handler's response,
// such as a slash command or a phone call.
type Interaction struct {
	// Name is for people to read, such as "Slack slash command".
	Name string
	// Deadline is how long the provider waits for the response.
	Deadline time.Duration
	// CanWait is set if the request is still worth delivering after the deadline, as an
	// incoming SMS is.
	CanWait bool
}

// interactionRule is one way to recognise an Interaction. It reads only the body, since
// providers do not sign the headers that name an event's type.
type interactionRule struct {
	Interaction
	// marker is text that the body of every such request contains. A body without it is
	// not parsed, so an ordinary event costs one substring search.
	marker string
	// when lists conditions that must all hold.
	when []condition
	// unless, if set, excludes requests that meet those conditions.
	unless func(*Request) bool
}

// Interaction reports whether r is an interactive request of this provider, and of which
// kind. It does not verify r. Pings and other handshakes are not interactive.
func (s *Scheme) Interaction(r *Request) (Interaction, bool) {
	if s.formInQuery && r.Method == "GET" {
		r = queryAsForm(r)
	}
	for i := range s.interactions {
		rule := &s.interactions[i]
		if !bytes.Contains(r.Body, []byte(rule.marker)) {
			continue
		}
		excluded := rule.unless != nil && rule.unless(r)
		if !excluded && allHold(rule.when, r) {
			return rule.Interaction, true
		}
	}
	return Interaction{}, false
}

// queryAsForm returns a request whose body is the query of r.
func queryAsForm(r *Request) *Request {
	return &Request{
		Headers: Headers{{"Content-Type", "application/x-www-form-urlencoded"}},
		Body:    []byte(strings.TrimPrefix(SplitURL(r.URL).Query, "?")),
	}
}
