package inspector

import (
	"context"

	"hookloupe/storage"
)

// Feed returns a follower's next page as soon as that has news. When ctx ends first, it
// returns a page without any, and no error.
func (in *Inspector) Feed(ctx context.Context, q storage.FeedQuery) (storage.FeedPage, error) {
	for {
		page, err := in.store.Feed(context.WithoutCancel(ctx), q) // ctx ends only the wait for news
		if err != nil || page.HasNews() || !q.Cursor.Started {
			return page, err
		}
		q.Cursor = page.Cursor
		if page.Cursor, err = in.store.AwaitFeed(ctx, q); err != nil || ctx.Err() != nil {
			return page, err
		}
		q.Cursor = page.Cursor
	}
}

// Feed returns a follower's next page at once. If the file does not exist, the cursor stays.
func (f *File) Feed(q storage.FeedQuery) (storage.FeedPage, error) {
	page := storage.FeedPage{Cursor: q.Cursor}
	err := f.read(func(store *storage.Store) (err error) {
		page, err = store.Feed(context.Background(), q)
		return err
	})
	return page, err
}
