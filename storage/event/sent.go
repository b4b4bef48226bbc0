package event

import (
	"bytes"
	"slices"
	"strings"

	"hookloupe/verify"
)

// Sent is the request that a delivery made, as its difference from the event's own.
type Sent struct {
	Method, URL string
	// Dropped lists the positions of the event's headers that were not sent, in ascending order.
	Dropped []int
	Added   verify.Headers
	// The body is the first Head bytes of the event's, then Middle, then its last Tail bytes.
	Head, Tail int
	Middle     []byte
}

// Difference describes sent in terms of original.
func Difference(original, sent verify.Request) *Sent {
	s := &Sent{Method: sent.Method, URL: sent.URL}
	rest := sent.Headers
	for i, h := range original.Headers {
		if len(rest) == 0 || rest[0] != h {
			s.Dropped = append(s.Dropped, i)
		}
		if len(rest) > 0 && rest[0].Name == h.Name {
			if rest[0] != h {
				s.Added = append(s.Added, rest[0])
			}
			rest = rest[1:]
		}
	}
	s.Added = append(s.Added, rest...)

	a, b := original.Body, sent.Body
	if bytes.Equal(a, b) {
		s.Head = len(a)
		return s
	}
	shorter := min(len(a), len(b))
	for s.Head < shorter && a[s.Head] == b[s.Head] {
		s.Head++
	}
	for s.Head+s.Tail < shorter && a[len(a)-1-s.Tail] == b[len(b)-1-s.Tail] {
		s.Tail++
	}
	s.Middle = b[s.Head : len(b)-s.Tail]
	return s
}

// SameBody reports whether the body that was sent is the original's.
func (s *Sent) SameBody(original []byte) bool {
	return s.Head == len(original) && s.Tail == 0 && len(s.Middle) == 0
}

// Apply rebuilds the request from the event's own. Its headers are sorted by name.
func (s *Sent) Apply(original verify.Request) verify.Request {
	r := verify.Request{Method: s.Method, URL: s.URL, Body: original.Body}
	for i, h := range original.Headers {
		if _, dropped := slices.BinarySearch(s.Dropped, i); !dropped {
			r.Headers = append(r.Headers, h)
		}
	}
	r.Headers = append(r.Headers, s.Added...)
	slices.SortStableFunc(r.Headers, func(a, b verify.Header) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	if body := original.Body; !s.SameBody(body) {
		r.Body = slices.Concat(body[:min(s.Head, len(body))], s.Middle, body[max(len(body)-s.Tail, 0):])
	}
	return r
}

// RewriteSent applies rewrite to each request that was sent. Call it on a copy of an event
// after rewriting the copy's own request, with before as that request was.
func (e *Event) RewriteSent(before verify.Request, rewrite func(verify.Request) verify.Request) {
	e.Deliveries = slices.Clone(e.Deliveries)
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		if d.Sent == nil {
			continue
		}
		sent := d.Sent.Apply(before)
		sameBody := d.Sent.SameBody(before.Body)
		if sameBody {
			sent.Body = nil // the event's has been rewritten already
		}
		sent = rewrite(sent)
		if sameBody {
			sent.Body = e.Body
		}
		d.Sent = Difference(e.Request(), sent)
	}
}
