package poll

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/report"
)

func TestPollLogStaysBounded(t *testing.T) {
	var log report.PollLog
	var text logText
	for range 3 * maxLogRows {
		text.add(log.Add(inspector.RaceNotice{Step: &poll.Step{Status: 200, Why: poll.ByInterval}}))
	}
	assert.Len(t, text.lines, 2)
	for range 3 * maxLogRows {
		text.add(log.Add(inspector.RaceNotice{Step: &poll.Step{Status: 200, After: &event.Delivery{}}}))
	}
	assert.LessOrEqual(t, len(text.lines), maxLogRows)
}
