package control

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"time"

	"hookloupe/storage"
)

// feedCall returns when there is news for a follower, or after recheckInterval.
var feedCall = call[feedRequest, storage.FeedPage]{name: "feed", minProtocol: typedErrorsProtocol, slow: true}

type feedRequest struct {
	Query storage.FeedQuery
	// AtOnce does not wait for news.
	AtOnce bool
}

// feeder is a Service that waits for a follower's events, as an *inspector.Inspector does.
type feeder interface {
	Feed(context.Context, storage.FeedQuery) (storage.FeedPage, error)
}

func handleFeed(closing context.Context, mux *http.ServeMux, service feeder) {
	handle(mux, feedCall, func(ctx context.Context, r feedRequest) (storage.FeedPage, error) {
		ctx, cancel := context.WithTimeout(ctx, recheckInterval)
		defer cancel()
		defer context.AfterFunc(closing, cancel)()
		if r.AtOnce {
			cancel()
		}
		return service.Feed(ctx, r.Query)
	})
}

// FeedPage is a page of a feed.
type FeedPage struct {
	storage.FeedPage
	// Listening is set if a listener runs on the database.
	Listening bool
}

// Feed yields a follower's pages for ever: one at once, one whenever there is news, and
// an empty one every few seconds. It holds nothing open while it yields, so a slow reader
// delays nobody. An error, such as ctx's, is the last item.
func (c *Client) Feed(ctx context.Context, q storage.FeedQuery) iter.Seq2[FeedPage, error] {
	return func(yield func(FeedPage, error) bool) {
		changes := changeWatcher{socket: c.socket, recheck: recheckInterval}
		defer changes.close()
		var page FeedPage
		for {
			var err error
			if page, err = c.feedPage(ctx, feedRequest{Query: q, AtOnce: !page.Listening}); !yield(page, err) || err != nil {
				return
			}
			q.Cursor = page.Cursor
			switch {
			case page.More:
			case page.Listening:
				time.Sleep(feedBatching)
			default:
				if err := changes.wait(ctx); err != nil {
					yield(FeedPage{}, err)
					return
				}
			}
		}
	}
}

// feedBatching lets the events of a burst share a page.
const feedBatching = 5 * time.Millisecond

func (c *Client) feedPage(ctx context.Context, r feedRequest) (page FeedPage, err error) {
	// A listener that is killed fails the call in flight. The second call reads the file.
	for range 2 {
		direct := false
		page.FeedPage, err = invoke(ctx, c, feedCall, r, func(_ context.Context, r feedRequest) (storage.FeedPage, error) {
			page, err := c.file.Feed(r.Query)
			direct = err == nil
			return page, err
		})
		if page.Listening = !direct; err == nil || errors.Is(err, ctx.Err()) {
			break
		}
	}
	return page, err
}
