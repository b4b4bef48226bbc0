package control

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
)

// Server is the socket of one database.
type Server struct {
	listener *socketListener
	http     *http.Server
	// unbound is why Claim could not bind the socket.
	unbound error
	// failed receives the error that stopped a server without a supervisor.
	failed chan error
}

// Claim locks and binds the database's socket. Call it before opening the file:
// other commands then wait at the socket, and leave the file's lock free.
//
// It fails if another listener has the socket, but not if the socket cannot be bound.
// Serve keeps trying to bind it, as it does when the socket is removed, and an
// *inspector.Inspector has a warning meanwhile.
func Claim(db string) (*Server, error) {
	path, err := socketPath(db)
	if err != nil {
		return nil, err
	}
	return claim(db, path)
}

func claim(db, path string) (*Server, error) {
	listener := newSocketListener(path)
	err := listener.repair()
	if errors.Is(err, errClaimed) {
		return nil, fmt.Errorf("another hookloupe is listening on %s; "+
			"watch it with 'hookloupe browse', stop it, or choose another file with --db", db)
	}
	server := &http.Server{ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: time.Minute}
	return &Server{listener: listener, http: server, unbound: err, failed: make(chan error, 1)}, nil
}

// supervisor is a Service that stops when one of its servers fails, as an
// *inspector.Inspector does.
type supervisor interface {
	Supervise(name string, server *http.Server, l net.Listener)
	ReportSocket(err error)
}

var _ supervisor = (*inspector.Inspector)(nil)

// Serve serves the calls of service in the background, until Close. If the socket
// fails and service is an *inspector.Inspector, its Run returns the error. For
// any other service, Close returns it.
func (s *Server) Serve(service inspector.Service) {
	closing, cancel := context.WithCancel(context.Background())
	s.http.RegisterOnShutdown(cancel)
	s.http.Handler = newHandler(closing, service)
	if owner, ok := service.(supervisor); ok {
		owner.ReportSocket(s.unbound)
		s.listener.report = owner.ReportSocket
		owner.Supervise("the control socket", s.http, s.listener)
		return
	}
	go func() {
		if err := s.http.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- fmt.Errorf("the control socket stopped accepting connections: %w", err)
		}
	}()
}

// changeLog is a Service that knows which events have changed, as an *inspector.Inspector does.
type changeLog interface {
	Changes(ctx context.Context, since uint64) (storage.Changes, error)
}

// newHandler routes each call to service. An unknown call, or one that needs a
// later protocol, gets 404 and has no effect. The calls that wait return when closing ends.
func newHandler(closing context.Context, service inspector.Service) http.Handler {
	mux := http.NewServeMux()
	handle(mux, statusCall, func(ctx context.Context, _ none) (inspector.Status, error) {
		return service.Status(ctx)
	})
	handle(mux, pageCall, service.Page)
	handle(mux, selectCall, func(ctx context.Context, s selection) (storage.Page, error) {
		return service.Page(ctx, s.query())
	})
	handle(mux, recordCall, func(ctx context.Context, o storage.Outcome) (none, error) {
		return none{}, service.Record(ctx, o)
	})
	handle(mux, importCall, service.Import)
	handle(mux, doCall, service.Do)
	handle(mux, endpointsCall, func(ctx context.Context, _ none) ([]capture.Endpoint, error) {
		return service.Endpoints(ctx)
	})
	if service, ok := service.(committer); ok {
		handleCommits(closing, mux, service)
	}
	if service, ok := service.(changeLog); ok {
		handle(mux, changesCall, service.Changes)
	}
	if opener, ok := service.(inspector.TunnelOpener); ok {
		handle(mux, tunnelPartiesCall, func(ctx context.Context, _ none) ([]string, error) {
			return opener.QuickTunnelParties(ctx)
		})
		handle(mux, openTunnelCall, func(ctx context.Context, _ none) (none, error) {
			return none{}, opener.OpenQuickTunnel(ctx)
		})
	}
	if service, ok := service.(feeder); ok {
		handleFeed(closing, mux, service)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setProtocol(w.Header())
		mux.ServeHTTP(w, r)
	})
}

// handle serves a call under every protocol from its first to the current one.
func handle[In, Out any](mux *http.ServeMux, c call[In, Out], run func(context.Context, In) (Out, error)) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		var in In
		var out Out
		ctx, done := storage.HoldPage(r.Context())
		defer done()
		err := gob.NewDecoder(r.Body).Decode(&in)
		if err == nil {
			out, err = run(ctx, in)
		}
		// A suspended command must not keep its page's memory from other readers. It reads again.
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(callTimeout))
		// If encoding fails, the client reports the incomplete body.
		switch {
		case err == nil:
			_ = gob.NewEncoder(w).Encode(out)
		case protocolOf(r.Header) < typedErrorsProtocol:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		default:
			w.WriteHeader(http.StatusInternalServerError)
			_ = gob.NewEncoder(w).Encode(failure[Out]{Result: out, Err: encodeError(err)})
		}
	}
	for version := c.minProtocol; version <= currentProtocol; version++ {
		mux.HandleFunc("POST "+c.needing(version).path(), handler)
	}
}

// Close waits up to a second for the calls in flight, and removes the socket.
func (s *Server) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	_ = s.listener.Close() // if it was never served
	select {
	case err := <-s.failed:
		return errors.Join(err, s.listener.lock.Unlock())
	default:
		return s.listener.lock.Unlock()
	}
}
