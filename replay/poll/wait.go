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
	ByRateLimit    Reason = "X-RateLimit-Reset"
)

// maxPollInterval caps X-Poll-Interval and X-RateLimit-Reset, as replay caps Retry-After.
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
	if asked := untilReset(header); asked > wait {
		wait, why = asked, ByRateLimit
	}
	if asked, ok := replay.RetryAfter(header, time.Now()); ok && asked >= wait {
		wait, why = asked, ByRetryAfter
	}
	return wait, why
}

// untilReset is how long a rate limit that is used up lasts. APIs give its end
// as a Unix time, or as seconds from now.
func untilReset(header http.Header) time.Duration {
	seconds, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err != nil || seconds < 0 || header.Get("X-RateLimit-Remaining") != "0" {
		return 0
	}
	const earliestUnixTime = 1_000_000_000
	if seconds >= earliestUnixTime {
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		seconds -= now.Unix()
	}
	return time.Duration(min(seconds, int64(maxPollInterval/time.Second))) * time.Second
}
