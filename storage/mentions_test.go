package storage

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// importOrders stores n events. Event i is about the order o(i mod 500), refers to the cart
// c(i mod 7), and arrives i seconds after noon.
func (f *fixture) importOrders(n int) {
	first := int(f.stats().Last) + 1
	events := make([]Imported, n)
	for i := range events {
		id, e := first+i, &events[i].Event
		*e = arrival(0, fmt.Sprintf(`{"order_id":"o%d","cart_id":"c%d","code":"k%d"}`, id%500, id%7, id%3)).Event
		e.Headers = verify.Headers{{Name: "X-Acme", Value: "1"}}
		e.State, e.ReceivedAt = event.Captured, noon.Add(time.Duration(id)*time.Second)
	}
	_, err := f.Import(events)
	require.NoError(f.t, err)
}

func (f *fixture) indexSubjects() {
	for more := true; more; {
		var err error
		more, err = f.IndexSubjects()
		require.NoError(f.t, err)
	}
}

func (f *fixture) indexedBlocks() (blocks []uint64) {
	require.NoError(f.t, f.view(func(t *txn) error {
		if t.indexedUpTo() == 0 {
			return nil
		}
		return t.tx.Bucket(bucketMentions).ForEach(func(key, _ []byte) error {
			blocks = append(blocks, number(key))
			return nil
		})
	}))
	return blocks
}

// requireMentionsMatchAScan compares queries for the names with a reading of every event.
func (f *fixture) requireMentionsMatchAScan(names ...string) {
	f.t.Helper()
	all, _ := f.list(Query{})
	found := 0
	for _, q := range []Query{{}, {Backward: true}, {From: mentionsBlock, To: 2*mentionsBlock + 1, Backward: true}, {From: 2*mentionsBlock + 1}} {
		var want []event.ID
		for _, e := range all {
			mentions := func(name string) bool { return e.Subject.Name == name || slices.Contains(e.Subject.Related, name) }
			if slices.ContainsFunc(names, mentions) && e.ID >= q.From && (q.To == 0 || e.ID <= q.To) {
				want = append(want, e.ID)
			}
		}
		if q.Backward {
			slices.Reverse(want)
		}
		q.Mentions = names
		require.Equal(f.t, want, f.ids(q), "%+v", q)
		found += len(want)
	}
	require.NotZero(f.t, found)
}

func TestMentionsStayRightThroughDeletingPruningAndCompacting(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	check := func(blocks ...uint64) {
		t.Helper()
		require.Equal(t, blocks, f.indexedBlocks())
		f.requireMentionsMatchAScan("o48", "c1", "nothing")
	}
	f.importOrders(3*mentionsBlock + 100)
	check()
	f.indexSubjects()
	check(0, 1, 2)

	doomed := append(f.ids(Query{From: mentionsBlock + 1, To: 2 * mentionsBlock}), 48, 2*mentionsBlock+452)
	_, err := f.Delete(doomed)
	require.NoError(t, err)
	check(0, 2)

	_, err = f.Expire(noon.Add((2*mentionsBlock + 10) * time.Second))
	require.NoError(t, err)
	check(2)

	_, _, err = f.Compact()
	require.NoError(t, err)
	f.reopen()
	check(2)

	_, err = f.Delete(f.ids(Query{}))
	require.NoError(t, err)
	assert.Empty(t, f.ids(Query{Mentions: []string{"c1"}}))
	f.importOrders(mentionsBlock)
	f.indexSubjects()
	check(3)
}

func TestANewSchemeGivesStoredEventsNewSubjects(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.importOrders(mentionsBlock + 10)
	f.indexSubjects()
	var err error
	f.options.Schemes, err = verify.New(verify.Config{Schemes: []verify.Scheme{{
		Name: "acme", Signatures: []verify.Signature{{Header: "X-Acme"}}, SubjectFields: []string{"body.code"},
	}}})
	require.NoError(t, err)
	f.reopen()
	for _, blocks := range [][]uint64{nil, {0}} {
		require.Equal(t, blocks, f.indexedBlocks())
		assert.Equal(t, "k1", f.get(1).Subject.Name)
		f.requireMentionsMatchAScan("k1")
		assert.Empty(t, f.ids(Query{Mentions: []string{"o1"}}))
		assert.Equal(t, []event.ID{2, 5}, f.ids(Query{To: 6, Filter: "subject:K2"}))
		f.indexSubjects()
	}
}

func TestMentionsLeaveOutRefusedEventsUnlessAsked(t *testing.T) {
	f := newFixture(t, Options{})
	forged := arrival(0, `{"order_id":"o1"}`)
	forged.Event.State = event.Refused
	f.add(forged)
	f.add(arrival(0, `{"order_id":"o1"}`))
	assert.Equal(t, []event.ID{2}, f.ids(Query{Mentions: []string{"o1"}}))
	assert.Equal(t, []event.ID{1}, f.ids(Query{Mentions: []string{"o1"}, Filter: "state:refused"}))
}

func TestRecordsOfFormat1GetSubjects(t *testing.T) {
	f := newFixture(t, Options{})
	f.importOrders(10)
	_, err := f.updateEach(f.ids(Query{}), func(t *txn, rec *record) (bool, error) {
		rec.subject = "" // format 1 has no such field
		return true, t.save(rec, rec.State)
	})
	require.NoError(t, err)
	for _, isStored := range []bool{false, true} {
		require.NoError(t, f.view(func(tx *txn) error {
			rec, err := tx.record(3)
			assert.Equal(t, isStored, f.hasCurrentSubject(rec))
			return err
		}))
		assert.Equal(t, "o3", f.get(3).Subject.Name)
		assert.Equal(t, []event.ID{3}, f.ids(Query{Filter: "subject:o3"}))
		assert.Equal(t, []event.ID{3, 10}, f.ids(Query{Mentions: []string{"c3"}}))
		f.indexSubjects()
	}
}
