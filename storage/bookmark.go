package storage

import "bytes"

// Bookmark is what a listener must remember of something outside the database, such as a
// source's cursor. Each project has its own.
type Bookmark struct {
	// Name must hold no credential. Value is empty where nothing is remembered.
	Name  string
	Value []byte
}

const bookmarkPrefix = "bookmark:"

func (s *Store) keyBookmark(name string) []byte {
	return []byte(bookmarkPrefix + name + ownerSeparator + s.options.Owner)
}

// Bookmark returns the bookmark of that name.
func (s *Store) Bookmark(name string) (Bookmark, error) {
	bookmark := Bookmark{Name: name}
	err := s.view(func(t *txn) error {
		bookmark.Value = bytes.Clone(t.meta.Get(s.keyBookmark(name)))
		return nil
	})
	return bookmark, err
}

// SetBookmark stores a bookmark without any event, and returns once it is synced to disk.
func (s *Store) SetBookmark(bookmark Bookmark) error {
	_, err := s.AppendFrom(bookmark, nil)
	return err
}

func (t *txn) putBookmark(bookmark Bookmark) error {
	switch {
	case bookmark.Name == "":
		return nil
	case len(bookmark.Value) == 0:
		return t.meta.Delete(t.store.keyBookmark(bookmark.Name))
	default:
		return t.meta.Put(t.store.keyBookmark(bookmark.Name), bookmark.Value)
	}
}
