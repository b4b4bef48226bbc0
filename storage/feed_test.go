package storage

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// follower reads a feed, and adds up what it is told.
type follower struct {
	FeedQuery
	got      []event.ID
	deleted  uint64
	replaced int
}

func (r *follower) catchUp(f *fixture) {
	for more := true; more; {
		page, err := f.Feed(f.t.Context(), r.FeedQuery)
		require.NoError(f.t, err)
		for _, e := range page.Events {
			r.got = append(r.got, e.ID)
		}
		if page.Replaced {
			r.replaced++
		}
		r.Cursor, r.deleted, more = page.Cursor, r.deleted+page.Deleted, page.More
	}
}

func TestFeedGivesEachAcceptedEventOnce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		random, f := rand.New(rand.NewPCG(seed, 0)), newFixture(t, Options{})
		eager, lazy := &follower{FeedQuery: FeedQuery{Filter: "body.odd:true"}}, &follower{}
		var accepted, odd []event.ID
		var refused []*Arrival
		for n := range 80 {
			a := arrival(byte(random.IntN(60)), fmt.Sprintf(`{"odd":%t}`, n%2 == 1))
			switch step := random.IntN(6); {
			case step == 0 && len(refused) > 0:
				a, refused = refused[0], refused[1:]
				a.Event.Verdict = verify.Valid
				_, err := f.Admit(a)
				require.NoError(t, err)
			case step == 1:
				a.Event.State = event.Refused
				refused = append(refused, a)
				fallthrough
			default:
				a.Event.ID = f.add(a).ID
			}
			if f.get(a.Event.ID).State == event.Captured {
				accepted = append(accepted, a.Event.ID)
				if string(a.Event.Body) == `{"odd":true}` {
					odd = append(odd, a.Event.ID)
				}
			}
			eager.catchUp(f)
			if random.IntN(10) == 0 {
				lazy.catchUp(f)
			}
		}
		lazy.catchUp(f)
		assert.Equal(t, odd, eager.got)
		assert.ElementsMatch(t, accepted, lazy.got)
		assert.Zero(t, int(eager.deleted+lazy.deleted)+eager.replaced+lazy.replaced)
	}
}

func TestFeedCountsOnlyTheDeletionsThatAFollowerMissed(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	remove := func(ids ...event.ID) {
		_, err := f.Delete(ids)
		require.NoError(t, err)
	}
	seed(t, f.Store, 3, numbered)
	remove(2)
	r := &follower{}
	r.catchUp(f)
	const last = 3 + 2*feedPageEvents + 10
	seed(t, f.Store, last-3, numbered)
	remove(3, 4, feedPageEvents+5, last)
	f.compactNow()
	r.catchUp(f)
	r.catchUp(f)
	assert.EqualValues(t, 3, r.deleted)
	assert.Zero(t, r.replaced)
	assert.Len(t, r.got, last-4)
	assert.True(t, slices.IsSorted(r.got))
}

func TestFeedSinceLimitsOnlyTheHistory(t *testing.T) {
	t.Parallel()
	f, r := newFixture(t, Options{}), &follower{FeedQuery: FeedQuery{Since: noon}}
	for range 2 {
		for _, at := range []time.Time{noon, noon.Add(-time.Second)} {
			a := arrival(0, "")
			a.Event.ReceivedAt = at
			f.add(a)
		}
		r.catchUp(f)
	}
	assert.Equal(t, []event.ID{1, 3, 4}, r.got)
}

func TestFeedNoticesAnotherDatabaseOfAnySize(t *testing.T) {
	t.Parallel()
	old, first := newFixture(t, Options{}), follower{}
	seed(t, old.Store, 3, numbered)
	first.catchUp(old)
	for size := range 6 {
		f, r := newFixture(t, Options{}), follower{FeedQuery: first.FeedQuery}
		for range size {
			a := arrival(0, "")
			a.Event.ReceivedAt = noon.Add(time.Hour)
			f.add(a)
		}
		r.catchUp(f)
		r.catchUp(f)
		assert.Equal(t, 1, r.replaced)
		assert.Len(t, r.got, size)
	}
}
