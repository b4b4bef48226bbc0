package storage

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/budget"
	"hookloupe/verify"
)

// mixedBody is small, large or large once inflated, in runs of two.
func mixedBody(t *testing.T, id int) string {
	kind := id / 2 % 3
	body := fmt.Sprintf(`{"pad":"%s","odd":%t,"order_id":"o%d"}`, strings.Repeat("x", min(kind, 1)*budget.Small), id%2 == 1, id%2)
	if kind < 2 {
		return body
	}
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	_, err := w.Write([]byte(body))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return compressed.String()
}

func TestLargeEventsAreFoundAmongSmallOnes(t *testing.T) {
	f := newFixture(t, Options{})
	seed(t, f.Store, 8, func(id int) *Arrival { return arrival(0, mixedBody(t, id)) }) // without subjects
	odd := []event.ID{1, 3, 5, 7}
	assert.Equal(t, odd, f.ids(Query{Filter: "body.odd:true"}))
	assert.Equal(t, odd, f.ids(Query{Filter: "-false", Whole: true}))
	assert.Equal(t, []event.ID{7, 5, 3}, f.ids(Query{Filter: "true", Backward: true, Limit: 3}))
	assert.Equal(t, []event.ID{3, 5}, f.ids(Query{Filter: "true", IDs: []event.ID{2, 3, 4, 5, 99}}))
	assert.Equal(t, []event.ID{1, 3, 7}, f.ids(Query{Mentions: []string{"o1"}}), "a gzip body has no subject")
	for id := range 8 {
		page, err := f.Page(Query{From: event.ID(id + 1), To: event.ID(id + 1), Whole: true})
		require.NoError(t, err)
		require.Len(t, page.Events, 1, "one event takes one page")
		assert.True(t, mixedBody(t, id+1) == string(page.Events[0].Body))
	}
	r := &follower{FeedQuery: FeedQuery{Filter: "body.odd:true"}}
	r.catchUp(f)
	assert.Equal(t, odd, r.got)
}

func TestAFollowerGetsLargeEventsThatWereAcceptedLater(t *testing.T) {
	f, r := newFixture(t, Options{}), &follower{FeedQuery: FeedQuery{Filter: "pad"}}
	var refused []*Arrival
	for id := 1; id <= 4; id++ {
		a := arrival(0, mixedBody(t, id))
		a.Event.State = event.Refused
		a.Event.ID = f.add(a).ID
		refused = append(refused, a)
	}
	r.catchUp(f)
	for _, a := range slices.Backward(refused) {
		a.Event.Verdict = verify.Valid
		_, err := f.Admit(a)
		require.NoError(t, err)
	}
	r.catchUp(f)
	assert.Equal(t, []event.ID{4, 3, 2, 1}, r.got)
}

func TestAReaderWaitsForMemoryWithoutASnapshot(t *testing.T) {
	f := newFixture(t, Options{})
	small, large := f.add(arrival(0, mixedBody(t, 1))).ID, f.add(arrival(0, mixedBody(t, 2))).ID
	synctest.Test(t, func(t *testing.T) {
		search := func(ctx context.Context, text string) error {
			_, err := f.PageContext(ctx, Query{From: large, Filter: text, Whole: true})
			return err
		}
		release, err := largeReads.Take(t.Context(), budget.Total-2*budget.Small) // room for one body
		require.NoError(t, err)
		defer release()
		empty, done := HoldPage(t.Context())
		defer done()
		require.NoError(t, search(empty, "absent"), "a page without the body keeps no share")
		held, sent := HoldPage(t.Context())
		require.NoError(t, search(held, "pad"))

		results := make(chan error, 2)
		leaving, leave := context.WithCancel(t.Context())
		go func() { results <- search(leaving, "pad") }()
		go func() { results <- search(t.Context(), "pad") }()
		synctest.Wait()
		assert.Empty(t, results)
		require.True(t, f.swap.TryLock(), "a snapshot is open")
		f.swap.Unlock()
		assert.Equal(t, []event.ID{small}, f.ids(Query{To: small, Filter: "pad"}), "a small event needs no share")
		leave()
		assert.ErrorIs(t, <-results, context.Canceled)
		sent()
		assert.NoError(t, <-results)
	})
}
