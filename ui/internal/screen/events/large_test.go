package events

import (
	"context"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

func openLargeBody(t *testing.T) rig {
	item := `"` + strings.Repeat("x", 40) + `",`
	db := fill(t, 1, func(int) string {
		return "[" + strings.Repeat(item, 25_000) + `"needle",` + strings.Repeat(item, 100) + `"last"]`
	})
	r := newRig(t, &inspector.File{Path: db}, 80, 24)
	r.keys("enter")
	return r
}

func (r rig) cursorText() string {
	return r.detail.pager.Doc.Rows(r.detail.pager.Cursor, 1)[0].String()
}

func TestALargeBodyIsReadBesideTheScreen(t *testing.T) {
	r := openLargeBody(t)
	_, cmd := r.Update(keyPress("G"))
	assert.Zero(t, r.detail.pager.Cursor, "Update does not read the body")
	r.do(cmd())
	assert.Equal(t, "]", r.cursorText())

	r.keys("/", "n", "e", "enter")
	assert.Contains(t, r.cursorText(), "needle")
	_, cmd = r.Update(tea.WindowSizeMsg{Width: 44, Height: 24})
	assert.Zero(t, r.detail.pager.Cursor)
	r.do(cmd())
	assert.Contains(t, r.cursorText(), "needle")
	assert.Greater(t, r.detail.pager.Cursor, 50_000, "each line now takes two rows")

	r.keys("/", "z")
	assert.EqualError(t, r.prompt.input.Err, "not found here")
}

func TestOnlyTheLastFindInALargeBodyCounts(t *testing.T) {
	r := openLargeBody(t)
	r.keys("/")
	_, first := r.Update(keyPress("l")) // it is in "needle"
	r.keys("a")
	r.do(first())
	assert.Contains(t, r.cursorText(), "last")
	assert.Empty(t, r.jobs)
}

// endlessSearch is a Service in which a search for "s" ends only with its context.
type endlessSearch struct{ inspector.Service }

func (s endlessSearch) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	if q.Filter != "s" {
		return s.Service.Page(ctx, q)
	}
	<-ctx.Done()
	return storage.Page{}, ctx.Err()
}

func TestASlowSearchEndsWithItsFilter(t *testing.T) {
	for name, keys := range map[string][]string{"a new filter": {"x"}, "esc in the prompt": {"esc"}, "esc in the list": {"enter", "esc"}} {
		r := newRig(t, endlessSearch{&inspector.File{Path: fill(t, 3, smallBody)}}, 80, 24)
		r.keys("/")
		_, step := r.Update(keyPress("s"))
		r.search.started = time.Now().Add(-maxJobWait)
		r.keys(keys...)
		require.Empty(t, r.typed, name)
		r.do(step())
		assert.Empty(t, r.searching, name)
		assert.NotContains(t, r.flash.String(), "cancel", name)
	}
}
