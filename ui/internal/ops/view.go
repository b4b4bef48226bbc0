package ops

import (
	"slices"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// View says how much of an event a user gets to see.
type View struct {
	revealed, private bool
	// secrets is set in the view of a Guard's session, which masks them wherever they occur.
	secrets *secretSet
	// schemes are the user's own. They find the tokens of events that were stored without them.
	schemes *verify.Verifier
}

var (
	// Masked hides credentials. It is the default.
	Masked = View{}
	// Revealed hides nothing. It needs --reveal.
	Revealed = View{revealed: true}
	// Private also hides personal data, for a screen that others can see.
	Private = View{private: true}
)

func (v View) guarded() bool { return v.secrets != nil }

// ViewFor returns the view that the --reveal flag selects.
func ViewFor(reveal bool) View {
	if reveal {
		return Revealed
	}
	return Masked
}

func (v View) event(e *event.Event) *event.Event {
	if v.revealed {
		return e
	}
	return new(v.mask(*e))
}

// mask takes and returns a value, so that the log allocates no event for each of its lines.
func (v View) mask(e event.Event) event.Event {
	if v.revealed {
		return e
	}
	e.FindCredentials(v.schemes)
	switch {
	case v.private:
		return pretty.Private(e.Masked())
	case v.guarded():
		return *v.secrets.mask(e)
	default:
		return e.Masked()
	}
}

// withCredentials returns a copy of e that lists the tokens of the user's schemes.
func (v View) withCredentials(e *event.Event) *event.Event {
	e = new(*e)
	e.FindCredentials(v.schemes)
	return e
}

// summaryOf masks a whole event's summary. Only its note needs the rest, which it may quote.
func (v View) summaryOf(e *event.Event) event.Summary {
	if e.Note == "" {
		return v.summary(e.Summary)
	}
	return v.event(e).Summary
}

func (v View) summary(s event.Summary) event.Summary {
	return v.mask(event.Event{Summary: s}).Summary
}

// delivery masks a delivery of e, whose response may quote e's credentials.
func (v View) delivery(e *event.Event, d event.Delivery) event.Delivery {
	whole := event.Event{Summary: e.Summary, Headers: e.Headers, Body: e.Body, Deliveries: []event.Delivery{d}}
	return v.event(&whole).Deliveries[0]
}

func (v View) result(e *event.Event, r replay.Result) replay.Result {
	r.Delivery = v.delivery(e, r.Delivery)
	r.Note = v.Text(r.Note)
	return r
}

// Text masks the credentials in a message, which may quote a URL or a target.
func (v View) Text(text string) string {
	if v == Revealed {
		return text
	}
	if v.guarded() {
		text = v.secrets.values().InText(text)
	}
	return event.MaskText(text)
}

func (v View) texts(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		texts[i] = v.Text(texts[i])
	}
	return texts
}

// PollURL masks an address to poll, which may be relative or lack a scheme.
// All that stands before an @ in its host counts as a credential.
func (v View) PollURL(address string) string {
	if v == Revealed {
		return address
	}
	start := 0
	if i := strings.Index(address, "//"); i >= 0 && !strings.ContainsAny(address[:i], "/?") {
		start = i + 2
	}
	authority := address[start:]
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	if at := strings.LastIndexByte(authority, '@'); at >= 0 {
		address = address[:start] + event.Mask + address[start+at:]
	}
	return event.MaskURL(address)
}

// Response masks a response that belongs to no event, such as a poll's.
func (v View) Response(d *event.Delivery) *event.Delivery {
	return new(v.delivery(&event.Event{}, *d))
}

func (v View) target(t replay.TargetState) replay.TargetState {
	t.Name = v.Text(t.Name)
	t.Reason = v.Text(t.Reason)
	return t
}

func (v View) status(s inspector.Status) inspector.Status {
	s.Targets = slices.Clone(s.Targets)
	for i := range s.Targets {
		s.Targets[i].TargetState = v.target(s.Targets[i].TargetState)
	}
	s.Sources = slices.Clone(s.Sources)
	for i := range s.Sources {
		s.Sources[i] = v.target(s.Sources[i])
	}
	queued := make(map[string]int64, len(s.Queued))
	for target, n := range s.Queued {
		queued[v.Text(target)] += n
	}
	s.Queued = queued
	s.Foreign = slices.Clone(s.Foreign)
	for i := range s.Foreign {
		s.Foreign[i].Target = v.Text(s.Foreign[i].Target)
	}
	s.Warnings = v.texts(s.Warnings)
	s.Tunnel.Reason = v.Text(s.Tunnel.Reason)
	return s
}

// Notice masks what a listener reports. The receiver of a notice calls it, so
// that masking never delays a commit.
func (v View) Notice(n inspector.Notice) inspector.Notice {
	n.Warning = v.Text(n.Warning)
	switch {
	case n.Event != nil:
		n.Event = new(v.summary(*n.Event))
	case n.Target != nil:
		n.Target = new(v.target(*n.Target))
	case n.Delivery != nil:
		d := *n.Delivery
		sent := d.Outcome.Delivery.Sent
		d.Outcome.Delivery.Sent = nil
		d.Outcome.Delivery = v.delivery(&event.Event{Summary: d.Event, Headers: d.Outcome.Headers}, d.Outcome.Delivery)
		if sent != nil {
			// The rest of it refers to the event's request, which a notice does not carry.
			d.Outcome.Delivery.Sent = &event.Sent{Method: sent.Method, URL: v.summary(event.Summary{URL: sent.URL, Credentials: d.Event.Credentials}).URL}
		}
		d.Event = v.summaryOf(&event.Event{Summary: d.Event, Headers: d.Outcome.Headers})
		d.Outcome.Headers = nil
		d.Outcome.Reason = v.Text(d.Outcome.Reason)
		n.Delivery = &d
	}
	return n
}

// RaceNotice masks the webhook that a poll raced against.
func (v View) RaceNotice(n inspector.RaceNotice) inspector.RaceNotice {
	if n.Push != nil {
		n.Push = new(v.summary(*n.Push))
	}
	return n
}
