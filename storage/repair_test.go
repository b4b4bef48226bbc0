package storage

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"

	"hookloupe/storage/event"
)

// rounds is n, times DAMAGE_ROUNDS for a longer run.
func rounds(n int) int {
	factor, _ := strconv.Atoi(os.Getenv("DAMAGE_ROUNDS"))
	return n * max(factor, 1)
}

// repairOf repairs a file, and opens the result, whose counters and queues it audits.
func repairOf(t *testing.T, file []byte) (*Repaired, *fixture) {
	t.Helper()
	from, to := fileOf(t, file), tempPath(t)
	report, err := Repair(t.Context(), from, to, RepairOptions{})
	require.NoError(t, err)
	require.True(t, bytes.Equal(file, contents(t, from)), "the original changed")
	s, err := Open(to, Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	f := &fixture{s, t}
	f.audit()
	return report, f
}

func zeroed(file []byte, pages ...int) []byte {
	file = bytes.Clone(file)
	for _, page := range pages {
		clear(file[page*pageSize:][:pageSize])
	}
	return file
}

// checkRepair repairs a damaged copy of h, and checks that the report names every difference.
func (h *history) checkRepair(t *testing.T, file []byte) *Repaired {
	t.Helper()
	r, f := repairOf(t, file)
	events, _ := f.list(Query{Whole: true})
	require.Len(t, events, r.Events)
	paused := f.stats().Paused
	for _, got := range events {
		id := got.ID
		want, exists := h.events[id]
		doubted := r.PossiblyDeleted.has(id)
		require.True(t, exists || doubted, "deleted event %d is back, unannounced: %+v", id, r)
		require.Equal(t, fmt.Sprint(id), got.Headers.Get("Number"))
		if got.Waiting() && !want.Waiting() {
			require.True(t, paused, "event %d would be delivered: %+v", id, r)
		}
		switch {
		case !exists:
		case r.Partial.has(id):
			require.Equal(t, want.Body, got.Body)
			require.Equal(t, partialNote, got.Note)
		case doubted || r.Outdated.has(id):
			require.Equal(t, want.Request(), got.Request())
			if !paused {
				require.Equal(t, want.Waiting(), got.Waiting(), "event %d", id)
			}
		case r.LostDeliveries.has(id):
			require.Less(t, len(got.Deliveries), len(want.Deliveries))
			got.Deliveries, got.Attempts = want.Deliveries, want.Attempts
			fallthrough
		default:
			require.Equal(t, want, got, "%+v", r)
		}
	}
	copied := RangesOf(idsOf(events))
	named := union(copied, r.Lost, r.PossiblyLost)
	for id := range h.events {
		// Nothing says how many events came after the newest that left a trace.
		newest := r.LastCommitUnknown && (len(named) == 0 || id > named[len(named)-1].To)
		require.True(t, named.has(id) || newest, "event %d is gone, unannounced: %+v", id, r)
	}
	if r.Whole() {
		require.Len(t, events, len(h.events))
	}
	if !r.OldSettings {
		require.Equal(t, h.paused || r.Paused, paused)
		bookmark, err := f.Bookmark("source")
		require.NoError(t, err)
		require.Equal(t, "cursor", string(bookmark.Value))
	}
	require.Greater(t, r.NextID, h.last)
	require.Equal(t, r.NextID, f.add(arrival(0, "new")).ID)
	return r
}

// checkAllBack is checkRepair where the damage must cost no event, and bring none back.
func (h *history) checkAllBack(t *testing.T, file []byte) *Repaired {
	t.Helper()
	r := h.checkRepair(t, file)
	assert.Equal(t, len(h.events), r.Events, "%+v", r)
	assert.Empty(t, union(r.Lost, r.PossiblyLost, r.Partial, r.Outdated, r.PossiblyDeleted))
	return r
}

func TestRepairLosesNothingWithAMetaRootBranchOrFreeListPage(t *testing.T) {
	for seed := range uint64(rounds(2)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := newHistory(t, seed, 250)
			pages, _ := usedPages(t, h.file)
			assert.True(t, h.checkAllBack(t, h.file).Whole())
			assert.True(t, h.checkAllBack(t, zeroed(h.file, pages["freelist"]...)).Whole())
			assert.True(t, h.checkAllBack(t, zeroed(h.file, pages["branch"]...)).Whole())
			for _, lost := range [][]int{{0}, {1}, {0, 1}} {
				r := h.checkAllBack(t, zeroed(h.file, lost...))
				assert.True(t, r.LastCommitUnknown, lost)
				assert.Empty(t, r.LostDeliveries, lost)
			}
			// A few deliveries are stored inline in the root, and its older copy lacks only the last.
			assert.LessOrEqual(t, h.checkAllBack(t, zeroed(h.file, pages["root"]...)).LostDeliveries.Count(), 1)
			r := h.checkRepair(t, zeroed(h.file, slices.Concat(pages["root"], pages["freelist"])...))
			assert.GreaterOrEqual(t, r.Events, len(h.events))
		})
	}
}

func TestRepairNamesAllThatRandomDamageChanged(t *testing.T) {
	for seed := range uint64(rounds(4)) {
		h := newHistory(t, seed, []int{300, 5, 150, 40}[seed%4])
		_, used := usedPages(t, h.file)
		for round := range uint64(12) {
			t.Run(fmt.Sprint(seed, "-", round), func(t *testing.T) {
				random, file := rand.New(rand.NewPCG(seed, round)), bytes.Clone(h.file)
				page := func() int { return used[random.IntN(len(used))] }
				switch round % 4 {
				case 0:
					flipBit(random, file, page())
				case 1:
					file = zeroed(file, page())
				case 2:
					for range 1 + len(used)/8 {
						file = zeroed(file, page())
					}
				default:
					file = file[:len(file)-random.IntN(len(file)/3)]
				}
				h.checkRepair(t, file)
			})
		}
	}
}

// filled is the file of a store with n queued events, each committed alone.
func filled(t *testing.T, n, size int, then func(*fixture)) []byte {
	f := newFixture(t, Options{})
	f.db.NoSync = true
	for i := range n {
		f.add(arrival(byte(i+1), fmt.Sprint(i, string(noise(size))), "a"))
	}
	then(f)
	return contents(t, f.path)
}

func TestRepairOfACutFileKeepsTheQueueButPausesIt(t *testing.T) {
	file := filled(t, 200, 1000, func(*fixture) {})
	_, used := usedPages(t, file)
	r, f := repairOf(t, file[:used[len(used)/2]*pageSize+100])
	assert.Greater(t, r.Events, 50)
	assert.Equal(t, r.Events, r.PossiblyDeleted.Count())
	assert.Len(t, f.queue("a"), r.Events-r.Partial.Count())
	assert.Less(t, r.Partial.Count(), r.Events/2)
	assert.True(t, r.Paused && f.stats().Paused && r.LastCommitUnknown)
	assert.Greater(t, r.NextID, event.ID(200))
}

func TestRepairKeepsTheRequestsOfEventsWithoutSummaries(t *testing.T) {
	// A compaction usually writes the summaries last, but a commit's buckets are in a random order.
	var file []byte
	summaries := 0
	for tries := 0; summaries < 100*1000 && tries < 20; tries++ {
		file = filled(t, 100, 1000, func(f *fixture) { f.compactNow() })
		summaries = bytes.Index(file, []byte("/hook")) / pageSize * pageSize
	}
	r, f := repairOf(t, file[:summaries])
	require.Greater(t, r.Events, 90)
	assert.Equal(t, r.Events, r.Partial.Count())
	assert.Equal(t, fmt.Sprint(6, string(noise(1000))), string(f.get(7).Body))
	assert.Empty(t, f.queue("a"))
}

func TestRepairFindsLargeRequestsWhoseKeysAreLost(t *testing.T) {
	var leaf int
	file := filled(t, 3, largeValue, func(f *fixture) {
		_, _, err := f.Compact() // no old copy of the page stays
		require.NoError(t, err)
		require.NoError(t, f.view(func(t *txn) error {
			leaf = int(t.requests.Root())
			return nil
		}))
	})
	r, f := repairOf(t, zeroed(file, leaf))
	assert.True(t, r.Whole(), "%+v", r)
	assert.Equal(t, []event.ID{1, 2, 3}, f.queue("a"))
}

func TestRepairKeepsDedupKeysSeriesAndRefusedRequests(t *testing.T) {
	r, f := repairOf(t, filled(t, 3, 10, func(f *fixture) {
		f.add(arrival(2, "again", "a"))
		f.add(refusal("", 1))
		f.add(refusal("", 1))
		admitted, err := f.Admit(&Arrival{Event: *f.get(5)})
		require.NoError(t, err)
		require.True(t, admitted)
	}))
	require.True(t, r.Whole())
	third := f.add(arrival(2, "again", "a"))
	assert.EqualValues(t, 2, third.DuplicateOf)
	assert.Equal(t, 3, third.SenderAttempt.Number)
	feed, err := f.Feed(t.Context(), FeedQuery{Cursor: FeedCursor{Started: true, After: 7}})
	require.NoError(t, err)
	assert.Equal(t, []event.ID{5}, idsOf(feed.Events))
	f.limits.count = 1
	f.add(refusal("", 1))
	assert.Equal(t, []event.ID{8}, f.ids(Query{Filter: "state:refused"}))
}

func TestRepairReadsFormat1AndAFileWithoutAFreeList(t *testing.T) {
	original := contents(t, format1File)
	want := snapshotOf(t, fileOf(t, original), Options{ReadOnly: true})
	path := fileOf(t, original)
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoFreelistSync: true})
	require.NoError(t, err)
	require.NoError(t, db.Update(func(*bolt.Tx) error { return nil }))
	require.NoError(t, db.Close())
	for name, file := range map[string][]byte{"whole": original, "no meta page": zeroed(original, 0, 1), "no free list": contents(t, path)} {
		r, f := repairOf(t, file)
		events, _ := f.list(Query{Whole: true})
		assert.Equal(t, want.events, events, name)
		assert.Equal(t, want.stats.Queued, f.stats().Queued, name)
		assert.Equal(t, name != "no meta page", r.Whole(), name)
	}
}

func TestRepairWritesAPrivateFileWholeOrNotAtAll(t *testing.T) {
	f := newFixture(t, Options{})
	f.add(arrival(0, "x"))
	from, to := fileOf(t, contents(t, f.path)), tempPath(t)
	for _, c := range []struct{ from, to, want string }{
		{from, from, "exists already"},
		{from, filepath.Join(to, "new.db"), "make that folder"},
		{from + ".missing", to, "nothing to repair"},
		{fileOf(t, noise(1<<17)), to, "holds nothing of a hookloupe database"},
		{fileOf(t, nil), to, "holds nothing of a hookloupe database"},
		{fileOf(t, boltFile(t, []byte("theirs"), 1)), to, "holds nothing of a hookloupe database"},
		{f.path, to, "stop the listener"},
	} {
		_, err := Repair(t.Context(), c.from, c.to, RepairOptions{})
		require.ErrorContains(t, err, c.want)
	}
	f.spoil(bucketSummaries, idKey(1))
	partial := fileOf(t, contents(t, f.path))
	_, err := f.Delete([]event.ID{1})
	require.NoError(t, err)
	// Compacted, the file has no older summary, so Identify runs in the middle of the repair.
	s, err := Open(partial, Options{})
	require.NoError(t, err)
	_, _, err = s.Compact()
	require.NoError(t, err)
	require.NoError(t, s.Close())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = Repair(ctx, partial, to, RepairOptions{Identify: func(*event.Event) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	left, err := os.ReadDir(filepath.Dir(to))
	require.NoError(t, err)
	assert.Empty(t, left)

	_, err = Repair(t.Context(), from, to, RepairOptions{})
	require.NoError(t, err)
	if info, err := os.Stat(to); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
}
