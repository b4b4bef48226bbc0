package mcp

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/verify"
)

var getTool = &sdk.Tool{
	Name: "get_event", Annotations: reads("Show an event"),
	Description: "Shows one webhook: its URL, headers and body, and its last deliveries to the handler. With attempt, it shows the headers " +
		"and body of the handler's response to that delivery instead. A body is cut at 8 KiB and then has cut set: " +
		"read one value with field, or read on with offset.",
}

type getArguments struct {
	ID       event.ID `json:"id" jsonschema:"the event's id, from list_events"`
	Attempt  uint     `json:"attempt,omitempty" jsonschema:"show the response to this delivery, counted from 1"`
	Field    string   `json:"field,omitempty" jsonschema:"show only this: body.data.object.id, body.items.*.price (a line for each), header.NAME or query.NAME"`
	Offset   uint     `json:"offset,omitempty" jsonschema:"start at this byte of the body or field; use next_offset"`
	MaxBytes int      `json:"max_bytes,omitempty" jsonschema:"where to cut: 8192 by default, at most 32768"`
}

type getResult struct {
	marked
	Event      row        `json:"event"`
	URL        string     `json:"url,omitempty"`
	EventID    string     `json:"event_id,omitempty" jsonschema:"the provider's own id"`
	Note       string     `json:"note,omitempty"`
	Headers    []string   `json:"untrusted_headers,omitempty" jsonschema:"left out with field or offset"`
	Body       *content   `json:"body" jsonschema:"the body, or the field that was asked for"`
	Incomplete bool       `json:"incomplete,omitempty" jsonschema:"only a part of the body was stored"`
	Deliveries []delivery `json:"deliveries,omitempty" jsonschema:"the last 10, or the one that attempt names"`
}

// delivery is one attempt to send an event to a target.
type delivery struct {
	Attempt  int            `json:"attempt,omitempty"`
	At       string         `json:"at"`
	Target   string         `json:"target"`
	Trigger  event.Trigger  `json:"trigger,omitempty"`
	Accepted bool           `json:"accepted" jsonschema:"the handler responded with success, and its response shows no error"`
	Status   int            `json:"status,omitempty"`
	Error    string         `json:"error,omitempty"`
	TookMS   float64        `json:"took_ms"`
	Resigned bool           `json:"resigned,omitempty"`
	Cause    diagnose.Cause `json:"cause,omitempty"`
	Summary  string         `json:"summary,omitempty"`
	Response *content       `json:"response,omitempty" jsonschema:"the start of the response's body"`
}

func newDelivery(e *event.Event, d *event.Delivery) delivery {
	out := delivery{
		At: d.At.UTC().Format(time.RFC3339Nano), Target: clip(d.Target, shortText), Trigger: d.Trigger, Status: d.Status,
		Error: clip(d.Error, shortText), TookMS: float64(d.Took.Microseconds()) / 1000, Resigned: d.Resigned, Accepted: d.OK(),
	}
	if f := diagnose.Delivery(e, d); f.Cause != diagnose.None {
		out.Accepted, out.Cause, out.Summary = false, f.Cause, clip(f.Summary, 2*shortText)
	}
	return out
}

const shownDeliveries = 10

func getEvent(ctx context.Context, session *ops.Session, in getArguments) (*getResult, error) {
	limit, err := within("max_bytes", in.MaxBytes, defaultBody, maxBody)
	if err != nil {
		return nil, err
	}
	e, err := session.Event(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	out := &getResult{Event: newRow(&e.Summary, "")}
	message, first, end := e.Request(), max(len(e.Deliveries)-shownDeliveries, 0), len(e.Deliveries)
	if in.Attempt > uint(end) {
		return nil, fmt.Errorf("event %d has no attempt %d, only %d; leave attempt out to list them", e.ID, in.Attempt, end)
	}
	if in.Attempt > 0 {
		first, end = int(in.Attempt)-1, int(in.Attempt)
		d := &e.Deliveries[first]
		message, out.Incomplete = verify.Request{Headers: d.Headers, Body: d.Body}, d.Truncated
	} else {
		out.Incomplete = len(e.Body) == 0 && e.Size > 0
	}
	body := message.Body
	if in.Field != "" {
		if body, err = field(&message, in.Field); err != nil {
			return nil, err
		}
	}
	if in.Offset > uint(len(body)) {
		return nil, fmt.Errorf("offset %d is past the end, which is at %d; use next_offset", in.Offset, len(body))
	}
	out.Body = newContent(body, int(in.Offset), limit)
	if in.Field != "" || in.Offset > 0 {
		return out, nil
	}
	out.URL, out.EventID, out.Note = clip(e.URL, longText), clip(e.EventID, shortText), clip(e.Note, longText)
	out.Headers = headerLines(message.Headers)
	for i := first; i < end; i++ {
		d := newDelivery(e, &e.Deliveries[i])
		d.Attempt = i + 1
		out.Deliveries = append(out.Deliveries, d)
	}
	return out, nil
}

// field returns the values at a path, one on each line.
func field(message *verify.Request, path string) ([]byte, error) {
	if err := verify.CheckField(path); err != nil {
		return nil, err
	}
	var lines []byte
	message.EachField(path, func(value string) bool {
		lines = append(append(lines, value...), '\n')
		return true
	})
	if lines == nil {
		return nil, fmt.Errorf("there is nothing at %s; try a shorter path, or leave field out", path)
	}
	return lines[:len(lines)-1], nil
}
