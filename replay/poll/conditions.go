package poll

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/verify"
)

// conditions decide which response ends a run, and which is a change.
type conditions struct {
	until, fail *filter.Filter
	// watched are the headers whose changes count, in lower case. Most others,
	// such as dates and request ids, differ every time.
	watched []string
}

var headerTerm = regexp.MustCompile(`header\.([\w.-]+):`)

func newConditions(until, fail string) (c conditions, err error) {
	if c.until, err = filter.Parse(until, time.Now()); err != nil {
		return c, fmt.Errorf("--until: %w", err)
	}
	if c.fail, err = filter.Parse(fail, time.Now()); err != nil {
		return c, fmt.Errorf("--fail: %w", err)
	}
	c.watched = []string{"content-type", "content-encoding", "location"}
	for _, term := range headerTerm.FindAllStringSubmatch(strings.ToLower(until+" "+fail), -1) {
		c.watched = append(c.watched, term[1])
	}
	return c, nil
}

// matchRule is what a filter's match must depend on in order to count. An error
// page does not contain "processing" either, so a negated term says nothing about
// a response that does not describe the job.
type matchRule int

const (
	anyTerm      matchRule = iota
	positiveTerm           // the filter would not match an empty response
	namedStatus            // the filter would not match this response without its status
)

// evaluate returns the outcome that the response causes, or "" if polling continues.
func (c *conditions) evaluate(r pollResult) Outcome {
	response := r.response
	until, fail := anyTerm, anyTerm
	switch status := response.Status; {
	case isTransient(status, r.header), status == http.StatusUnauthorized, status == http.StatusForbidden:
		until, fail = namedStatus, namedStatus
	case r.location != nil:
		until, fail = namedStatus, positiveTerm
	case status >= 400:
		until = namedStatus
	case response.Truncated, status == http.StatusNotModified, status == http.StatusAccepted && len(response.Body) == 0:
		until, fail = positiveTerm, positiveTerm
	}
	switch {
	case matches(c.fail, response, fail):
		return Failed
	case matches(c.until, response, until):
		return Done
	default:
		return ""
	}
}

// matches applies the rule to each side of an OR by itself.
func matches(f *filter.Filter, response *event.Delivery, needs matchRule) bool {
	return slices.ContainsFunc(f.Alternatives(), func(terms *filter.Filter) bool { return termsMatch(terms, response, needs) })
}

func termsMatch(f *filter.Filter, response *event.Delivery, needs matchRule) bool {
	e := event.Event{Summary: event.Summary{Status: response.Status}, Headers: response.Headers, Body: response.Body}
	if f.Empty() || !f.Match(&e) {
		return false
	}
	switch needs {
	case positiveTerm:
		return !f.Match(&event.Event{})
	case namedStatus:
		e.Status = 0
		return !f.Match(&e)
	default:
		return true
	}
}

// withWatchedHeaders is the response with only the watched headers.
func (c *conditions) withWatchedHeaders(response *event.Delivery) *event.Delivery {
	kept := *response
	kept.Headers = slices.DeleteFunc(slices.Clone(response.Headers), func(h verify.Header) bool {
		return !slices.Contains(c.watched, strings.ToLower(h.Name))
	})
	return &kept
}

func sameResponse(a, b *event.Delivery) bool {
	return a.Status == b.Status && slices.Equal(a.Headers, b.Headers) && bytes.Equal(a.Body, b.Body)
}
