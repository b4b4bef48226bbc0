package storage

import "sync"

// commitSignal wakes the readers that wait for a commit. It costs a commit nothing while there is none.
type commitSignal struct {
	mu   sync.Mutex
	next chan struct{}
}

// NextCommit returns a channel that is closed once the next commit is on disk. To miss
// none, call it before reading.
func (s *Store) NextCommit() <-chan struct{} {
	s.commits.mu.Lock()
	defer s.commits.mu.Unlock()
	if s.commits.next == nil {
		s.commits.next = make(chan struct{})
	}
	return s.commits.next
}

func (c *commitSignal) notify() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}
