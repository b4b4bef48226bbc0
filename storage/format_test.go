package storage

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

// format1File was written by the first release.
const format1File = "../ui/e2e/testdata/format1/events.db"

// snapshot is what an open file holds.
type snapshot struct {
	format uint64
	stats  Stats
	events []event.Event
}

func snapshotOf(t *testing.T, path string, options Options) snapshot {
	s, err := Open(path, options)
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	f := &fixture{s, t}
	f.audit()
	got := snapshot{stats: f.stats()}
	got.events, _ = f.list(Query{Whole: true})
	require.NoError(t, s.view(func(t *txn) error {
		got.format = number(t.meta.Get(keyFormat))
		return nil
	}))
	return got
}

func TestFormat1IsReadInPlaceAndMigratesInOneCommit(t *testing.T) {
	original := contents(t, format1File)
	path := fileOf(t, original)
	want := snapshotOf(t, path, Options{ReadOnly: true})
	require.EqualValues(t, 1, want.format)
	require.NotEmpty(t, want.stats.Queued)
	assert.True(t, bytes.Equal(original, contents(t, path)), "reading changed the file")

	want.format = 2
	want.stats.Revision++
	assert.Equal(t, want, snapshotOf(t, path, Options{Owner: "/shop"}), "any project delivers the old entries")
	assert.Equal(t, want, snapshotOf(t, path, Options{}), "a second opening commits nothing")
}

func TestOptionalFieldsSurviveAChangeOfTheRecord(t *testing.T) {
	f := newFixture(t, Options{Owner: "/shop"})
	a := arrival(0, "x", "a")
	a.Event.Deadline, a.Event.Hops = 3*time.Second, 2
	f.add(a)
	var later encoder
	later.optional(1000, "from a later release")
	later.optionalNumber(99, 7)
	require.NoError(t, f.update(0, func(t *txn) error {
		return t.summaries.Put(idKey(1), seal(append(bytes.Clone(t.summaries.Get(idKey(1))), later...), 1))
	}))

	f.moveEvents("a", "b", 1)
	f.attempt(1, "b", event.Delivered)
	f.reopen()
	e := f.get(1)
	assert.Equal(t, event.Delivered, e.State)
	assert.Equal(t, "/shop", e.Owner)
	assert.Equal(t, 3*time.Second, e.Deadline)
	assert.Equal(t, 2, e.Hops)
	require.NoError(t, f.view(func(tx *txn) error {
		assert.True(t, bytes.HasSuffix(tx.summaries.Get(idKey(1)), later))
		return nil
	}))
}

func TestACutOptionalFieldIsDamage(t *testing.T) {
	value := (&record{Summary: event.Summary{State: event.Queued, Owner: "/shop"}}).encode()[sealSize:]
	assert.ErrorIs(t, new(record).decode(1, value[:len(value)-1]), errCorrupt)
}
