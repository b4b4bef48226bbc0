package storage

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

func contents(t *testing.T, path string) []byte {
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	return b
}

func fileOf(t *testing.T, b []byte) string {
	path := tempPath(t)
	require.NoError(t, os.WriteFile(path, b, 0o600))
	return path
}

// validFile is a database of ten events, each with noise(2000) for a body.
func validFile(t *testing.T) []byte {
	f := newFixture(t, Options{})
	for range 10 {
		f.add(arrival(0, string(noise(2000)), "a"))
	}
	return contents(t, f.path)
}

// boltFile has no free list, which bbolt adds on opening it for writing.
func boltFile(t *testing.T, bucket []byte, version uint64) []byte {
	path := tempPath(t)
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoFreelistSync: true})
	require.NoError(t, err)
	require.NoError(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket(bucket)
		require.NoError(t, err)
		return b.Put(keyFormat, bytesOf(version))
	}))
	require.NoError(t, db.Close())
	return contents(t, path)
}

func TestAnUnusableFileIsNamedAndLeftAlone(t *testing.T) {
	valid, page := validFile(t), os.Getpagesize()
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"short text":        {[]byte("notes\n"), "not a hookloupe database"},
		"long noise":        {noise(1 << 17), "not a hookloupe database"},
		"another program's": {boltFile(t, []byte("theirs"), 1), "not a hookloupe database"},
		"newer":             {boltFile(t, bucketMeta, format+1), "upgrade hookloupe"},
		"cut to one page":   {valid[:page], "damaged"},
		"cut to four pages": {valid[:4*page], "damaged"},
		"overwritten":       {slices.Concat(valid[:2*page], noise(len(valid)-2*page)), "damaged"},
		"zeroed":            {slices.Concat(valid[:2*page], make([]byte, len(valid)-2*page)), "damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileOf(t, c.file)
			for _, readOnly := range []bool{true, false} {
				s, err := Open(path, Options{ReadOnly: readOnly})
				require.ErrorContains(t, err, c.want)
				assert.ErrorContains(t, err, path)
				assert.True(t, s == nil, "no store comes with an error")
				assert.True(t, bytes.Equal(c.file, contents(t, path)))
			}
		})
	}
}

func TestADamagedBodyIsNeverServed(t *testing.T) {
	body := noise(2000)
	damaged := bytes.ReplaceAll(validFile(t), body[100:108], []byte("12345678"))
	path := fileOf(t, damaged)
	s, err := Open(path, Options{})
	require.NoError(t, err)
	_, err = s.Event(1)
	assert.ErrorContains(t, err, path+": event 1 is damaged")
	require.NoError(t, s.Close())
	assert.True(t, bytes.Equal(damaged, contents(t, path)))
}

func TestALockedFileIsReported(t *testing.T) {
	f := newFixture(t, Options{})
	before := contents(t, f.path)
	t.Parallel()
	_, err := Open(f.path, Options{})
	require.ErrorIs(t, err, ErrLocked)
	assert.ErrorContains(t, err, f.path)
	assert.True(t, bytes.Equal(before, contents(t, f.path)))
}

func TestOpenFailsOnAFolder(t *testing.T) {
	_, err := Open(t.TempDir(), Options{})
	assert.ErrorContains(t, err, "is a folder")
}

func TestReadOnlyNeitherMakesNorChangesAFile(t *testing.T) {
	missing := tempPath(t)
	_, err := Open(missing, Options{ReadOnly: true})
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoFileExists(t, missing)

	s, err := Open(fileOf(t, validFile(t)), Options{ReadOnly: true})
	require.NoError(t, err)
	assert.Error(t, s.SetPaused(true))
	assert.Len(t, (&fixture{s, t}).queue("a"), 10)
	require.NoError(t, s.Close())
}

func TestANewDatabaseIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	empty := fileOf(t, nil)
	require.NoError(t, os.Chmod(empty, 0o644))
	for _, path := range []string{empty, filepath.Join(t.TempDir(), "new", "events.db")} {
		s, err := Open(path, Options{})
		require.NoError(t, err)
		require.NoError(t, s.Close())
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, fs.FileMode(0o600), info.Mode().Perm())
	}
}
