package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
)

func TestPollLogStaysBounded(t *testing.T) {
	var log PollLog
	var text pollText
	for range 3 * pollRows {
		text.add(log.Add(inspector.RaceNotice{Step: &poll.Step{Status: 200, Why: poll.ByInterval}}))
	}
	assert.Len(t, text.lines, 2)
	for range 3 * pollRows {
		text.add(log.Add(inspector.RaceNotice{Step: &poll.Step{Status: 200, After: &event.Delivery{}}}))
	}
	assert.LessOrEqual(t, len(text.lines), pollRows)
}

func TestPollURLsAreMasked(t *testing.T) {
	for _, address := range []string{"https://me:s3@h/a?token=s3", "me:s3@h/a", "//s3@h", "ops/1?a=//b&api_key=s3"} {
		assert.NotContains(t, new(PollLog).URL(address), "s3")
		assert.Equal(t, address, (&PollLog{Reveal: true}).URL(address))
	}
}
