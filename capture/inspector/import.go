package inspector

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"iter"
	"net/http"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// ImportCount is how far an import has come.
type ImportCount struct{ Added, Known int }

// A batch is committed at either of these.
const (
	importEvents = 1000
	importBytes  = 4 << 20
)

// Importer adds events to a database, each once.
//
// An event is its method, URL, headers, body and, if the file gives one, time.
// Credentials do not count, so that an export finds its originals. Two equal
// events in one file are two events: each is matched with a stored one of its
// own, and so running an interrupted import again completes it.
type Importer struct {
	ImportCount
	service  Service
	seed     maphash.Seed
	detector *verify.Verifier

	// wanted holds the outlines of the events to come.
	wanted map[uint64]bool
	// stored lists the stored events that could be among those, by their fingerprint.
	stored map[uint64][]twin
}

type twin struct {
	id    event.ID
	at    int64
	taken bool
}

// NewImporter starts an import. Call Expect with every event, and then Add for each file.
func NewImporter(service Service) *Importer {
	detector, _ := verify.New(verify.Config{}) // an empty Config is always good
	return &Importer{service: service, seed: maphash.MakeSeed(), detector: detector, wanted: map[uint64]bool{}}
}

// outline is what a summary shows of an event's identity. It spares reading the
// bodies of the stored events that cannot be among those to come.
func (im *Importer) outline(s *event.Summary, at time.Time) uint64 {
	return maphash.Comparable(im.seed, struct {
		method, url string
		size, at    int64
	}{s.Method, event.MaskURL(s.URL), s.Size, at.UnixMicro()})
}

// fingerprint stands for all of an event but its time.
func (im *Importer) fingerprint(e *event.Event) uint64 {
	headers := make(verify.Headers, 0, len(e.Headers))
	for _, h := range e.Headers {
		if !event.IsCredential(h.Name) {
			headers = append(headers, verify.Header{Name: http.CanonicalHeaderKey(h.Name), Value: h.Value})
		}
	}
	slices.SortStableFunc(headers, func(a, b verify.Header) int { return strings.Compare(a.Name, b.Name) })
	var h maphash.Hash
	h.SetSeed(im.seed)
	_, _ = h.Write(binary.AppendUvarint(nil, im.outline(&e.Summary, time.Time{})))
	for _, header := range headers {
		maphash.WriteComparable(&h, header)
	}
	_, _ = h.Write(e.Body)
	return h.Sum64()
}

// Expect announces an event.
func (im *Importer) Expect(e *event.Event) { im.wanted[im.outline(&e.Summary, e.ReceivedAt)] = true }

// look finds the stored events that could be among the expected ones.
func (im *Importer) look(ctx context.Context) error {
	var candidates []event.ID
	for e, err := range Events(ctx, im.service, storage.Query{}) {
		if err != nil {
			return err
		}
		if im.wanted[im.outline(&e.Summary, e.ReceivedAt)] || im.wanted[im.outline(&e.Summary, time.Time{})] {
			candidates = append(candidates, e.ID)
		}
	}
	im.stored = map[uint64][]twin{}
	for ids := range slices.Chunk(candidates, importEvents) {
		for e, err := range Events(ctx, im.service, storage.Query{IDs: ids, Whole: true}) {
			if err != nil {
				return err
			}
			mark := im.fingerprint(e)
			im.stored[mark] = append(im.stored[mark], twin{id: e.ID, at: e.ReceivedAt.UnixMicro()})
		}
	}
	for _, twins := range im.stored {
		slices.SortStableFunc(twins, func(a, b twin) int { return cmp.Compare(a.at, b.at) })
	}
	return nil
}

// match returns a stored twin of e that no other event of this file has, or 0.
func (im *Importer) match(e *event.Event) event.ID {
	if len(im.stored) == 0 {
		return 0
	}
	mark := im.fingerprint(e)
	twins, from := im.stored[mark], 0
	if !e.ReceivedAt.IsZero() {
		from, _ = slices.BinarySearchFunc(twins, e.ReceivedAt.UnixMicro(), func(t twin, at int64) int { return cmp.Compare(t.at, at) })
	}
	for i := from; i < len(twins) && (e.ReceivedAt.IsZero() || twins[i].at == e.ReceivedAt.UnixMicro()); i++ {
		if !twins[i].taken {
			if twins[i].taken = true; i == 0 {
				im.stored[mark] = twins[1:] // so that many equal events cost no more each
			}
			return twins[i].id
		}
	}
	return 0
}

// Add stores those of one file's events that are not there yet, in batches.
func (im *Importer) Add(ctx context.Context, events iter.Seq2[*event.Event, error]) error {
	if err := im.look(ctx); err != nil {
		return err
	}
	b := batch{ids: map[event.ID]event.ID{}}
	commit := func() error {
		if len(b.events) == 0 {
			return nil
		}
		first, err := im.service.Import(ctx, b.events)
		if err != nil {
			return err
		}
		for i := range b.events {
			b.ids[b.events[i].Event.ID] = first + event.ID(i)
		}
		im.Added += len(b.events)
		b.events, b.size = nil, 0
		return ctx.Err()
	}
	for e, err := range events {
		if err != nil {
			return err
		}
		if id := im.match(e); id != 0 {
			b.ids[e.ID] = id
			im.Known++
			continue
		}
		if b.add(im.complete(e)); len(b.events) >= importEvents || b.size >= importBytes {
			if err := commit(); err != nil {
				return err
			}
		}
	}
	return commit()
}

// complete fills in what a file from elsewhere does not say.
func (im *Importer) complete(e *event.Event) *event.Event {
	if e.ReceivedAt.IsZero() {
		e.ReceivedAt = time.Now().UTC().Truncate(time.Microsecond)
	}
	if e.Verdict == "" {
		request := e.Request()
		scheme := im.detector.Detect(&request)
		identity := scheme.Identify(&request)
		e.Verdict, e.Provider = verify.Unchecked, cmp.Or(e.Provider, scheme.Name)
		e.Type, e.EventID = cmp.Or(e.Type, capture.Label(identity.Type)), cmp.Or(e.EventID, capture.Label(identity.EventID))
	}
	return e
}

type batch struct {
	events []storage.Imported
	size   int
	// ids gives the stored id for each of the file's own.
	ids map[event.ID]event.ID
}

func (b *batch) add(e *event.Event) {
	imported := storage.Imported{Event: *e}
	if original := e.DuplicateOf; original != 0 {
		imported.Event.DuplicateOf = b.ids[original]
		imported.RepeatsNth = 1 + slices.IndexFunc(b.events, func(other storage.Imported) bool { return other.Event.ID == original })
	}
	b.events, b.size = append(b.events, imported), b.size+len(e.Body)
	for _, d := range e.Deliveries {
		b.size += len(d.Body)
	}
}
