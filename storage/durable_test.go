package storage

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritersThatCreateADatabaseAtOnceShareOneFile(t *testing.T) {
	const writers = 4
	folder := t.TempDir()
	path := filepath.Join(folder, "events.db")
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			if s, err := Open(path, Options{}); assert.NoError(t, err) {
				_, err := s.Append(&Arrival{})
				assert.NoError(t, err)
				assert.NoError(t, s.Close())
			}
		})
	}
	all.Wait()

	s, err := Open(path, Options{ReadOnly: true})
	require.NoError(t, err)
	defer s.Close()
	stats, err := s.Stats()
	require.NoError(t, err)
	assert.EqualValues(t, writers, stats.Counts.Total())
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, files, 1, "no temporary file is left")
}
