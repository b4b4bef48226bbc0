// Package diff compares two requests, responses or outputs: by structure where
// they have one, and else by line. It does not import Bubble Tea, so the commands
// use it too.
package diff

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// Side is one of the two things compared. A method, URL or status that either
// side lacks is not compared; headers or a body that one lacks are a change.
type Side struct {
	Method, URL string
	Status      int
	Headers     verify.Headers
	Body        []byte

	failure string // why a delivery got no complete response
	partial bool   // Body is not all that was sent
}

// OfEvent returns an event's request.
func OfEvent(e *event.Event) Side {
	return Side{Method: e.Method, URL: e.URL, Headers: e.Headers, Body: e.Body, partial: int64(len(e.Body)) < e.Size}
}

// OfDelivery returns the response to a delivery.
func OfDelivery(d *event.Delivery) Side {
	return Side{Status: d.Status, Headers: d.Headers, Body: d.Body, failure: d.Error, partial: d.Truncated}
}

// Options say what a comparison leaves out.
type Options struct {
	// Ignore holds paths such as body.data.id or header.date. Each covers all
	// that is under it, and a * stands for any one step.
	Ignore []string
	// Stable hides changes of ids, timestamps and signatures.
	Stable bool
	// Reveal shows credentials. Without it, their values are event.Mask.
	Reveal bool
}

// Kind is what happened at a path.
type Kind string

// The kinds.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
)

// Change is one difference. The last step of a removed element or line is its
// place in A; every other position is one in B. Text has the paths
// body.line.N, from 1. A value is left out on the side that lacks it.
type Change struct {
	Path string          `json:"path"`
	Kind Kind            `json:"change"`
	From json.RawMessage `json:"from,omitempty"`
	To   json.RawMessage `json:"to,omitempty"`
}

// Result is all that differs between two sides.
type Result struct {
	Changes []Change
	// Layout names the parts, body or query, that have equal values but different bytes.
	Layout []string
	Notes  []string
	// Hidden counts the changes that Stable or Ignore hid.
	Hidden int
	// Unlisted counts the changes past the 100,000 that Changes holds.
	Unlisted int
}

// Compare finds what turns a into b. The result may share the memory of their bodies.
func Compare(a, b Side, o Options) *Result {
	result, _ := CompareContext(context.Background(), a, b, o) // only the context can fail it
	return result
}

// CompareContext is Compare, but stops with ctx's error soon after ctx ends.
func CompareContext(ctx context.Context, a, b Side, o Options) (*Result, error) {
	return compare(ctx, a, b, o, maxHeld)
}

func compare(ctx context.Context, a, b Side, o Options, maxHeld int) (*Result, error) {
	c := newComparison(ctx, o, maxHeld)
	if a.Method != "" && b.Method != "" {
		c.under("method", func() { c.texts(a.Method, b.Method) })
	}
	if a.URL != "" && b.URL != "" {
		c.urls(verify.SplitURL(a.URL), verify.SplitURL(b.URL))
	}
	if a.Status != 0 && b.Status != 0 && a.Status != b.Status {
		c.under("status", func() { c.report(strconv.Itoa(a.Status), strconv.Itoa(b.Status)) })
	}
	c.under("error", func() { c.texts(a.failure, b.failure) })

	// Compare the body first: if a change in it is hidden, Content-Length is hidden too.
	body := newComparison(ctx, o, maxHeld)
	body.under("body", func() { body.bodies(a, b) })
	if o.Stable || body.Hidden > 0 {
		c.ignore = append(c.ignore, []string{"header", "content-length"})
	}
	c.under("header", func() { c.fields(headerFields(a.Headers), headerFields(b.Headers), c.reportMasked) })
	c.merge(&body.Result)
	if a.partial || b.partial {
		c.note("A body was truncated; only the stored part is compared.")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &c.Result, nil
}

// Same reports whether there is nothing to report, not even a difference in layout.
func (r *Result) Same() bool { return len(r.Changes) == 0 && len(r.Layout) == 0 }

// Summary is the result in a few words.
func (r *Result) Summary() string {
	switch {
	case len(r.Changes) > 0:
		return pretty.Count(len(r.Changes)+r.Unlisted, "change")
	case len(r.Layout) > 0:
		return "only the layout differs"
	default:
		return "no difference"
	}
}

func headerFields(headers verify.Headers) verify.Form {
	form := make(verify.Form, len(headers))
	for i, h := range headers {
		form[i] = verify.FormField{Name: strings.ToLower(h.Name), Value: h.Value}
	}
	return form
}
