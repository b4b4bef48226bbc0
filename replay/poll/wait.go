package poll

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"hookloupe/replay"
)

// Reason is what decided a wait.
type Reason string

// The reasons.
const (
	ByInterval     Reason = "interval"
	ByBackoff      Reason = "backoff"
	ByRetryAfter   Reason = "Retry-After"
	ByPollInterval Reason = "X-Poll-Interval"
)

// maxAsked caps X-Poll-Interval, as replay caps Retry-After.
const maxAsked = 24 * time.Hour

// wait is the longest of our own pace and what the server asks for, so that a
// server can slow a run down but never speed it up.
func (o *Options) wait(polls int, header http.Header) (time.Duration, Reason) {
	wait, why := o.Interval, ByInterval
	if o.Backoff {
		wait, why = replay.Backoff(o.Interval, polls), ByBackoff
	}
	if seconds, err := strconv.ParseFloat(strings.TrimSpace(header.Get("X-Poll-Interval")), 64); err == nil && seconds >= wait.Seconds() {
		wait, why = max(wait, time.Duration(min(seconds, maxAsked.Seconds())*float64(time.Second))), ByPollInterval
	}
	if asked, ok := replay.RetryAfter(header, time.Now()); ok && asked >= wait {
		wait, why = asked, ByRetryAfter
	}
	return wait, why
}
