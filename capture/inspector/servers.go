package inspector

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"strings"
	"time"
)

// acceptWarningInterval is the least time between two warnings about one server's
// temporary accept errors, which net/http retries many times a second.
const acceptWarningInterval = 10 * time.Second

// Supervise runs server on l in the background, until the caller closes the
// server. What the server logs, such as a panic, becomes a warning. If it stops
// for any other reason, Run returns an error that begins with name.
func (in *Inspector) Supervise(name string, server *http.Server, l net.Listener) {
	in.supervise(name, server, l, (*http.Server).Serve)
}

func (in *Inspector) supervise(name string, server *http.Server, l net.Listener, serve func(*http.Server, net.Listener) error) {
	server.ErrorLog = in.errorLog(name)
	go func() { in.serverStopped(name, serve(server, l)) }()
}

// serveLocal captures the requests that arrive on the local address.
func (in *Inspector) serveLocal() {
	if server := in.addServer(in.localOrigin); server != nil {
		in.supervise("the server on "+in.listener.Addr().String(), server, in.listener, in.senderCap.Serve)
	}
}

// serveTunnel captures the requests that arrive on l, until the tunnel closes l
// or the inspector stops.
func (in *Inspector) serveTunnel(l net.Listener, origin func() string) {
	const name = "the tunnel's server"
	server := in.addServer(origin)
	if server == nil {
		return
	}
	server.ErrorLog = in.errorLog(name)
	go func() {
		if err := in.senderCap.Serve(server, l); !errors.Is(err, net.ErrClosed) {
			in.serverStopped(name, err)
			return
		}
		// The tunnel closed l, and reports its own state. Let the requests in flight finish.
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		delete(in.servers, server)
	}()
}

// serverStopped takes the result of Serve, and ends Run unless the server was closed on purpose.
func (in *Inspector) serverStopped(name string, err error) {
	if !errors.Is(err, http.ErrServerClosed) {
		in.fail(fmt.Errorf("%s stopped accepting connections: %w; start hookloupe again", name, err))
	}
}

// fail makes Run stop and return err, unless an earlier failure already has.
func (in *Inspector) fail(err error) {
	select {
	case in.failed <- err:
	default:
	}
}

// addServer returns a new capture server that Run will shut down, or nil if Run is stopping.
func (in *Inspector) addServer(origin func() string) *http.Server {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.servers == nil {
		return nil
	}
	server := in.handler.Server(origin)
	in.servers[server] = true
	return server
}

// takeServers returns the capture servers, and prevents new ones.
func (in *Inspector) takeServers() []*http.Server {
	in.mu.Lock()
	defer in.mu.Unlock()
	var servers []*http.Server
	for server := range in.servers {
		servers = append(servers, server)
	}
	in.servers = nil
	return servers
}

func (in *Inspector) errorLog(name string) *log.Logger {
	return log.New(&warningWriter{name: name, monitor: in.monitor}, "", 0)
}

// warningWriter turns each entry of a server's ErrorLog into a warning. Its
// log.Logger serializes the calls of Write.
type warningWriter struct {
	name            string
	monitor         *monitor
	lastAcceptError time.Time
}

func (w *warningWriter) Write(entry []byte) (int, error) {
	text, _, _ := strings.Cut(string(entry), "\n") // without a panic's stack
	text = strings.TrimPrefix(text, "http: ")
	if strings.HasPrefix(text, "Accept error") {
		if time.Since(w.lastAcceptError) < acceptWarningInterval {
			return len(entry), nil
		}
		w.lastAcceptError = time.Now()
	}
	w.monitor.announce(w.name + ": " + text)
	return len(entry), nil
}
