package storage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/verify"
)

func TestSkimMovesACursorOnlyAsAPageWithoutNewsWould(t *testing.T) {
	t.Parallel()
	random, f := rand.New(rand.NewPCG(1, 0)), newFixture(t, Options{})
	var followers []*follower
	for _, text := range []string{"", "provider:nobody", "subject:nobody", "id:20..30 OR id:>70", "size:3"} {
		r := &follower{FeedQuery: FeedQuery{Filter: text}}
		r.catchUp(f)
		followers = append(followers, r)
	}
	var refused []*Arrival
	for range 120 {
		a := arrival(byte(random.IntN(200)), fmt.Sprint(random.IntN(130)))
		switch step := random.IntN(10); {
		case step == 0 && len(refused) > 0:
			a, refused = refused[0], refused[1:]
			a.Event.Verdict = verify.Valid
			_, err := f.Admit(a)
			require.NoError(t, err)
		case step == 1:
			a.Event.State = event.Refused
			a.Event.ID, refused = f.add(a).ID, append(refused, a)
		case step == 2:
			_, err := f.Delete([]event.ID{f.add(a).ID})
			require.NoError(t, err)
		default:
			f.add(a)
		}
		random.Shuffle(len(followers), func(i, j int) { followers[i], followers[j] = followers[j], followers[i] })
		var waiters []*feedWaiter
		for _, r := range followers[:3] { // the others fall behind
			parsed, err := filter.Parse(r.Filter, noon)
			require.NoError(t, err)
			waiters = append(waiters, &feedWaiter{filter: parsed, cursor: r.Cursor})
		}
		require.NoError(t, f.view(func(tx *txn) error { return tx.skim(waiters) }))
		for i, w := range waiters {
			r := followers[i]
			page, err := f.Feed(f.t.Context(), r.FeedQuery)
			require.NoError(t, err)
			require.Equal(t, page.HasNews() || page.Cursor.Admissions != r.Cursor.Admissions, w.news, r.Filter)
			if w.news {
				require.Equal(t, r.Cursor, w.cursor, r.Filter)
			} else {
				require.Equal(t, page.Cursor, w.cursor, r.Filter)
			}
			r.Cursor = page.Cursor
		}
	}
}

func TestFollowersThatWaitTogetherEachGetTheirOwnShare(t *testing.T) {
	t.Parallel()
	const count = 200
	f := newFixture(t, Options{})
	var readers sync.WaitGroup
	for text, want := range map[string]int{"": count, "id:>150": 50, "id:7 OR id:200": 2, "-subject:nobody": count, "-body.absent:1": count} {
		readers.Go(func() {
			r := &follower{FeedQuery: FeedQuery{Filter: text}}
			for r.catchUp(f); r.Cursor.After < count; r.catchUp(f) {
				var err error
				r.Cursor, err = f.AwaitFeed(t.Context(), r.FeedQuery)
				assert.NoError(t, err)
			}
			assert.Len(t, r.got, want, text)
			assert.IsIncreasing(t, r.got, text)
		})
	}
	for range 10 {
		seed(t, f.Store, count/10, numbered)
	}
	readers.Wait()
}

func TestAnIdleFollowersCursorAdvancesWhileItWaits(t *testing.T) {
	t.Parallel()
	f, r := newFixture(t, Options{}), &follower{FeedQuery: FeedQuery{Filter: "provider:nobody"}}
	r.catchUp(f)
	await := func(holds func(*feedWaiters) bool) {
		require.Eventually(t, func() bool {
			f.waiters.Lock()
			defer f.waiters.Unlock()
			return holds(&f.waiters)
		}, time.Minute, time.Millisecond)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	moved := make(chan FeedCursor, 1)
	go func() {
		cursor, err := f.AwaitFeed(ctx, r.FeedQuery)
		assert.NoError(t, err)
		moved <- cursor
	}()
	seed(t, f.Store, 5, numbered)
	await(func(w *feedWaiters) bool { return len(w.all) == 1 && w.all[0].cursor.After == 5 })
	cancel()
	assert.EqualValues(t, 5, (<-moved).After)
	await(func(w *feedWaiters) bool { return w.changed == nil })
}
