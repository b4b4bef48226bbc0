package storage

import "time"

const (
	// minBurst is the number of writers from which commits are paced.
	minBurst = 12
	// maxPaceWait bounds what pacing adds to a sender's wait.
	maxPaceWait = 5 * time.Millisecond
)

// pacer makes the commits of a burst larger. A commit writes some ten pages and syncs twice,
// however few events it has, and the processor time for that is taken from the requests.
//
// The senders that the last commit released are about to send again. So the next one waits for
// most of them, and leaves the others to keep the processors busy while it syncs.
type pacer struct {
	released int       // the writes of the last commit that someone waited for
	until    time.Time // no commit waits longer
}

func (p *pacer) committed(batch []write, began time.Time) {
	now := time.Now()
	p.released, p.until = awaited(batch), now.Add(min(2*now.Sub(began), maxPaceWait))
}

// wanted returns the number of writes for which a batch should wait, and for how long.
func (p *pacer) wanted(batch []write) (writes int, wait time.Duration) {
	if senders := p.released + awaited(batch); senders >= minBurst {
		return senders * 3 / 4, time.Until(p.until)
	}
	return 0, 0
}

func awaited(batch []write) (n int) {
	for _, w := range batch {
		if !w.deferrable {
			n++
		}
	}
	return n
}
