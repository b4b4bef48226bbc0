package control

import (
	"context"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
)

func TestCommitsWakeAReaderWhileListenersComeAndGo(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "missing", "events.db")
	reader, writer := connect(t, db), connect(t, db)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	seen := make(chan event.ID)
	ended := make(chan error, 1)
	go func() {
		var last event.ID
		for err := range reader.commits(ctx, time.Hour) { // a recheck would hide a missing signal
			if err != nil {
				ended <- err
			} else if status, err := reader.Status(ctx); err == nil && status.Last > last {
				last = status.Last
				seen <- last
			}
		}
	}()
	commit := func() {
		t.Helper()
		for range 3 {
			id, err := writer.Import(ctx, []storage.Imported{{}})
			require.NoError(t, err)
			require.Equal(t, id, <-seen)
		}
	}
	commit()
	for range 2 {
		stop := listen(t, db)
		commit()
		stop()
		commit()
	}
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
}

func TestCommitsYieldOnceWhileNothingChanges(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	listen(t, db)
	client := connect(t, db)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var yields []error
	for err := range client.Commits(ctx) {
		if yields = append(yields, err); err == nil {
			_, err := client.Status(ctx)
			require.NoError(t, err)
			cancel()
		}
	}
	assert.Equal(t, []error{nil, context.Canceled}, yields)
}

func TestCommitsNeedACurrentListener(t *testing.T) {
	t.Parallel()
	db, _ := seed(t)
	serveHandler(t, db, http.NotFound)
	var last error
	for err := range connect(t, db).Commits(t.Context()) {
		last = err
	}
	require.ErrorIs(t, last, ErrListenerOutdated)
}
