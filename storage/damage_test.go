package storage

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// spoil flips a bit in the middle of a stored value.
func (f *fixture) spoil(bucketName, key []byte) {
	require.NoError(f.t, f.update(0, func(t *txn) error {
		b := t.tx.Bucket(bucketName)
		value := bytes.Clone(b.Get(key))
		value[len(value)/2] ^= 4
		return b.Put(key, value)
	}))
}

// skipping follows q to its end, past damaged events.
func skipping(s *Store, q Query) (events []event.Event, damaged []event.ID, err error) {
	q.SkipDamaged = true
	for page := (Page{Rest: q, More: true}); page.More && err == nil; {
		page, err = s.Page(page.Rest)
		events, damaged = append(events, page.Events...), append(damaged, page.Damaged...)
	}
	return events, damaged, err
}

func idsOf(events []event.Event) (ids []event.ID) {
	for i := range events {
		ids = append(ids, events[i].ID)
	}
	return ids
}

// damagedFixture has six events queued for "a". The summary of 2, the request of 3 and a delivery of 4 are damaged.
func damagedFixture(t *testing.T, options Options) *fixture {
	f := newFixture(t, options)
	for key := range byte(6) {
		f.add(arrival(key+1, `{"id":"cus_12345678","word":"needle"}`, "a"))
	}
	f.attempt(4, "a", event.Queued)
	f.spoil(bucketSummaries, idKey(2))
	f.spoil(bucketRequests, idKey(3))
	f.spoil(bucketDeliveries, deliveryKey(4, 1))
	t.Cleanup(func() { // the fixture then audits the counters and the queues
		_, err := f.Delete([]event.ID{2, 3, 4})
		require.NoError(t, err)
		assert.Empty(t, f.stats().Damaged)
	})
	return f
}

func TestReadsGoOnPastDamagedEventsAndNameThem(t *testing.T) {
	var told []event.ID
	f := damagedFixture(t, Options{Damaged: func(id event.ID) { told = append(told, id) }})
	for q, want := range map[*Query][2][]event.ID{
		{}:                                   {{1, 3, 4, 5, 6}, {2}},
		{Whole: true}:                        {{1, 5, 6}, {2, 3, 4}},
		{Whole: true, Backward: true}:        {{6, 5, 1}, {2, 3, 4}},
		{Filter: "needle"}:                   {{1, 4, 5, 6}, {2, 3}},
		{Filter: "needle", Limit: 1}:         {{1}, nil},
		{IDs: []event.ID{1, 2, 9}}:           {{1}, {2}},
		{Mentions: []string{"cus_12345678"}}: {{1, 3, 4, 5, 6}, {2}},
	} {
		events, damaged, err := skipping(f.Store, *q)
		require.NoError(t, err)
		assert.Equal(t, want, [2][]event.ID{idsOf(events), damaged}, "%+v", *q)
	}
	_, err := f.Page(Query{Whole: true})
	require.ErrorIs(t, err, ErrDamaged)
	require.ErrorContains(t, err, "3 events are damaged and cannot be read: 2..4; 'hookloupe repair")
	for id := event.ID(2); id <= 4; id++ {
		e, err := f.Event(id)
		require.ErrorContains(t, err, fmt.Sprintf("event %d is damaged", id))
		assert.Nil(t, e)
	}
	feed, err := f.Feed(t.Context(), FeedQuery{})
	require.NoError(t, err)
	assert.Equal(t, []event.ID{1, 4, 5, 6}, idsOf(feed.Events))
	assert.Equal(t, []event.ID{2, 3}, feed.Damaged)
	assert.ElementsMatch(t, []event.ID{2, 3, 4}, told)
	assert.Equal(t, []event.ID{2, 3, 4}, f.stats().Damaged)
}

func TestCommitsGoOnPastDamagedEvents(t *testing.T) {
	f := damagedFixture(t, Options{})
	f.recent = nil // as after a restart
	_, err := f.Event(3)
	require.ErrorIs(t, err, ErrDamaged)
	assert.Equal(t, event.Duplicate, f.add(arrival(1, "x", "a")).State)
	assert.Equal(t, event.Queued, f.add(arrival(2, "x", "a")).State, "its original cannot be read")
	assert.Equal(t, event.Queued, f.add(arrival(3, "x", "a")).State, "its original is never delivered")
	assert.Equal(t, event.Queued, f.add(arrival(4, "x", "b")).State)
	f.attempt(2, "a", event.Delivered)
	n, err := f.SetNote([]event.ID{1, 2}, "kept")
	require.NoError(t, err)
	assert.Equal(t, 1, n)

	n, err = f.Expire(noon.Add(time.Hour))
	require.NoError(t, err)
	assert.Equal(t, 1, n, "the duplicate is the only event that is neither queued nor damaged")
}

func TestExpireGoesOnPastAZeroedPage(t *testing.T) {
	f := newFixture(t, Options{})
	arrivals := slices.Repeat([]*Arrival{arrival(0, "x")}, 3*ageBlock)
	arrivals[ageBlock/2] = arrival(0, "on the zeroed page")
	_, err := f.AppendAll(arrivals)
	require.NoError(t, err)
	file := contents(t, f.path)
	s, err := Open(fileOf(t, zeroed(file, bytes.Index(file, []byte("on the zeroed page"))/pageSize)), Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	n, err := s.Expire(noon.Add(time.Hour))
	require.ErrorIs(t, err, ErrDamaged)
	assert.Equal(t, 2*ageBlock, n)
	_, err = s.Expire(noon.Add(time.Hour))
	assert.NoError(t, err, "the block is not tried again")
}

func TestADamagedRefusedRequestIsEvicted(t *testing.T) {
	f := newFixture(t, Options{})
	f.limits.count = 2
	f.add(refusal("", 1))
	f.add(refusal("", 1))
	f.spoil(bucketSummaries, idKey(1))
	f.add(refusal("", 1))
	assert.Equal(t, []event.ID{2, 3}, f.ids(Query{}))
}

func TestTheSubjectIndexListsADamagedEvent(t *testing.T) {
	f := newFixture(t, Options{})
	_, err := f.AppendAll(slices.Repeat([]*Arrival{arrival(0, `{"id":"cus_12345678"}`)}, mentionsBlock))
	require.NoError(t, err)
	f.spoil(bucketSummaries, idKey(7))
	more, err := f.IndexSubjects()
	require.NoError(t, err)
	require.True(t, more, "a block was indexed")
	events, damaged, err := skipping(f.Store, Query{Mentions: []string{"cus_12345678"}})
	require.NoError(t, err)
	assert.Len(t, events, mentionsBlock-1)
	assert.Equal(t, []event.ID{7}, damaged)
	_, err = f.Delete(damaged)
	require.NoError(t, err)
}

// history is a database that has been used in every way, and what it holds.
type history struct {
	file    []byte
	events  map[event.ID]event.Event
	deleted map[event.ID]bool
	last    event.ID
	paused  bool
}

// newHistory makes a database of about n events in many commits, of which the last is random too.
func newHistory(t *testing.T, seed uint64, n int) *history {
	random := rand.New(rand.NewPCG(seed, 1))
	f := newFixture(t, Options{})
	f.db.NoSync = true
	h := &history{events: map[event.ID]event.Event{}, deleted: map[event.ID]bool{}, paused: seed%2 == 1}
	require.NoError(t, f.SetPaused(h.paused))
	require.NoError(t, f.SetBookmark(Bookmark{"source", []byte("cursor")}))
	some := func() event.ID { return 1 + event.ID(random.IntN(int(h.last))) }
	for h.last < event.ID(n) || random.IntN(3) > 0 {
		switch action := random.IntN(10); {
		case action < 4 || h.last == 0:
			var batch []*Arrival
			for range 1 + random.IntN(12) {
				h.last++
				batch = append(batch, randomArrival(random, h.last))
			}
			_, err := f.AppendAll(batch)
			require.NoError(t, err)
		case action < 8:
			if queued := f.queue("a"); len(queued) > 0 {
				states := []event.State{event.Delivered, event.Delivered, event.Failed, event.Queued}
				f.attempt(queued[random.IntN(len(queued))], "a", states[random.IntN(len(states))])
			}
		case action == 8:
			_, err := f.SetNote([]event.ID{some()}, "a note")
			require.NoError(t, err)
		default:
			from, ids := some(), []event.ID(nil)
			for id := from; id <= min(from+event.ID(random.IntN(12)), h.last); id++ {
				ids, h.deleted[id] = append(ids, id), true
			}
			_, err := f.Delete(ids)
			require.NoError(t, err)
		}
	}
	events, _ := f.list(Query{Whole: true})
	for _, e := range events {
		h.events[e.ID] = e
	}
	require.NoError(t, f.view(func(tx *txn) error {
		h.file = contents(t, f.path)[:tx.tx.Tx().Size()]
		return nil
	}))
	return h
}

func randomArrival(random *rand.Rand, id event.ID) *Arrival {
	sizes := append(slices.Repeat([]int{10, 300, 1500}, 12), 12<<10, 40<<10)
	body := make([]byte, sizes[random.IntN(len(sizes))])
	for i := range body {
		body[i] = byte(random.Uint32())
	}
	a := arrival(0, string(body), [][]string{{"a"}, {"a"}, {"a", "b"}, nil}[random.IntN(4)]...)
	a.Dedup.Key = Key{1, byte(random.Uint32()), byte(random.IntN(8))}
	a.Event.URL = fmt.Sprintf("/hook/%d/%s", id, strings.Repeat("x", random.IntN(200)))
	a.Event.Headers = verify.Headers{{Name: "Number", Value: fmt.Sprint(id)}}
	a.Event.Reply = &verify.Reply{Status: 200}
	if random.IntN(20) == 0 {
		a.Event.State = event.Refused
	}
	return a
}

// usedPages lists the pages that are not free, by bbolt's own account.
func usedPages(t *testing.T, file []byte) (byType map[string][]int, all []int) {
	s, err := Open(fileOf(t, file), Options{})
	require.NoError(t, err)
	defer func() { require.NoError(t, s.Close()) }()
	byType = map[string][]int{}
	require.NoError(t, s.view(func(tx *txn) error {
		byType["root"] = []int{int(tx.tx.Root())}
		for id := 2; id < len(file)/pageSize; id++ {
			page, err := tx.tx.Tx().Page(id)
			if err != nil || page == nil || page.Type == "free" {
				continue
			}
			byType[page.Type], all = append(byType[page.Type], id), append(all, id)
			for range page.OverflowCount {
				id++
				byType["overflow"], all = append(byType["overflow"], id), append(all, id)
			}
		}
		return nil
	}))
	return byType, all
}

// flipBit flips a bit of a page. Most of a page is values, so it often picks the header or the elements.
func flipBit(random *rand.Rand, file []byte, page int) {
	reach := []int{16, 200, pageSize, pageSize}[random.IntN(4)]
	file[page*pageSize+random.IntN(reach)] ^= 1 << random.IntN(8)
}

// Whatever one flipped bit or zeroed page hits, a read returns no changed event, and leaves none out unnamed.
func TestNoDamageToALeafGoesUnnoticed(t *testing.T) {
	h := newHistory(t, 1, 200)
	pages, _ := usedPages(t, h.file)
	leaves := slices.DeleteFunc(slices.Concat(pages["leaf"], pages["overflow"]), func(id int) bool { return id == pages["root"][0] })
	noticed := 0
	for seed := range uint64(rounds(80)) {
		random, file := rand.New(rand.NewPCG(seed, 2)), bytes.Clone(h.file)
		if page := leaves[random.IntN(len(leaves))]; seed%5 == 0 {
			clear(file[page*pageSize:][:pageSize])
		} else {
			flipBit(random, file, page)
		}
		s, err := Open(fileOf(t, file), Options{ReadOnly: true})
		require.NoError(t, err, "seed %d", seed)
		events, damaged, err := skipping(s, Query{Whole: true, Backward: seed%2 == 0})
		require.NoError(t, err, "seed %d", seed)
		require.NoError(t, s.Close())
		seen := map[event.ID]bool{}
		for _, e := range events {
			require.False(t, seen[e.ID], "seed %d, event %d", seed, e.ID)
			require.Equal(t, h.events[e.ID], e, "seed %d", seed)
			seen[e.ID] = true
		}
		for id := range h.events {
			require.True(t, seen[id] || slices.Contains(damaged, id), "seed %d, event %d", seed, id)
		}
		require.Greater(t, len(events), len(h.events)/2, "seed %d", seed)
		noticed += min(len(damaged), 1)
	}
	assert.Greater(t, noticed, 25)
}
