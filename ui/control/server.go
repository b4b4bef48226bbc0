package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/gofrs/flock"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

// Server is the socket of one database.
type Server struct {
	lock     *flock.Flock
	listener net.Listener
	http     *http.Server
}

// Claim takes the database's socket. Call it before opening the file: from
// then on other commands wait at the socket, and leave the file's lock free.
func Claim(db string) (*Server, error) {
	path, err := socketPath(db)
	if err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	if mine, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !mine {
		return nil, fmt.Errorf("another hookloupe is listening on %s; watch it with 'hookloupe browse', stop it, or choose another file with --db", db)
	}
	// With the lock in hand, a socket that is there was left by a crash.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, lock.Unlock())
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return &Server{lock: lock, listener: listener, http: &http.Server{ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: time.Minute}}, nil
}

// none is the argument or result of a call that has none. Gob needs a field.
type none struct{ None bool }

// Serve answers for service in the background, until Close.
func (s *Server) Serve(service inspector.Service) {
	mux := http.NewServeMux()
	handle(mux, "status", func(ctx context.Context, _ none) (inspector.Status, error) { return service.Status(ctx) })
	handle(mux, "page", service.Page)
	handle(mux, "record", func(ctx context.Context, o storage.Outcome) (none, error) { return none{}, service.Record(ctx, o) })
	handle(mux, "import", service.Import)
	handle(mux, "do", service.Do)
	handle(mux, "endpoints", func(ctx context.Context, _ none) ([]capture.Endpoint, error) { return service.Endpoints(ctx) })
	s.http.Handler = mux
	go func() { _ = s.http.Serve(s.listener) }() // it ends with Close
}

// handle speaks gob, which unlike JSON carries any bytes in a string.
func handle[In, Out any](mux *http.ServeMux, name string, call func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		err := gob.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			out, err = call(r.Context(), in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = gob.NewEncoder(w).Encode(out) // the caller sees a broken answer
	})
}

// Close lets the calls in flight finish, briefly, and removes the socket.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	_ = s.listener.Close() // if it was never served
	return s.lock.Unlock()
}
