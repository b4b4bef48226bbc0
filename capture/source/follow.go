package source

import (
	"fmt"
	"io"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/feed"
	"hookloupe/storage"
)

// position is the bookmark of a followed server.
type position struct {
	// Start is where the follower's history begins, by its own clock, and Since what chose it.
	Start  time.Time          `json:"start"`
	Since  time.Duration      `json:"since"`
	Cursor storage.FeedCursor `json:"cursor"`
}

// follower commits the batches of one server's feed.
type follower struct {
	name     string
	since    time.Duration
	openedAt time.Time
	position position
}

func (f *follower) bookmark() string { return "from " + f.name }

// resume loads the position. The first one is stored before anything connects, so that what
// arrives while the server cannot be reached is fetched later.
func (f *follower) resume(l Listener) error {
	if !f.position.Start.IsZero() {
		return nil
	}
	stored, found, err := load[position](l, f.bookmark())
	switch {
	case err != nil:
		return err
	case !found || !stored.Cursor.Started && stored.Since != f.since:
		stored = position{Start: f.openedAt.Add(-f.since).UTC(), Since: f.since}
		if err := commit(l, f.bookmark(), stored); err != nil {
			return err
		}
	case f.since != stored.Since && f.since > 0:
		l.Announce("?since counts only the first time that " + f.name + " is followed; for its older events, use a new --db")
	}
	f.position = stored
	return nil
}

// follow reads a feed until it fails. The error is io.EOF if the stream ended.
func (f *follower) follow(l Listener, in io.Reader, out io.Writer) error {
	server, err := feed.Follow(in, out, func() feed.Request {
		return feed.Request{Cursor: f.position.Cursor, SinceMS: time.Since(f.position.Start).Milliseconds()}
	})
	for err == nil {
		events, checkpoint, readErr := server.Next()
		if readErr != nil {
			return readErr
		}
		err = f.commit(l, events, checkpoint)
	}
	return err
}

func (f *follower) commit(l Listener, events []feed.Event, checkpoint feed.Checkpoint) error {
	fetched := make([]capture.Fetched, len(events))
	for i, e := range events {
		e.Hops++
		fetched[i] = capture.Fetched{Event: e.Event, Trusted: e.Vouched}
		if e.Unreadable != nil {
			e.URL = f.name
			fetched[i].Refusal = capture.Label("the event cannot be read: " + e.Unreadable.Error())
		}
	}
	if next := (position{f.position.Start, f.position.Since, checkpoint.Cursor}); len(events) > 0 || next != f.position {
		if err := commit(l, f.bookmark(), next, fetched...); err != nil {
			return fmt.Errorf("its events cannot be stored: %w", err)
		}
		f.position = next
	}
	l.Up()
	if checkpoint.Listening {
		l.Warn("")
	} else {
		l.Warn("nothing listens on the database that it feeds; start hookloupe there, or correct --db in your key's command")
	}
	if checkpoint.Replaced {
		l.Announce(fmt.Sprintf("the database of %s was replaced; following the new one from its start", f.name))
	}
	if len(checkpoint.Damaged) > 0 {
		l.Announce(fmt.Sprintf("%s has damaged events, under its ids %s; any that were for you are missing here, "+
			"and 'hookloupe repair' on the server says what is left of them", f.name, storage.RangesOf(checkpoint.Damaged).Text(10)))
	}
	if checkpoint.Deleted > 0 {
		l.Announce(fmt.Sprintf("%s pruned %d of its events before they were fetched; any that were for you are missing here",
			f.name, checkpoint.Deleted))
	}
	return nil
}
