package replay

import (
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// maxBackoff caps the doubling, unless the base is longer still.
	maxBackoff = 5 * time.Minute
	// maxRetryAfter caps what a handler can ask for.
	maxRetryAfter = 24 * time.Hour
)

// Backoff is the wait after the given number of failures: base, doubled for
// each failure after the first, plus up to a fifth of jitter.
func Backoff(base time.Duration, failures int) time.Duration {
	wait := min(float64(base)*math.Exp2(float64(min(failures-1, 62))), float64(max(maxBackoff, base)))
	return time.Duration(wait * (1 + rand.Float64()/5))
}

// RetryAfter reads the header of that name, in seconds or as a date. A date is
// measured against the response's own Date, so the two clocks need not agree.
func RetryAfter(header http.Header, now time.Time) (time.Duration, bool) {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if value == "" {
		return 0, false
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second)), true
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if serverTime, err := http.ParseTime(header.Get("Date")); err == nil && serverTime.Sub(now).Abs() > 2*time.Second {
		now = serverTime
	}
	return min(max(at.Sub(now), 0), maxRetryAfter), true
}
