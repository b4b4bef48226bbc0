package replay_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"hookloupe/replay"
)

func TestBackoffDoublesUpToACap(t *testing.T) {
	for failures, least := range map[int]time.Duration{
		1: time.Second, 2: 2 * time.Second, 5: 16 * time.Second, 10: 5 * time.Minute, 9999: 5 * time.Minute,
	} {
		wait := replay.Backoff(time.Second, failures)
		assert.GreaterOrEqual(t, wait, least)
		assert.LessOrEqual(t, wait, least+least/5)
	}
	assert.GreaterOrEqual(t, replay.Backoff(time.Hour, 3), time.Hour)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	date := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for _, c := range []struct {
		value, date string
		want        time.Duration
		ok          bool
	}{
		{"7", "", 7 * time.Second, true},
		{"99999999999999999999", "", 24 * time.Hour, true},
		{date(time.Minute), "", time.Minute, true},
		{date(-time.Minute), "", 0, true},
		{date(61 * time.Minute), date(time.Hour), time.Minute, true},
		{value: ""}, {value: "-1"}, {value: "soon"}, {value: "NaN"},
	} {
		wait, ok := replay.RetryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now)
		assert.Equal(t, c.want, wait, c.value)
		assert.Equal(t, c.ok, ok, c.value)
	}
}
