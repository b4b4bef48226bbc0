package storage

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestQueryBounds(t *testing.T) {
	f := newFixture(t, Options{})
	assert.Empty(t, f.ids(Query{Backward: true}))
	f.limits.count = 1
	for _, a := range []*Arrival{arrival(0, "x"), arrival(0, "x"), refusal("", 1), arrival(0, "x"), refusal("", 1)} {
		f.add(a)
	}
	for q, want := range map[*Query][]event.ID{
		{}:                                   {1, 2, 4, 5},
		{Backward: true}:                     {5, 4, 2, 1},
		{From: 2, To: 4}:                     {2, 4},
		{From: 2, To: 4, Backward: true}:     {4, 2},
		{From: 3, Limit: 1}:                  {4},
		{To: 3, Limit: 1, Backward: true}:    {2},
		{To: math.MaxUint64, Backward: true}: {5, 4, 2, 1},
		{From: 6}:                            nil,
		{From: 4, To: 2, Backward: true}:     nil,
	} {
		assert.Equal(t, want, f.ids(*q), "%+v", *q)
	}
	assert.EqualValues(t, 1, f.stats().First)
	assert.EqualValues(t, 5, f.stats().Last)
	gone, err := f.Event(3)
	require.NoError(t, err)
	assert.Nil(t, gone)
}

func TestRestContinuesAFullPage(t *testing.T) {
	f := newFixture(t, Options{})
	for range 5 {
		f.add(arrival(0, string(make([]byte, pageBytes/2))))
	}
	_, pages := f.list(Query{Whole: true})
	assert.GreaterOrEqual(t, pages, 3)
	assert.Equal(t, []event.ID{1, 2, 3, 4, 5}, f.ids(Query{Whole: true}))
	assert.Equal(t, []event.ID{1, 2, 3}, f.ids(Query{Whole: true, Limit: 3}))
	assert.Equal(t, []event.ID{5, 4, 3}, f.ids(Query{Whole: true, Limit: 3, Backward: true}))
	assert.Equal(t, []event.ID{4, 3, 2}, f.ids(Query{Whole: true, From: 2, To: 4, Backward: true}))
	summaries, _ := f.list(Query{})
	assert.Empty(t, summaries[0].Body)
}
