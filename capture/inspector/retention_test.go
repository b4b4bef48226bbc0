package inspector

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestClockJumpDeletesNothingEarly(t *testing.T) {
	began := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, began.Add(time.Minute), earlierClock(began, time.Minute, began.AddDate(1, 0, 0)))
	assert.Equal(t, began.AddDate(-1, 0, 0), earlierClock(began, time.Minute, began.AddDate(-1, 0, 0)))
}
