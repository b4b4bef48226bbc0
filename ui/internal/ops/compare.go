package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// CompareOptions says what to compare an event with.
type CompareOptions struct {
	// From is the event to compare with. Zero means the previous event of the
	// same type or, for responses, the event itself.
	From event.ID
	// Subject prefers the previous event about the same object to the previous of the type.
	Subject bool
	// Filter limits the choice of a previous event to those that match. Among, if not nil,
	// limits it to those ids.
	Filter string
	Among  []event.ID
	// Responses compares the handler's responses instead of the requests: the
	// last of each event, or two successive ones of a single event.
	Responses bool
	// Sent compares the event's request with the last one that a delivery made of it.
	Sent bool
	// Attempt is the later of those two successive responses, from 2. Zero means the last.
	Attempt int
	// Ignore and Stable are as in diff.Options.
	Ignore []string
	Stable bool
}

// Compared is one side of a comparison.
type Compared struct {
	Event event.Summary
	// Attempt is the position of Response among the event's deliveries, from 1.
	// Neither is set when requests are compared.
	Attempt  int
	Response *event.Delivery
	// Sent is set if the side is the request of that attempt, and not its response.
	Sent bool
}

// Comparison is the difference between two requests or two responses.
type Comparison struct {
	From, To Compared
	*diff.Result
}

// TooFewResponsesError is returned for an event that lacks the responses to compare.
type TooFewResponsesError struct {
	ID        event.ID
	Responses int
}

func (e *TooFewResponsesError) Error() string {
	return fmt.Sprintf("event %d has %s, too few to compare", e.ID, pretty.Count(e.Responses, "response"))
}

// Compare finds what changed between another event, or response, and event id's.
func (s *Session) Compare(ctx context.Context, id event.ID, options CompareOptions) (*Comparison, error) {
	to, err := inspector.Event(ctx, s.service, id)
	if err != nil {
		return nil, err
	}
	if options.Sent {
		return s.compareSent(ctx, to, options)
	}
	from, firstOfSubject := to, false
	switch {
	case options.From != 0:
		from, err = inspector.Event(ctx, s.service, options.From)
	case !options.Responses:
		from, firstOfSubject, err = s.previous(ctx, &to.Summary, options)
	}
	if err != nil {
		return nil, err
	}

	var fromAttempt, toAttempt int
	if options.Responses {
		toAttempt = min(cmp.Or(options.Attempt, len(to.Deliveries)), len(to.Deliveries))
		fromAttempt = len(from.Deliveries)
		if options.From == 0 {
			fromAttempt = toAttempt - 1
		}
		if fromAttempt < 1 {
			return nil, &TooFewResponsesError{from.ID, len(from.Deliveries)}
		}
		if toAttempt < 1 {
			return nil, &TooFewResponsesError{to.ID, len(to.Deliveries)}
		}
	}
	c := new(Comparison)
	var before, after diff.Side
	c.From, before = s.view.side(from, fromAttempt)
	c.To, after = s.view.side(to, toAttempt)
	if c.Result, err = s.diffSides(ctx, before, after, options); err != nil {
		return nil, err
	}
	if !options.Responses {
		c.Changes = append(c.Changes, s.view.tokenChanges(from, to, options.Ignore)...)
	}
	if firstOfSubject {
		earlier := "event"
		if options.Filter != "" {
			earlier = "match of the filter"
		}
		c.Notes = append(c.Notes, fmt.Sprintf("No earlier %s is about the subject of event %d, so it is compared with the previous of its type.", earlier, id))
	}
	return c, nil
}

func (s *Session) compareSent(ctx context.Context, e *event.Event, options CompareOptions) (*Comparison, error) {
	at := len(e.Deliveries) - 1
	for at >= 0 && (e.Deliveries[at].Sent == nil || e.Deliveries[at].Trigger == event.ByProbe) {
		at--
	}
	if at < 0 {
		return nil, fmt.Errorf("event %d has no recorded request to a handler; replay it to get one", e.ID)
	}
	sent := *e
	sent.SetRequest(e.Deliveries[at].Sent.Apply(e.Request()))
	sent.Deliveries = nil
	c := new(Comparison)
	var before, after diff.Side
	c.From, before = s.view.side(e, 0)
	c.To, after = s.view.side(&sent, 0)
	c.To.Attempt, c.To.Sent = at+1, true
	// The transport writes the length, so the record lacks it although it was sent.
	before.Headers = slices.DeleteFunc(before.Headers, func(h verify.Header) bool { return strings.EqualFold(h.Name, "Content-Length") })
	var err error
	if c.Result, err = s.diffSides(ctx, before, after, options); err != nil {
		return nil, err
	}
	return c, nil
}

func (s *Session) diffSides(ctx context.Context, before, after diff.Side, options CompareOptions) (*diff.Result, error) {
	return diff.CompareContext(ctx, before, after, diff.Options{Ignore: options.Ignore, Stable: options.Stable, Reveal: s.view == Revealed})
}

// tokenChanges reports the tokens that differ although both requests show a mask there.
func (v View) tokenChanges(from, to *event.Event, ignore []string) (changes []diff.Change) {
	if v.revealed || v.guarded() {
		return nil
	}
	from, to = v.withCredentials(from), v.withCredentials(to)
	before, after, mask := from.Request(), to.Request(), []byte(`"`+event.Mask+`"`)
	for _, field := range to.Credentials {
		covers := func(path string) bool {
			return strings.HasPrefix(strings.ToLower(field)+".", strings.ToLower(path)+".")
		}
		if slices.Contains(from.Credentials, field) && before.Field(field) != after.Field(field) && !slices.ContainsFunc(ignore, covers) {
			changes = append(changes, diff.Change{Path: field, Kind: diff.Changed, From: mask, To: mask})
		}
	}
	return changes
}

// side returns e's request, or its response at an attempt above zero.
//
// A diff masks credential headers and query parameters itself, which lets it
// report that one has changed. So it gets their real values, except under a
// Guard, where that would test a guess.
func (v View) side(e *event.Event, attempt int) (Compared, diff.Side) {
	shown := v.event(e)
	if v.guarded() {
		shown.Size = int64(len(shown.Body)) + max(e.Size-int64(len(e.Body)), 0) // a mask is no truncation
		e = shown
	}
	if attempt > 0 {
		response := &shown.Deliveries[attempt-1]
		return Compared{Event: shown.Summary, Attempt: attempt, Response: response}, responseSide(response, &e.Deliveries[attempt-1])
	}
	side := diff.OfEvent(shown)
	side.Headers = withCredentials(shown.Headers, e.Headers)
	if !v.private && !v.revealed && !v.guarded() {
		u := verify.SplitURL(shown.URL)
		u.Query = verify.SplitURL(event.MaskFields(verify.Request{URL: e.URL}, shown.Credentials).URL).Query
		side.URL = u.String()
	}
	return Compared{Event: shown.Summary}, side
}

func responseSide(shown, stored *event.Delivery) diff.Side {
	side := diff.OfDelivery(shown)
	side.Headers = withCredentials(shown.Headers, stored.Headers)
	return side
}

// withCredentials returns the masked headers with the stored values of the credentials.
func withCredentials(masked, stored verify.Headers) verify.Headers {
	headers := slices.Clone(masked)
	for i, h := range stored {
		if event.IsCredential(h.Name) {
			headers[i] = h
		}
	}
	return headers
}

// CompareResponses finds what changed between two responses that belong to no
// event, such as those of a poll.
func (v View) CompareResponses(before, after *event.Delivery) *diff.Result {
	from, to := responseSide(v.Response(before), before), responseSide(v.Response(after), after)
	return diff.Compare(from, to, diff.Options{Reveal: v == Revealed})
}
