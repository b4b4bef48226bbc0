package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// commitsCall has no gob bodies. Its response has one byte at once and one after each
// commit, and ends when the listener stops.
var commitsCall = call[none, none]{name: "commits", minProtocol: typedErrorsProtocol}

// committer is a Service that tells of its commits, as an *inspector.Inspector does.
type committer interface{ NextCommit() <-chan struct{} }

func handleCommits(closing context.Context, mux *http.ServeMux, service committer) {
	mux.HandleFunc("POST "+commitsCall.path(), func(w http.ResponseWriter, r *http.Request) {
		for {
			next := service.NextCommit()
			if _, err := w.Write([]byte{'.'}); err != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			select {
			case <-next:
			case <-r.Context().Done():
				return
			case <-closing.Done():
				return
			}
		}
	})
}

// Commits yields nil at once, and then whenever the database may have changed, such as by a
// new event or the outcome of a delivery. So a loop that reads in its body misses no change.
// Commits that happen during the body share one yield. It keeps working while no listener
// runs, and when one starts or stops. An error, such as ctx's, is the last item.
func (c *Client) Commits(ctx context.Context) iter.Seq[error] { return c.commits(ctx, recheckInterval) }

func (c *Client) commits(ctx context.Context, recheck time.Duration) iter.Seq[error] {
	return func(yield func(error) bool) {
		changes := changeWatcher{socket: c.socket, recheck: recheck}
		defer changes.close()
		for {
			more, err := c.listenerCommits(ctx, yield)
			if !more || err == nil && !yield(nil) {
				return
			}
			if err == nil {
				err = changes.wait(ctx)
			}
			if err != nil {
				yield(err)
				return
			}
		}
	}
}

// listenerCommits yields for as long as a listener runs. more is false if yield returned false.
func (c *Client) listenerCommits(ctx context.Context, yield func(error) bool) (more bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://hookloupe"+commitsCall.path(), nil)
	if err != nil {
		return true, err
	}
	setProtocol(req.Header)
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return true, ctx.Err() // there is no listener, or it is stopping
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return true, c.versionError(resp)
	}
	commits := make([]byte, 4096)
	for {
		if _, err := io.ReadAtLeast(resp.Body, commits, 1); err != nil {
			return true, ctx.Err()
		}
		if !yield(nil) {
			return false, nil
		}
	}
}

// changeSuffix names the file beside the socket that wakes readers while there is no listener
// to do so. The readers create and watch it. A listener writes to it when it starts, and a
// command when it has changed the database itself.
const changeSuffix = ".changed"

// recheckInterval ends a wait in case no signal comes, as from the first release.
const recheckInterval = 5 * time.Second

func signalChange(socket string) {
	if checkPrivate(filepath.Dir(socket)) != nil {
		return
	}
	if file, err := os.OpenFile(socket+changeSuffix, os.O_WRONLY, 0); err == nil { // otherwise nobody has ever waited
		_, _ = file.WriteString(".")
		_ = file.Close()
	}
}

type changeWatcher struct {
	socket  string
	recheck time.Duration
	watcher *fsnotify.Watcher
}

// wait returns when the database may have changed, or a listener may have started, since the
// last wait. The first one only starts to watch, and returns at once.
func (w *changeWatcher) wait(ctx context.Context) error {
	if w.watcher == nil {
		if err := makeSocketDir(w.socket); err != nil {
			return err
		}
		if err := w.start(); err != nil {
			return fmt.Errorf("cannot watch for a listener to start: %w; start 'hookloupe listen' first", err)
		}
		return nil
	}
	select {
	case change := <-w.watcher.Events:
		if change.Has(fsnotify.Remove) { // the next wait makes the file again
			w.close()
		}
	case <-w.watcher.Errors: //nolint:errcheck // Events were dropped, which counts as a change.
	case <-time.After(w.recheck):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (w *changeWatcher) start() error {
	file, err := os.OpenFile(w.socket+changeSuffix, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if w.watcher, err = fsnotify.NewWatcher(); err == nil {
		err = w.watcher.Add(file.Name())
	}
	return errors.Join(err, file.Close())
}

func (w *changeWatcher) close() {
	if w.watcher != nil {
		go w.watcher.Close() //nolint:errcheck // on Linux it takes many milliseconds, which the reader need not wait
		w.watcher = nil
	}
}
