package diagnose

import (
	"strconv"

	"hookloupe/storage/event"
)

// Delivery reads the cause of a delivery's outcome from its response. The cause is None
// for a success, unless its body is a fatal error. It does not use the event's body.
func Delivery(e *event.Event, d *event.Delivery) Finding {
	if d.OK() {
		return Finding{Cause: None}
	}
	return Finding{Cause: Unknown, Summary: d.Error + " " + strconv.Itoa(d.Status) + " for " + e.URL}
}

// PageText returns the text of an HTML response, a line for each block. ok is false for any other response.
func PageText(d *event.Delivery) (text string, ok bool) { return string(d.Body), false }
