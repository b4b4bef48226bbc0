package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/storage/story"
)

// Selector is a user's choice of events, as they wrote it. The zero value
// selects every event.
type Selector struct {
	// IDs holds ids and ranges, such as "7", "3..9" or "1,4,last".
	IDs []string
	// Story is in place of IDs. It is an event's id, "last" or a subject, and selects the
	// events of that story in the provider's order.
	Story  string
	Filter string
	// File names an archive to read instead of the database; "-" is standard input.
	File string
	// Warn, if set, is told what in File is skipped or in doubt.
	Warn func(warning string)
}

// Selection is a set of events to operate on. Events that arrive after it was
// made are not in it. Close it when done.
type Selection struct {
	session *Session
	// archive is nil for events in the database.
	archive *archiveFile
	// archiveCauses is set once the causes have been read from the archive.
	archiveCauses Causes
	ranges        []idRange
	// marked holds the events that come before those of ranges. It is ascending.
	marked []event.ID
	// story is set if the ranges are those of a story.
	story *story.Story

	filter     *filter.Filter
	filterText string
	explicit   bool
	last       event.ID
	made       time.Time
	// changes is where the database's change log stood when last was read.
	changes uint64
}

// Select resolves a selector. Every id that it names singly must exist.
func (s *Session) Select(ctx context.Context, selector Selector) (*Selection, error) {
	sel := &Selection{session: s, filterText: selector.Filter, made: time.Now()}
	var err error
	if sel.filter, err = filter.Parse(selector.Filter, sel.made); err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	if selector.Story != "" && len(selector.IDs) > 0 {
		return nil, errors.New("--story chooses the events itself, so it takes no ids; --filter narrows it")
	}
	sel.explicit = len(selector.IDs) > 0 || selector.Story != "" || !sel.filter.Empty() || selector.File != ""
	if selector.File != "" {
		err = sel.fromArchive(ctx, selector)
	} else {
		err = sel.fromDatabase(ctx, selector)
	}
	if err == nil && selector.Story != "" {
		err = sel.selectStory(ctx, selector.Story)
	}
	if err != nil {
		sel.Close()
		return nil, err
	}
	return sel, nil
}

// SelectMarked selects the events that a user marked in a list, in that list's
// order. listFilter is the filter of that list. It does not narrow the
// selection, but like a selector's it can ask for refused events.
func (s *Session) SelectMarked(ids []event.ID, listFilter string) *Selection {
	sel := &Selection{session: s, marked: append([]event.ID{}, ids...), explicit: true, made: time.Now()}
	var err error
	if sel.filter, err = filter.Parse(listFilter, sel.made); err != nil {
		sel.filter = emptyFilter()
	}
	if !slices.IsSorted(ids) {
		sel.marked, sel.ranges = nil, rangesOf(ids)
	}
	return sel
}

func emptyFilter() *filter.Filter {
	f, _ := filter.Parse("", time.Time{}) // it is always valid
	return f
}

func (sel *Selection) fromDatabase(ctx context.Context, selector Selector) error {
	service := sel.session.service
	status, err := service.Status(ctx)
	if err != nil {
		return err
	}
	sel.last, sel.changes = status.Last, status.Changes
	if sel.ranges, err = parseRanges(selector.IDs, sel.last); err != nil {
		return err
	}
	for _, r := range sel.ranges {
		if !r.single {
			continue
		}
		page, err := service.Page(ctx, storage.Query{From: r.from, To: r.to})
		if err != nil {
			return err
		}
		if len(page.Events) == 0 && len(page.Damaged) == 0 {
			return inspector.NoEvent(r.from)
		}
	}
	return nil
}

// fromArchive reads the whole file once, so that a bad line is found before
// anything is sent.
func (sel *Selection) fromArchive(ctx context.Context, selector Selector) (err error) {
	sel.session = sel.session.As(sel.session.view)
	sel.session.setService(nil) // the file's ids mean nothing in the database
	if sel.archive, err = sel.session.openArchive(ctx, selector.File, selector.Warn); err != nil {
		return err
	}
	present := map[event.ID]bool{}
	for e, err := range sel.archive.events(nil) {
		if err != nil {
			return err
		}
		sel.last = max(sel.last, e.ID)
		if len(selector.IDs) > 0 {
			present[e.ID] = true
		}
	}
	if sel.last == 0 {
		return errors.New(sel.archive.name + " holds no events")
	}
	if sel.ranges, err = parseRanges(selector.IDs, sel.last); err != nil {
		return err
	}
	for _, r := range sel.ranges {
		if r.single && !present[r.from] {
			return fmt.Errorf("%s has no event %d", sel.archive.name, r.from)
		}
	}
	return nil
}

// Session is the session that the selection was made in.
func (sel *Selection) Session() *Session { return sel.session }

// Explicit reports whether the user chose events. Without a choice, a
// selection holds every event.
func (sel *Selection) Explicit() bool { return sel.explicit }

// Last is the newest event there was when the selection was made.
func (sel *Selection) Last() event.ID { return sel.last }

// Close releases the archive, if the selection has one.
func (sel *Selection) Close() {
	if sel.archive != nil {
		sel.archive.close()
	}
}

// selected is a stored, unmasked event of a selection.
type selected struct {
	*event.Event
	// named is set if the user gave this event's own id.
	named bool
}

// sendable reports whether e may be sent. A refused event could be a forgery,
// so the user must ask for it, by its id or by the filter.
func (sel *Selection) sendable(e selected) bool {
	if e.State != event.Refused || e.named || sel.filter.NamesRefused() {
		return true
	}
	// verdict:expired OR type:ping does not ask for a forged ping.
	return slices.ContainsFunc(sel.filter.Alternatives(), func(f *filter.Filter) bool { return f.NamesRefused() && f.Match(e.Event) })
}

// inArrivalOrder returns the same selection sorted by id, with each event once.
func (sel *Selection) inArrivalOrder() *Selection {
	sorted := *sel
	sorted.ranges, sorted.story = sortRanges(sel.ranges), nil
	return &sorted
}

// events runs q over the selection, in the order in which the user gave the
// ids. An error is the last item.
func (sel *Selection) events(ctx context.Context, q storage.Query) iter.Seq2[selected, error] {
	if sel.archive != nil && sel.story != nil {
		return sel.archiveStory
	}
	if sel.archive != nil {
		return func(yield func(selected, error) bool) {
			for e, err := range sel.archiveEvents {
				if err = cmp.Or(err, ctx.Err()); !yield(e, err) || err != nil {
					return
				}
			}
		}
	}
	q.Filter = sel.filterText
	q.Now = sel.made
	return func(yield func(selected, error) bool) {
		for q, named := range sel.queries(q) {
			for e, err := range inspector.Events(ctx, sel.session.service, q) {
				if !yield(selected{e, named}, err) || err != nil {
					return
				}
			}
		}
	}
}

// markedPerQuery bounds the ids in one call to the listener.
const markedPerQuery = 500

// queries splits q into one query for each part of the selection, and says
// whether that part is one event that the user named.
func (sel *Selection) queries(q storage.Query) iter.Seq2[storage.Query, bool] {
	return func(yield func(storage.Query, bool) bool) {
		for q.IDs = range slices.Chunk(sel.marked, markedPerQuery) {
			if !yield(q, len(sel.marked) == 1) {
				return
			}
		}
		ranges := slices.Clone(sel.ranges)
		if q.Backward {
			slices.Reverse(ranges)
		}
		for _, r := range ranges {
			q.From, q.To, q.IDs = r.from, r.to, nil
			if r.from <= r.to && !yield(q, r.single) {
				return
			}
		}
	}
}

// archiveEvents gives the selected events in the file's order.
func (sel *Selection) archiveEvents(yield func(selected, error) bool) {
	for e, err := range sel.archive.events(nil) {
		if err != nil {
			yield(selected{}, err)
			return
		}
		if !slices.ContainsFunc(sel.ranges, func(r idRange) bool { return r.contains(e.ID) }) {
			continue
		}
		if e.Subject = e.ReadSubject(sel.session.schemes); !sel.filter.Match(e) {
			continue
		}
		if e.ReceivedAt.IsZero() {
			e.ReceivedAt, e.Undated = sel.made, true
		}
		named := slices.ContainsFunc(sel.ranges, func(r idRange) bool { return r.single && r.contains(e.ID) })
		if !yield(selected{e, named}, nil) {
			return
		}
	}
}
