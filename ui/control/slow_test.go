package control

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

// slowSearch is a Service that calls delay before each page.
type slowSearch struct {
	inspector.Service
	delay func(context.Context)
}

func (s slowSearch) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	s.delay(ctx)
	return s.Service.Page(ctx, q)
}

func TestASearchOutlastsTheTimeoutWhileTheListenerResponds(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	client := connect(t, db)
	client.timeout = time.Second
	serve(t, db, slowSearch{&inspector.File{Path: db}, func(context.Context) { time.Sleep(2 * client.timeout) }})
	page, err := client.Page(t.Context(), storage.Query{})
	require.NoError(t, err)
	assert.Len(t, page.Events, 1)
}

func TestASearchOnASuspendedListenerTimesOut(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	serveHandler(t, db, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	client := connect(t, db)
	client.timeout = 50 * time.Millisecond
	_, err := client.Page(t.Context(), storage.Query{})
	assert.ErrorContains(t, err, "did not respond (context deadline exceeded)")
}

func TestASearchEndsWhenItsClientLeaves(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	ctx, leave := context.WithCancel(t.Context())
	ended := make(chan struct{})
	serve(t, db, slowSearch{&inspector.File{Path: db}, func(search context.Context) {
		leave()
		<-search.Done()
		close(ended)
	}})
	_, err := connect(t, db).Page(ctx, storage.Query{})
	assert.ErrorIs(t, err, context.Canceled)
	<-ended
}
