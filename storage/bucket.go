package storage

import (
	"slices"

	bolt "go.etcd.io/bbolt"
)

// keyPath names a bucket or a value by the keys that lead to it from the root. The rest of
// the array is empty, which no key is.
type keyPath [3]string

func (p keyPath) depth() int {
	if at := slices.Index(p[:], ""); at >= 0 {
		return at
	}
	return len(p)
}

func (p keyPath) child(key []byte) keyPath {
	p[p.depth()] = string(key)
	return p
}

// changedKeys holds what commits have added, changed or deleted while a copy is being made.
type changedKeys map[keyPath]struct{}

type boltBucket = bolt.Bucket

// bucket is a bbolt bucket that notes its changes, so that a copy in progress can catch up.
// Every change to the file must go through its methods, and none through a cursor.
type bucket struct {
	*boltBucket
	changed changedKeys // nil unless a copy is being made
	path    keyPath     // only set if changed is
}

func rootBucket(tx *bolt.Tx, changed changedKeys) *bucket {
	return &bucket{boltBucket: tx.Cursor().Bucket(), changed: changed}
}

func (b *bucket) note(key []byte) {
	if b.changed != nil {
		b.changed[b.path.child(key)] = struct{}{}
	}
}

func (b *bucket) wrap(key []byte, child *bolt.Bucket) *bucket {
	switch {
	case child == nil:
		return nil
	case b.changed == nil:
		return &bucket{boltBucket: child}
	}
	return &bucket{boltBucket: child, changed: b.changed, path: b.path.child(key)}
}

// Bucket returns the bucket under key, or nil.
func (b *bucket) Bucket(key []byte) *bucket { return b.wrap(key, b.boltBucket.Bucket(key)) }

func (b *bucket) Put(key, value []byte) error {
	b.note(key)
	return b.boltBucket.Put(key, value)
}

func (b *bucket) Delete(key []byte) error {
	b.note(key)
	return b.boltBucket.Delete(key)
}

func (b *bucket) CreateBucket(key []byte) (*bucket, error) {
	b.note(key)
	child, err := b.boltBucket.CreateBucket(key)
	return b.wrap(key, child), err
}

func (b *bucket) CreateBucketIfNotExists(key []byte) (*bucket, error) {
	if child := b.Bucket(key); child != nil {
		return child, nil
	}
	return b.CreateBucket(key)
}

func (b *bucket) DeleteBucket(key []byte) error {
	b.note(key)
	return b.boltBucket.DeleteBucket(key)
}

// descend returns the bucket at a path from b, or nil.
func (b *bucket) descend(path keyPath) *bucket {
	for _, key := range path[:path.depth()] {
		if b = b.Bucket([]byte(key)); b == nil {
			break
		}
	}
	return b
}
