package storage

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// seed stores captured events with the ids 1 to n, in few commits.
func seed(t testing.TB, s *Store, n int, build func(id int) *Arrival) {
	for start := 1; start <= n; start += 5000 {
		require.NoError(t, s.update(0, func(t *txn) error {
			for id := start; id <= min(n, start+4999); id++ {
				e := &build(id).Event
				rec := record{Summary: e.Summary, checksum: crc32.Checksum(e.Body, castagnoli)}
				rec.State = event.Captured
				if err := errors.Join(t.insert(&rec, encodeRequest(e)), t.save(&rec, "")); err != nil {
					return err
				}
			}
			return nil
		}))
	}
}

func numbered(id int) *Arrival { return arrival(0, fmt.Sprintf(`{"n":%d,"rest":"r%d"}`, id, id%3)) }

func TestFilteredPages(t *testing.T) {
	const n = 2*pageEvents + 10
	f := newFixture(t, Options{})
	seed(t, f.Store, n, numbered)
	for text, keep := range map[string]func(event.ID) bool{
		"-R1":             func(id event.ID) bool { return id%3 != 1 },
		"body.n:>3000 r2": func(id event.ID) bool { return id > 3000 && id%3 == 2 },
		"id:5..3000":      func(id event.ID) bool { return id >= 5 && id <= 3000 },
		"id:7,9,11 r1":    func(id event.ID) bool { return id == 7 },
		"absent":          func(event.ID) bool { return false },
	} {
		var want []event.ID
		for id := event.ID(1); id <= n; id++ {
			if keep(id) {
				want = append(want, id)
			}
		}
		assert.Equal(t, want, f.ids(Query{Filter: text}), text)
		slices.Reverse(want)
		assert.Equal(t, want, f.ids(Query{Filter: text, Backward: true}), text)
		assert.Equal(t, want[:min(len(want), 2100)], f.ids(Query{Filter: text, Backward: true, Limit: 2100}), text)
	}
	events, _ := f.list(Query{Filter: "r1", Limit: 2, Whole: true})
	assert.Equal(t, [][]byte{numbered(1).Event.Body, numbered(4).Event.Body}, [][]byte{events[0].Body, events[1].Body})
	events, _ = f.list(Query{Filter: "r1", Limit: 1})
	assert.Empty(t, events[0].Body)
	assert.Len(t, f.ids(Query{Filter: "since:1h", Now: noon.Add(time.Minute)}), n)
	assert.Empty(t, f.ids(Query{Filter: "since:1h", Now: noon.Add(2 * time.Hour)}))
	_, err := f.Page(Query{Filter: "stat:x"})
	assert.ErrorAs(t, err, new(*filter.SyntaxError))
}

func TestASearchPastItsDeadlineStopsButAdvances(t *testing.T) {
	const n = 3 * deadlineCheckInterval
	f := newFixture(t, Options{})
	seed(t, f.Store, n, numbered)
	for _, text := range []string{"id:100", "body.n:100"} {
		parsed, err := filter.Parse(text, noon)
		require.NoError(t, err)
		var found []event.ID
		for from := event.ID(1); from != 0; {
			start := from
			require.NoError(t, f.view(func(t *txn) error {
				s := search{txn: t, cursor: t.cursor(Query{From: from}), filter: parsed, large: new(largeEvent)}
				rec, err := s.next()
				for ; rec != nil; rec, err = s.next() {
					found = append(found, rec.ID)
				}
				from = s.position()
				return err
			}))
			require.True(t, from > start && from <= start+deadlineCheckInterval || from == 0 && start > n-deadlineCheckInterval)
		}
		assert.Equal(t, []event.ID{100}, found, text)
	}
}

func TestQueryByIDs(t *testing.T) {
	f := newFixture(t, Options{})
	seed(t, f.Store, 2*pageEvents+10, numbered)
	var odd []event.ID
	for id := event.ID(1); id < 2*pageEvents+10; id += 2 {
		odd = append(odd, id)
	}
	asked := slices.Concat([]event.ID{0, 1}, odd, []event.ID{99999})
	assert.Equal(t, odd, f.ids(Query{IDs: asked, From: 50, To: 60}))
	assert.Equal(t, []event.ID{3, 9}, f.ids(Query{IDs: asked, Filter: "r0", Limit: 2}))
	slices.Reverse(odd)
	assert.Equal(t, odd, f.ids(Query{IDs: asked, Backward: true}))
	assert.Empty(t, f.ids(Query{IDs: []event.ID{}}))
}
