// Package storage keeps events, their dedup keys and the delivery queue in one
// bbolt file. docs/architecture.md describes the layout.
package storage

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterr "go.etcd.io/bbolt/errors"

	"hookloupe/storage/event"
	"hookloupe/storage/syserr"
	"hookloupe/verify"
)

// format is the version of the file's layout. A change that an earlier release
// cannot read, or must not ignore, needs a new number and a migration.
//
// Format 2 only adds to format 1: optional fields at the end of a record, and
// queues that belong to one project. So the migration writes just the number.
const format = 2

const lockWait = 3 * time.Second

// pageSize is for new files. bbolt writes each page with a call of its own, so
// small pages slow a burst. A lone request syncs several, so large ones slow that.
const pageSize = 8 << 10

// ErrLocked is returned when another process holds the file's lock.
var ErrLocked = errors.New("is in use by another process")

// ErrDamaged is wrapped by the error for a database file that is corrupt.
var ErrDamaged = errors.New("is damaged")

// Options says how to open a store.
type Options struct {
	// ReadOnly shares the file with other readers and never changes it.
	ReadOnly bool
	// Committed is called for each new event once it is on disk, in arrival order. It runs
	// on the writer goroutine and must not block.
	Committed func(event.Summary)
	// Damaged is called when an event is first found to be damaged. It must not block.
	Damaged func(event.ID)
	// Owner identifies the project, if several share the file. The events that it accepts
	// become its own, and the queues hide other projects' events. Empty sees every queue.
	Owner string
	// Schemes holds the user's own schemes, which subjects are read with. It may be nil.
	Schemes *verify.Verifier
	// Rescued, if set, lets the store move to a new file when its own is deleted or replaced.
	// It is called after such a move, or with the error of one that failed, and must not block.
	// Without it, the commits to such a file fail.
	Rescued func(Rescue, error)
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	path    string
	current atomic.Pointer[string] // path, or the file's name after a rescue
	options Options

	swap         sync.RWMutex // held exclusively while db is replaced or closed
	db           *bolt.DB
	held         heldFile // db's file
	preallocator preallocator
	// revisions counts the commits to the files that db has replaced.
	revisions int
	// reopenFailed is set while db is closed, but the store is not.
	reopenFailed bool

	// writing is held by a commit, and by a copy to keep commits out. It guards the next three.
	writing      sync.Mutex
	changed      changedKeys // nil unless a copy is being made
	last         lastCommit
	failedRescue struct {
		at  time.Time
		err error
	}

	copying sync.Mutex // held by a compaction or a backup
	ages    ageIndex
	commits commitSignal
	waiters feedWaiters
	damage  knownDamage

	subjectsVersion uint32
	indexer         struct {
		sync.Mutex
		// refreshed is set once the events after the last complete block have current subjects.
		refreshed bool
	}

	closing sync.RWMutex // keeps sends off a closed writes channel
	closed  atomic.Bool
	writes  chan write
	stopped chan struct{}
	// packing is a semaphore that lets two large bodies at a time have a compressed copy:
	// the one being written and the next. More would only cost memory.
	packing chan struct{}

	// Only the writer touches these.
	recent recentKeys
	move   keyMove
	limits refusedLimits
}

// lastCommit holds the numbers of the latest commit, and of the latest event up to it.
type lastCommit struct {
	commit int
	id     uint64
}

// name is the name of the store's file.
func (s *Store) name() string { return *s.current.Load() }

// Open opens the database at path, making it unless ReadOnly is set. A file
// that cannot be used is left as it is.
func Open(path string, options Options) (*Store, error) {
	s := &Store{path: path, options: options, limits: defaultRefusedLimits, packing: make(chan struct{}, 2)}
	s.current.Store(&path)
	s.subjectsVersion = options.Schemes.SubjectsVersion()
	// Validate the file read-only first: bbolt changes some other programs' files just by
	// opening them for writing.
	err := s.open(true)
	if options.ReadOnly {
		if err != nil {
			return nil, err
		}
		return s, nil
	}
	if err == nil {
		err = s.db.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, fmt.Errorf("cannot make the database's folder: %w; choose another place with --db", err)
	}
	if err := s.open(false); err != nil {
		return nil, err
	}
	s.removeLeftover()
	s.writes = make(chan write, maxBatch)
	s.stopped = make(chan struct{})
	go s.writer()
	return s, nil
}

// open sets s.db. A file with nothing in it yet counts as not existing.
func (s *Store) open(readOnly bool) error {
	info, err := os.Stat(s.name())
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder; give --db a file's name", s.name())
	case readOnly && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0):
		return fmt.Errorf("%s: %w", s.name(), fs.ErrNotExist)
	case errors.Is(err, fs.ErrNotExist):
		createBlank(s.name())
	}
	var file *os.File
	options := boltOptions(readOnly, 0, &file)
	s.db = nil
	replaced := false
	err = s.guard(func() (err error) {
		if s.db, err = bolt.Open(s.name(), 0o600, options); err != nil {
			return s.explainOpen(err)
		}
		held, err := file.Stat()
		if err != nil {
			return err
		}
		// A compaction may have put a new file here while we waited for the lock.
		if now, err := os.Stat(s.name()); err == nil && !os.SameFile(held, now) {
			replaced = true
			return nil
		}
		if !readOnly {
			if err := syncOpened(file); err != nil {
				return err
			}
		}
		return s.checkFormat(held.Size(), readOnly)
	})
	switch {
	case err == nil && !replaced:
		s.hold(s.db, file)
		return nil
	case s.db != nil:
		_ = s.db.Close()
	case file != nil:
		_ = file.Close()
	}
	if replaced {
		return s.open(readOnly)
	}
	return err
}

// hold makes db, whose file is given, the store's.
func (s *Store) hold(db *bolt.DB, file *os.File) {
	s.db, s.preallocator = db, preallocator{file: file}
	s.held = heldFile{file: file, name: s.name(), pageSize: int64(db.Info().PageSize)}
	s.held.headers = s.held.readHeaders()
	_ = s.guard(func() error { // damage is reported by the reads that it affects
		return db.View(func(tx *bolt.Tx) error {
			s.last = lastCommit{tx.ID(), tx.Bucket(bucketSummaries).Sequence()}
			return nil
		})
	})
}

// boltOptions makes bbolt open its file with extraFlag too, and leave it in file,
// which is then set even if bolt.Open panics.
func boltOptions(readOnly bool, extraFlag int, file **os.File) *bolt.Options {
	options := &bolt.Options{Timeout: lockWait, ReadOnly: readOnly, PageSize: pageSize, NoStatistics: readOnly}
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		*file, err = os.OpenFile(name, flag|extraFlag, mode)
		return *file, err
	}
	// With a large initial memory map the writer need not wait for readers as the file
	// grows. Windows would allocate all of it on disk.
	if !readOnly && runtime.GOOS != "windows" {
		options.InitialMmapSize = 256 << 20
	}
	return options
}

func (s *Store) explainOpen(err error) error {
	var pathErr *fs.PathError
	switch {
	case errors.Is(err, bolterr.ErrTimeout):
		return fmt.Errorf("%s %w; stop that process, or choose another file with --db", s.name(), ErrLocked)
	case errors.As(err, &pathErr), syserr.DiskFull(err), syserr.Is(err, syscall.ENOMEM):
		return fmt.Errorf("cannot open the database: %w; fix that, or choose another file with --db", err)
	case errors.Is(err, bolterr.ErrInvalid), errors.Is(err, bolterr.ErrVersionMismatch):
		return fmt.Errorf("%w, or if it was one, try 'hookloupe repair -o NEW'", s.notOurDatabaseError())
	default:
		return s.damagedError(err.Error())
	}
}

func (s *Store) notOurDatabaseError() error {
	return fmt.Errorf("%s is not a hookloupe database, and was left as it is; choose another file with --db", s.name())
}

func (s *Store) damagedError(detail string) error {
	return fmt.Errorf("%s %w (%s), and was left as it is; "+
		"'hookloupe repair -o NEW' copies all that is readable to a new database, or restore a backup", s.name(), ErrDamaged, detail)
}

func (s *Store) checkFormat(fileSize int64, readOnly bool) error {
	blank, older := false, false
	err := s.db.View(func(tx *bolt.Tx) error {
		if tx.Size() > fileSize {
			return s.damagedError("its end is missing")
		}
		first, _ := tx.Cursor().First()
		meta := tx.Bucket(bucketMeta)
		switch {
		case first == nil:
			blank = true
		case meta == nil:
			return s.notOurDatabaseError()
		case number(meta.Get(keyFormat)) > format:
			return fmt.Errorf("%s has format %d, from a newer hookloupe (this one reads up to %d), "+
				"and was left as it is; upgrade hookloupe, or choose another file with --db",
				s.name(), number(meta.Get(keyFormat)), format)
		default:
			older = number(meta.Get(keyFormat)) < format
		}
		return nil
	})
	switch {
	case older && !readOnly:
		// One commit, so a kill leaves either format, and both can be opened.
		return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(bucketMeta).Put(keyFormat, bytesOf(format)) })
	case err != nil || !blank:
		return err
	case readOnly:
		return fmt.Errorf("%s: %w", s.name(), fs.ErrNotExist)
	}
	if err := os.Chmod(s.name(), 0o600); err != nil {
		return err
	}
	s.db.AllocSize = minGrowth
	return s.db.Update(createBuckets)
}

// guard turns the panics and memory faults of a damaged file into an error.
func (s *Store) guard(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = s.damagedError(fmt.Sprint("a page cannot be read: ", cause))
		}
	}()
	if err = f(); errors.Is(err, errCorrupt) {
		err = s.damagedError(err.Error())
	}
	return err
}

// view runs f on a snapshot. f must be brief and wait for nothing: an open
// snapshot keeps the writer from reusing pages.
func (s *Store) view(f func(*txn) error) error {
	for tries := 0; ; tries++ {
		if err := s.tryView(f); !awaitRemap(err, tries) {
			return err
		}
	}
}

func (s *Store) tryView(f func(*txn) error) error {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return s.guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error { return f(newTxn(s, tx)) })
	})
}

// Close commits what is waiting and releases the file.
func (s *Store) Close() error {
	s.closing.Lock()
	first := !s.closed.Swap(true)
	s.closing.Unlock()
	if first && s.writes != nil {
		close(s.writes)
		<-s.stopped
	}
	s.copying.Lock() // a copy in progress stops at its next step
	defer s.copying.Unlock()
	s.swap.Lock()
	defer s.swap.Unlock()
	return s.db.Close()
}

// IsDatabase reports whether the file begins as a bbolt file does.
func IsDatabase(path string) bool {
	const magic, offset = 0xED0CDAED, 16
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [4]byte
	_, err = file.ReadAt(start[:], offset)
	return err == nil && binary.NativeEndian.Uint32(start[:]) == magic
}
