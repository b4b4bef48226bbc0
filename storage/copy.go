package storage

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"

	bolt "go.etcd.io/bbolt"
)

const (
	// copyStep is the number of bytes in one commit of a copy. Each is synced, since one
	// large sync at the end would hold up the store's own.
	copyStep = 4 << 20
	// copyEntryCost counts an entry's work against copyStep, whatever its size.
	copyEntryCost = 128
)

var errFileChanged = errors.New("the database was deleted or replaced meanwhile")

// copier copies the store into a new file, without its free pages, while commits go on.
//
// It reads each step from a new snapshot, so the copy mixes many moments at first. The store
// notes the keys that change meanwhile, and those are copied again, in rounds that get shorter.
// The last round reads a single snapshot, which the copy then equals.
type copier struct {
	store  *Store
	ctx    context.Context
	source *os.File // the store's file when the copy began
	db     *bolt.DB
	file   *os.File  // db's
	todo   []copyJob // the next is the last
}

// copyJob is a range of a bucket's keys, both ends included.
type copyJob struct {
	bucket      keyPath
	first, last []byte
	// changed is set for a single key, which the copy may have already and the store may have deleted.
	changed bool
}

// startCopy makes the file at path, which must not exist, and copies all but the latest changes.
// The caller holds s.copying, and must call end unless there is an error.
func (s *Store) startCopy(ctx context.Context, path string) (*copier, error) {
	c := &copier{store: s, ctx: ctx}
	var err error
	if c.db, err = bolt.Open(path, 0o600, boltOptions(false, os.O_EXCL, &c.file)); err != nil {
		if c.file != nil {
			_ = os.Remove(path)
		}
		return nil, err
	}
	c.db.AllocSize = 0
	s.writing.Lock()
	c.source, s.changed = s.held.file, changedKeys{}
	s.writing.Unlock()
	err = s.view(func(t *txn) error {
		c.addBucket(keyPath{}, t.tx)
		return nil
	})
	for previous := math.MaxInt; err == nil; {
		var steps int
		// A round that is no shorter means that events arrive as fast as they are copied.
		if steps, err = c.run(s.view); steps <= 1 || steps >= previous {
			break
		}
		previous = steps
		s.writing.Lock()
		changed := s.changed
		s.changed = changedKeys{}
		s.writing.Unlock()
		c.addChanged(changed)
	}
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

// finish makes the copy equal to the store. The caller holds writing, and may release it in began.
func (c *copier) finish(began func(*txn)) error {
	s := c.store
	changed := s.changed
	s.changed = nil
	if s.held.file != c.source || errors.Is(s.held.check(), errOverwritten) {
		return errFileChanged
	}
	return s.view(func(t *txn) error {
		began(t)
		c.addChanged(changed)
		_, err := c.run(func(step func(*txn) error) error { return step(t) })
		return err
	})
}

// end stops noting changes, and removes the copy unless the caller has taken c.db.
func (c *copier) end() {
	c.store.writing.Lock()
	c.store.changed = nil
	c.store.writing.Unlock()
	if c.db != nil {
		_ = c.db.Close()
		_ = os.Remove(c.file.Name())
	}
}

// addBucket adds the job of copying a bucket's present keys. Later ones are noted as changed.
func (c *copier) addBucket(path keyPath, b *bucket) {
	if last, _ := b.Cursor().Last(); last != nil {
		c.todo = append(c.todo, copyJob{bucket: path, last: bytes.Clone(last)})
	}
}

// addChanged adds a job for each key, so that they run in order. A bucket's job covers its keys.
func (c *copier) addChanged(changed changedKeys) {
	for _, path := range slices.SortedFunc(maps.Keys(changed), func(a, b keyPath) int { return slices.Compare(b[:], a[:]) }) {
		last := path.depth() - 1
		key := []byte(path[last])
		path[last] = ""
		if _, covered := changed[path]; !covered {
			c.todo = append(c.todo, copyJob{bucket: path, first: key, last: key, changed: true})
		}
	}
}

// run does all jobs, in at least one step, and returns the number of steps. view gives each its
// snapshot, which ends before the step is written.
func (c *copier) run(view func(func(*txn) error) error) (steps int, err error) {
	for ; err == nil && (steps == 0 || len(c.todo) > 0); steps++ {
		if c.store.closed.Load() {
			return steps, errNotWritable
		} else if err := c.ctx.Err(); err != nil {
			return steps, err
		}
		err = c.db.Update(func(tx *bolt.Tx) error {
			return view(func(t *txn) error {
				t.readAhead()
				return c.step(t.tx, rootBucket(tx, nil))
			})
		})
	}
	return steps, err
}

func (c *copier) step(from, to *bucket) error {
	for room := copyStep; room > 0 && len(c.todo) > 0; {
		job := c.todo[len(c.todo)-1]
		c.todo = c.todo[:len(c.todo)-1]
		// If either lacks the bucket, it has been made or deleted since, and is noted as changed.
		if from, to := from.descend(job.bucket), to.descend(job.bucket); from != nil && to != nil {
			if err := c.copyRange(job, from, appendOnly(to), &room); err != nil {
				return err
			}
		}
	}
	// With the sequences, no id is used again.
	return to.ForEachBucket(func(name []byte) error {
		if source := from.Bucket(name); source != nil && source.Sequence() != 0 {
			return to.Bucket(name).SetSequence(source.Sequence())
		}
		return nil
	})
}

// copyRange copies a job's entries until it meets a bucket or has used up room. It adds jobs for the rest.
func (c *copier) copyRange(job copyJob, from, to *bucket, room *int) error {
	if job.changed {
		*room -= copyEntryCost
		if err := deleteValue(to, job.first); err != nil {
			return err
		}
	}
	var inner []byte // the key of the bucket that was met
	cursor := from.Cursor()
	for key, value := cursor.Seek(job.first); key != nil && bytes.Compare(key, job.last) <= 0; key, value = cursor.Next() {
		if *room <= 0 && !job.changed || inner != nil {
			c.todo = append(c.todo, copyJob{bucket: job.bucket, first: bytes.Clone(key), last: job.last})
			break
		}
		*room -= copyEntryCost + len(value)
		var err error
		if value == nil && from.Bucket(key) != nil {
			inner = key
			_, err = to.CreateBucket(key)
		} else {
			err = to.Put(key, bytes.Clone(value)) // bbolt reads the value only when it commits
		}
		if err != nil {
			return err
		}
	}
	if inner != nil {
		c.addBucket(job.bucket.child(inner), from.Bucket(inner))
	}
	return nil
}
