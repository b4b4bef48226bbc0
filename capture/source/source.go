// Package source fetches events from outside, from a cursor that is committed with
// them, and registers webhooks with providers.
package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"hookloupe/capture"
	"hookloupe/storage"
	"hookloupe/verify"
)

// Source brings events to a listener.
type Source interface {
	// Name is the source's address, without credentials.
	Name() string
	// Run works until ctx ends or an error occurs. The caller then calls it again, after a wait.
	Run(ctx context.Context, l Listener) error
	// Stop undoes what the source has set up outside. It is called once, after the last Run.
	Stop(ctx context.Context, l Listener) error
}

// Listener is what a source needs of the listener that runs it.
type Listener interface {
	Bookmark(name string) (storage.Bookmark, error)
	// Commit stores the events and the bookmark together. Either may be empty.
	Commit(events []capture.Fetched, bookmark storage.Bookmark) error
	// Up says that the source works.
	Up()
	// Announce tells the user of something that happened.
	Announce(message string)
	// Warn says what is wrong with a source that works. It stays in view until Warn("").
	Warn(message string)
	// LocalURL is the listener's own origin. PublicURL is empty unless requests can arrive at it now.
	LocalURL() string
	PublicURL() string
	// AddSecret makes the endpoint for a path verify with one more secret, until the listener stops.
	AddSecret(path string, secret verify.Secret) error
}

// RetryAfter returns how long the service behind err asked us to wait, or zero.
func RetryAfter(err error) time.Duration {
	if refusal, ok := errors.AsType[*apiError](err); ok {
		return refusal.wait
	}
	return 0
}

// load reads a bookmark that holds JSON. found is false if there is none.
func load[T any](l Listener, name string) (value T, found bool, err error) {
	bookmark, err := l.Bookmark(name)
	if err != nil || len(bookmark.Value) == 0 {
		return value, false, err
	}
	if err := json.Unmarshal(bookmark.Value, &value); err != nil {
		return value, false, fmt.Errorf("its stored cursor cannot be read: %w", err)
	}
	return value, true, nil
}

// commit stores events, with value as the bookmark of that name.
func commit[T any](l Listener, name string, value T, events ...capture.Fetched) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return l.Commit(events, storage.Bookmark{Name: name, Value: text})
}

// sleep waits for d, and returns ctx's error if that ends first.
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
