package storage

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// gather makes a batch whose commit takes 10 ms. Of its writes, some are pending and then
// one arrives every 100 µs. It returns how many the batch took, and how long it waited.
func gather(b *batch, w write, pending, later int) (taken int, waited time.Duration) {
	writes := make(chan write, maxBatch)
	w.done = func(error) {}
	for range pending - 1 {
		writes <- w
	}
	for n := range later {
		time.AfterFunc(time.Duration(n+1)*100*time.Microsecond, func() { writes <- w })
	}
	b.pending = writes
	began := time.Now()
	b.start(w)
	for range b.all {
		taken++
	}
	waited = time.Since(began)
	time.Sleep(10 * time.Millisecond)
	b.finish(nil)
	return taken, waited
}

func TestOnlyABurstWaitsForMoreSenders(t *testing.T) {
	for name, c := range map[string]struct {
		outcomesBefore         bool
		before, pending, later int
		pause                  time.Duration
		taken                  int
		waited                 time.Duration
	}{
		"a lone sender":                     {before: 1, pending: 1, later: 5, taken: 1},
		"a few senders":                     {before: 5, pending: 5, later: 5, taken: 5},
		"a burst":                           {before: 30, pending: 20, later: 30, taken: 40, waited: 2 * time.Millisecond},
		"a burst that ends":                 {before: 30, pending: 20, later: 3, taken: 23, waited: maxBurstWait},
		"a sender a while after a burst":    {before: 30, pause: maxBurstWait, pending: 1, later: 5, taken: 1},
		"a sender after many deliveries":    {before: deferrableBatch, outcomesBefore: true, pending: 1, later: 5, taken: 1},
		"more than one commit has room for": {before: maxBatch, pending: maxBatch, later: 1, taken: maxBatch},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var b batch
				gather(&b, write{blocking: !c.outcomesBefore}, c.before, 0)
				time.Sleep(c.pause)
				taken, waited := gather(&b, write{blocking: true}, c.pending, c.later)
				assert.Equal(t, c.taken, taken)
				assert.Equal(t, c.waited, waited)
			})
		})
	}
}
