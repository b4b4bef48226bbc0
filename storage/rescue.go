package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

const (
	// watchInterval is how often an idle store checks that its file is still in place.
	watchInterval = time.Second
	// rescuePause keeps a rescue that fails, as on a full disk, from starting again with every request.
	rescuePause = 5 * time.Second

	rescueInfix = ".rescued-"
)

// Rescue says that a store's file was deleted, moved, replaced or overwritten while it was open,
// and that the store has moved to a new file.
//
// The new file never takes the old name: whoever removed that may be about to copy over it.
type Rescue struct {
	// To is the new file's name.
	To string
	// Cause says what happened, as in "was deleted or moved".
	Cause string
	// Overwritten is set if the earlier events were destroyed, so that To starts without them.
	Overwritten bool
}

// Rescued lists the files that stores of the database at path have moved to.
func Rescued(path string) (files []string) {
	folder, prefix := filepath.Dir(path), filepath.Base(rescuePrefix(path))
	entries, _ := os.ReadDir(folder) // a folder that cannot be read shows none
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ".db") {
			files = append(files, filepath.Join(folder, name))
		}
	}
	return files
}

func rescuePrefix(path string) string { return strings.TrimSuffix(path, ".db") + rescueInfix }

// watchFile rescues an idle store, for which no commit does so.
func (s *Store) watchFile() {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.remap() // the next commit reports a failure
	if err := s.rescue(s.held.check()); err != nil && s.options.Rescued != nil {
		s.options.Rescued(Rescue{}, err)
	}
}

// rescue moves the store to a new file, unless cause is nil. After an error no commit may be
// acknowledged. The caller holds writing.
func (s *Store) rescue(cause error) error {
	from := s.name()
	switch {
	case cause == nil:
		return nil
	case s.options.Rescued == nil:
		return fmt.Errorf("%s %w while this command was writing to it; run the command again", from, cause)
	case time.Since(s.failedRescue.at) < rescuePause:
		return s.failedRescue.err
	}
	r := Rescue{Cause: cause.Error(), Overwritten: errors.Is(cause, errOverwritten)}
	r.To = rescuePrefix(s.path) + time.Now().Format("20060102-150405.000") + ".db"
	if err := s.moveTo(r.To, r.Overwritten); err != nil {
		// Not wrapped, or a full disk would hide that the events are in danger.
		s.failedRescue.err = fmt.Errorf("%s %s, and cannot be saved beside it (%s); "+
			"before you stop the listener, fix that or run 'hookloupe backup FILE'", from, r.Cause, err.Error())
		s.failedRescue.at = time.Now()
		return s.failedRescue.err
	}
	s.options.Rescued(r, nil)
	return nil
}

// moveTo makes path the store's file: a copy of the one that it holds, or else an empty one.
func (s *Store) moveTo(path string, empty bool) (err error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	defer func() {
		if err != nil && !errors.Is(err, fs.ErrExist) {
			_ = os.Remove(path)
		}
	}()
	if !empty {
		if err := s.writePages(path); err != nil {
			return err
		}
	}
	s.swap.Lock()
	defer s.swap.Unlock()
	old, held, last := s.db, s.held, s.last
	s.current.Store(&path)
	err = s.open(false)
	if err == nil && empty {
		// Deliveries and readers in flight know the earlier ids, which must not name new events.
		s.recent, s.move = nil, keyMove{}
		s.revisions += last.commit
		err = s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(bucketSummaries).SetSequence(last.id) })
		s.held.headers = s.held.readHeaders()
	}
	if err != nil {
		if s.db != nil {
			_ = s.db.Close()
		}
		s.db, s.held = old, held
		s.current.Store(&held.name)
		return err
	}
	s.reopenFailed = false
	go old.Close() //nolint:errcheck // freeing a deleted file is slow, and bbolt may hang on an overwritten one
	return nil
}

// writePages copies the file page by page, which is quick and also works if some are damaged.
func (s *Store) writePages(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = s.view(func(t *txn) error {
		_, err := t.tx.Tx().WriteTo(file)
		return err
	})
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}
