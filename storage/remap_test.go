package storage

import (
	"crypto/rand"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

// reopenWithMap gives the store a memory map of at least size bytes, and runs then before the writer can.
func (f *fixture) reopenWithMap(size int, then func()) {
	f.writing.Lock()
	defer f.writing.Unlock()
	f.swap.Lock()
	defer f.swap.Unlock()
	require.NoError(f.t, f.db.Close())
	var file *os.File
	options := boltOptions(false, 0, &file)
	options.InitialMmapSize = size
	db, err := bolt.Open(f.path, 0o600, options)
	require.NoError(f.t, err)
	f.hold(db, file)
	then()
}

// failNextRemap gives the store a map no larger than its file, which the system will refuse to grow.
func (f *fixture) failNextRemap() {
	f.reopenWithMap(0, func() {
		f.db.MmapFlags = -1
		if runtime.GOOS == "windows" { // it has no flags, but must lengthen the file
			readOnly, err := os.Open(f.path)
			require.NoError(f.t, err)
			require.NoError(f.t, f.held.file.Close())
			*f.held.file = *readOnly
		}
	})
}

func TestCaptureResumesAfterTheMapCouldNotGrow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	first := f.add(arrival(1, "first"))
	f.failNextRemap()
	large := make([]byte, 2<<20)
	_, _ = rand.Read(large)

	var reader sync.WaitGroup
	done := make(chan struct{})
	reader.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				_, err := f.Event(first.ID)
				assert.NoError(t, err, "reads go on meanwhile")
			}
		}
	})
	_, err := f.Append(arrival(2, string(large)))
	close(done)
	reader.Wait()
	require.ErrorContains(t, err, "mmap")

	second := f.add(arrival(2, string(large)))
	assert.Zero(t, second.DuplicateOf)
	assert.Equal(t, large, f.get(second.ID).Body)
	assert.Equal(t, "first", string(f.get(first.ID).Body))
}

func TestAFailedReopenIsTriedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{Rescued: func(r Rescue, err error) { t.Errorf("the store left its file: %v, %v", r, err) }})
	first := f.add(arrival(1, "first"))
	func() {
		f.writing.Lock()
		defer f.writing.Unlock()
		f.swap.Lock()
		defer f.swap.Unlock()
		require.NoError(t, f.db.Close())
		other, err := Open(f.path, Options{ReadOnly: true})
		require.NoError(t, err)
		assert.ErrorIs(t, f.Store.reopen(), ErrLocked)
		require.NoError(t, other.Close())
	}()
	require.Eventually(t, func() bool {
		_, err := f.Event(first.ID)
		return err == nil
	}, time.Minute, 10*time.Millisecond, "without any write")
	assert.Equal(t, first.ID+1, f.add(arrival(2, "second")).ID)
}
