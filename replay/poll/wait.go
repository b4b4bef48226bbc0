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

// maxPollInterval caps X-Poll-Interval, as replay caps Retry-After.
const maxPollInterval = 24 * time.Hour

// wait is the longest of our own interval and what the server asks for, so that a
// server can slow a run down but never speed it up.
func (o *Options) wait(polls int, header http.Header) (time.Duration, Reason) {
	wait, why := o.Interval, ByInterval
	if o.Backoff {
		wait, why = replay.Backoff(o.Interval, polls), ByBackoff
	}
	seconds, err := strconv.ParseFloat(strings.TrimSpace(header.Get("X-Poll-Interval")), 64)
	if err == nil && seconds >= wait.Seconds() {
		asked := time.Duration(min(seconds, maxPollInterval.Seconds()) * float64(time.Second))
		wait, why = max(wait, asked), ByPollInterval
	}
	if asked, ok := replay.RetryAfter(header, time.Now()); ok && asked >= wait {
		wait, why = asked, ByRetryAfter
	}
	return wait, why
}
