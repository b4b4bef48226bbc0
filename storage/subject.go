package storage

import (
	"encoding/binary"
	"slices"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// storedSubject is an encoded subject, after the four bytes of the version that it was read
// under. A record keeps it encoded, since most scans do not need it.
type storedSubject string

const versionSize = 4

// deriveSubject reads e's subject from its request.
func (s *Store) deriveSubject(e *event.Event) (verify.Subject, storedSubject) {
	subject := e.ReadSubject(s.options.Schemes)
	w := make(encoder, 0, 256)
	w.fixed(uint64(s.subjectsVersion), versionSize)
	if subject.Name != "" || len(subject.Related) > 0 || !subject.OccurredAt.IsZero() {
		w.text(subject.Name, subject.Field)
		w.number(uint64(slices.Index(subject.Related, subject.Parent) + 1))
		for _, names := range [][]string{subject.Related, subject.Parts} {
			w.number(uint64(len(names)))
			w.text(names...)
		}
		w.time(subject.OccurredAt)
	}
	return subject, storedSubject(w)
}

func (stored storedSubject) version() uint32 {
	if len(stored) < versionSize {
		return 0
	}
	return binary.LittleEndian.Uint32([]byte(stored[:versionSize]))
}

func (stored storedSubject) name() string {
	d := decoder{rest: string(stored[versionSize:])}
	return d.text()
}

func (stored storedSubject) decode() (subject verify.Subject, err error) {
	d := decoder{rest: string(stored[versionSize:])}
	if d.rest == "" {
		return subject, nil
	}
	subject.Name, subject.Field = d.text(), d.text()
	parent := d.number()
	subject.Related, subject.Parts = d.texts(), d.texts()
	if parent > 0 {
		subject.Parent = pick(&d, subject.Related, parent-1)
	}
	if at := d.time(); !at.Equal(time.Time{}) {
		subject.OccurredAt = at
	}
	return subject, d.err
}

// hasCurrentSubject reports whether rec's stored subject is the one that this store would derive.
func (s *Store) hasCurrentSubject(rec *record) bool {
	return rec.subject.version() == s.subjectsVersion
}

// loadSubject sets rec.Subject. If the stored one is out of date, it reads the request. An
// event whose request is damaged has no subject, so that it can still be listed.
func (t *txn) loadSubject(rec *record) (err error) {
	if t.store.hasCurrentSubject(rec) {
		rec.Subject, err = rec.subject.decode()
		return err
	}
	buf := getScratch(0)
	defer putScratch(buf)
	e := event.Event{Summary: rec.Summary}
	if decodeRequest(&e, rec.checksum, valueOf(t.requests, idKey(rec.ID)), *buf) == nil {
		*buf = e.Body
	} else {
		e = event.Event{}
	}
	rec.Subject, rec.subject = t.store.deriveSubject(&e)
	return nil
}
