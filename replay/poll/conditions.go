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

// conditions decide which answer ends a run, and which is a change.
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

// proof is what a match must rest on. An error page lacks "processing" too, so
// a negated term proves nothing about an answer that is not the job's state.
type proof int

const (
	anyTerm      proof = iota
	positiveTerm       // the filter would not match an empty answer
	namedStatus        // the filter would not match this answer without its status
)

func (c *conditions) judge(answer *event.Delivery, followed bool) Outcome {
	until, fail := anyTerm, anyTerm
	switch status := answer.Status; {
	case transient(status), status == http.StatusUnauthorized, status == http.StatusForbidden:
		until, fail = namedStatus, namedStatus
	case followed:
		until, fail = namedStatus, positiveTerm
	case status >= 400:
		until = namedStatus
	case answer.Truncated, status == http.StatusNotModified, status == http.StatusAccepted && len(answer.Body) == 0:
		until, fail = positiveTerm, positiveTerm
	}
	switch {
	case matches(c.fail, answer, fail):
		return Failed
	case matches(c.until, answer, until):
		return Done
	default:
		return ""
	}
}

func matches(f *filter.Filter, answer *event.Delivery, needs proof) bool {
	e := event.Event{Summary: event.Summary{Status: answer.Status}, Headers: answer.Headers, Body: answer.Body}
	if f.Empty() || !f.Match(&e) {
		return false
	}
	if e.Status = 0; needs == positiveTerm {
		e = event.Event{}
	}
	return needs == anyTerm || !f.Match(&e)
}

// essence is the answer with only the watched headers.
func (c *conditions) essence(answer *event.Delivery) *event.Delivery {
	kept := *answer
	kept.Headers = slices.DeleteFunc(slices.Clone(answer.Headers), func(h verify.Header) bool {
		return !slices.Contains(c.watched, strings.ToLower(h.Name))
	})
	return &kept
}

func same(a, b *event.Delivery) bool {
	return a.Status == b.Status && slices.Equal(a.Headers, b.Headers) && bytes.Equal(a.Body, b.Body)
}
