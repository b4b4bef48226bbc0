package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/pages"
	"hookloupe/verify"
)

// Repaired says what Repair copied, and what it could not.
type Repaired struct {
	// Events counts the events in the new file, and Queued those of them that wait for a target.
	Events, Queued int

	// Lost holds the events that were stored, and cannot be read.
	Lost IDRanges
	// PossiblyLost holds ids without a trace in a damaged part of the file. They were lost or deleted.
	PossiblyLost IDRanges

	// The events below are in the new file.

	// Partial events have their headers, body and deliveries, but no summary. They are not queued.
	Partial IDRanges
	// Outdated events exist for certain, but have an old copy of their summary.
	Outdated IDRanges
	// PossiblyDeleted events were found only on pages that may have been free.
	PossiblyDeleted IDRanges
	// LostDeliveries holds the events that lack a delivery, or the reply to their sender.
	LostDeliveries IDRanges

	// Paused is set if Repair paused the queue, since some events in it may not belong there.
	Paused bool
	// LastCommitUnknown is set if changes after the newest that was found may be lost.
	// The ids then continue after a gap, so that none is used again.
	LastCommitUnknown bool
	// OldSettings is set if the paused flag and the sources' cursors are from an earlier commit, or lost.
	OldSettings bool
	// NextID is the id that the next event gets.
	NextID event.ID
}

// Whole reports whether the new file certainly holds exactly what the old one did.
func (r *Repaired) Whole() bool {
	doubts := len(r.Lost) + len(r.PossiblyLost) + len(r.Partial) + len(r.Outdated) + len(r.PossiblyDeleted) + len(r.LostDeliveries)
	return doubts == 0 && !r.LastCommitUnknown && !r.OldSettings
}

// RepairOptions says how to read a request.
type RepairOptions struct {
	// Schemes is as in Options.
	Schemes *verify.Verifier
	// Identify, if set, gives an event whose summary is lost its provider and its type.
	Identify func(*event.Event)
}

// Repair copies every readable event of the database at from, however damaged, to a new file.
// That appears at to only when it is complete and on disk. The old file is never changed.
func Repair(ctx context.Context, from, to string, options RepairOptions) (*Repaired, error) {
	if err := checkAbsent(to, "repair"); errors.Is(err, errNameTaken) {
		return nil, err
	}
	if _, err := os.Stat(filepath.Dir(to)); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w; make that folder, or choose another", to, err)
	}
	// If the file opens, that keeps writers out. If it does not, they cannot open it either.
	switch reader, err := Open(from, Options{ReadOnly: true}); {
	case err == nil:
		defer reader.Close()
	case errors.Is(err, ErrLocked):
		return nil, fmt.Errorf("%s %w; stop the listener, and repair it then", from, ErrLocked)
	}
	file, err := os.Open(from)
	if err != nil {
		return nil, fmt.Errorf("there is nothing to repair: %w; name the database with --db", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	found, err := findRemains(ctx, pages.Open(file, info.Size()))
	switch {
	case err != nil:
		return nil, err
	case found.newest == nil && len(found.summaries.parts)+len(found.requests.parts) == 0:
		return nil, fmt.Errorf("%s holds nothing of a hookloupe database; name another with --db, or restore a backup", from)
	case number(found.meta[string(keyFormat)]) > format:
		return nil, fmt.Errorf("%s is from a newer hookloupe; upgrade hookloupe to repair it", from)
	}
	report, err := writeRepaired(ctx, found, to, options)
	if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", to, err)
	}
	return report, nil
}

func writeRepaired(ctx context.Context, found *remains, path string, options RepairOptions) (*Repaired, error) {
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(temp.Name()) //nolint:errcheck // after the rename there is none
	if err := temp.Close(); err != nil {
		return nil, err
	}
	s, err := Open(temp.Name(), Options{Schemes: options.Schemes})
	if err != nil {
		return nil, err
	}
	report, err := s.restore(ctx, found, options)
	if err := errors.Join(err, s.Close()); err != nil {
		return nil, err
	}
	return report, putInPlace(temp.Name(), path, "repair")
}

// restore fills an empty store with the events of a damaged file. The queues, the counters
// and the indexes follow from the events, so none of them is copied.
func (s *Store) restore(ctx context.Context, found *remains, options RepairOptions) (*Repaired, error) {
	report := new(Repaired)
	salvager := &salvager{remains: found, report: report, store: s, identify: options.Identify}
	var restored IDRanges
	var batch []*salvaged
	size := 0
	flush := func() error {
		defer func() { batch, size = nil, 0 }()
		return s.update(size, func(t *txn) error { return t.putSalvaged(batch) })
	}
	for _, ids := range union(found.summaries.ids(), found.requests.ids()) {
		for id := ids.From; id <= ids.To && ctx.Err() == nil; id++ {
			e := salvager.salvage(id)
			if e == nil {
				continue
			}
			restored.add(id, id)
			report.Events++
			report.Queued += one(e.rec.Waiting())
			if batch, size = append(batch, e), size+e.size(); size < maxBatchBytes && len(batch) < maxBatch {
				continue
			}
			if err := flush(); err != nil {
				return nil, err
			}
		}
	}
	if err := errors.Join(ctx.Err(), flush()); err != nil {
		return nil, err
	}
	found.conclude(report, restored)
	if err := s.update(0, func(t *txn) error { return t.putRest(found, report) }); err != nil {
		return nil, err
	}
	// No result depends on the index. A damaged last id could make its blocks endless.
	for steps := blockOf(salvager.previous.ID+1) + 1; steps > 0 && ctx.Err() == nil; steps-- {
		if more, err := s.IndexSubjects(); err != nil || !more {
			return report, err
		}
	}
	return report, ctx.Err()
}

const (
	// idGap is the least number of ids that are skipped if the last one is not known.
	idGap = 10_000
	// minEventSize is less than any event takes in a file.
	minEventSize = 64
)

// conclude adds to the report what concerns no single event that was found.
func (r *remains) conclude(report *Repaired, restored IDRanges) {
	known, last := union(restored, report.Lost), event.ID(0)
	if len(known) > 0 {
		last = known[len(known)-1].To
	}
	if r.page != 0 {
		last = max(last, r.lastID())
	} else if r.newest != nil {
		last = max(last, r.newest.lastID())
	}
	report.PossiblyLost = r.unknown.intersect(known.complement()).intersect(union(IDRanges{{1, last}}))
	report.LastCommitUnknown = r.guessed || r.bucket(bucketSummaries) == pages.Bucket{}
	if report.LastCommitUnknown {
		missing := r.missingPages
		if len(r.file.Metas) > 0 {
			missing += max(int64(r.file.Metas[0].End)-int64(r.file.End()), 0)
		}
		last = ((last+event.ID(missing*r.file.PageSize()/minEventSize))/idGap + 2) * idGap
	}
	report.NextID = last + 1
	report.OldSettings = r.meta == nil && (r.oldMeta == nil || r.oldMetaAge[0] != int64(maxID))
}

func (t *txn) putSalvaged(batch []*salvaged) error {
	for _, e := range batch {
		rec := &e.rec
		errs := []error{
			t.summaries.SetSequence(uint64(rec.ID)), putValue(t.requests, idKey(rec.ID), e.request),
			t.save(rec, ""), t.registerKey(rec, rec.key), t.addRepeat(rec),
		}
		if e.lateReply != nil {
			errs = append(errs, putValue(t.deliveries, lateReplyKey(rec.ID), e.lateReply))
		}
		for i, delivery := range e.deliveries {
			errs = append(errs, putValue(t.deliveries, deliveryKey(rec.ID, i+1), delivery))
		}
		for _, leg := range rec.Legs {
			if leg.State == event.Queued {
				errs = append(errs, t.enqueue(leg.Target, rec))
			}
		}
		if e.refusedSize > 0 {
			errs = append(errs, t.putRefused(rec, e.refusedSize))
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
	}
	return nil
}

// putRest stores what does not follow from the events.
func (t *txn) putRest(found *remains, report *Repaired) error {
	errs := []error{t.summaries.SetSequence(uint64(report.NextID - 1))}
	meta := found.meta
	if meta == nil {
		meta = found.oldMeta
	}
	for key, value := range meta {
		if strings.HasPrefix(key, bookmarkPrefix) && len(value) > 0 {
			errs = append(errs, t.meta.Put([]byte(key), value))
		}
	}
	wasPaused := number(meta[string(keyPaused)]) == 1
	report.Paused = !wasPaused && (report.Paused || report.OldSettings && report.Queued > 0)
	if wasPaused || report.Paused {
		errs = append(errs, t.meta.Put(keyPaused, bytesOf(1)))
	}
	// Followers know these entries by their numbers.
	for _, p := range found.admissions.parts {
		admissions, err := t.tx.CreateBucketIfNotExists(bucketAdmissions)
		if id := found.file.Read(p.value, nil); err == nil && len(id) == idSize && uint64(p.id) <= found.bucket(bucketAdmissions).Sequence {
			err = errors.Join(admissions.SetSequence(uint64(p.id)), appendOnly(admissions).Put(idKey(p.id), id))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
