package storage

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func refusal(verdict verify.Verdict, size int) *Arrival {
	a := arrival(0, string(noise(size)))
	a.Event.State, a.Event.Verdict = event.Refused, verdict
	return a
}

func TestUnsignedRefusalsAreEvictedFirstThenTheOldest(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "accepted"))
	for _, verdict := range []verify.Verdict{verify.Invalid, verify.Missing, verify.Expired, ""} {
		f.add(refusal(verdict, 1))
	}
	f.reopen()
	f.limits.count = 4
	for _, want := range [][]event.ID{{1, 2, 4, 5, 6}, {1, 2, 4, 6, 7}, {1, 4, 6, 7, 8}} {
		f.add(refusal(verify.Invalid, 1))
		assert.Equal(t, want, f.ids(Query{}))
	}
}

func TestRefusalsAreBoundedInBytes(t *testing.T) {
	f := newFixture(t, Options{})
	f.limits.bytes = 130_000
	f.add(arrival(0, string(noise(200_000))))
	for range 4 {
		f.add(refusal(verify.Missing, 40_000))
	}
	assert.Equal(t, []event.ID{1, 3, 4, 5}, f.ids(Query{}))
	f.add(refusal(verify.Missing, 80_000))
	assert.Equal(t, []event.ID{1, 5, 6}, f.ids(Query{}))
}
