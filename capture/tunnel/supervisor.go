package tunnel

import (
	"context"
	"net"
	"strings"
	"time"
)

const (
	// connectTimeout is how long a program gets to connect.
	connectTimeout = 20 * time.Second
	// checkInterval is the time between two questions to a program about its connection.
	checkInterval = 2 * time.Second
)

// stableAfter is how long a connection must last for the backoff to start again.
// A program that connects and then exits at once must not ask for a new URL twice a second.
const stableAfter = 10 * time.Second

// connector runs a program once, tells link about its connection, and returns why it ended.
type connector func(ctx context.Context, l *link) *failure

// link joins the successive runs of a tunnel's program to one local listener.
type link struct {
	// local is the loopback address that the program forwards to.
	local string
	// wasOnline is set once any run has connected.
	wasOnline bool

	state *status
	serve func()
	// connectedAt is when the current run first connected, or zero.
	connectedAt time.Time
}

// online reports that url reaches the local listener.
func (l *link) online(url string) {
	l.state.setOrigin(url)
	if !l.wasOnline { // until now requests have waited, since their URL was not known
		l.wasOnline = true
		l.serve()
	}
	if l.connectedAt.IsZero() {
		l.connectedAt = time.Now()
	}
	l.state.online()
}

// down reports that requests cannot arrive now.
func (l *link) down(f *failure) { l.state.down(f.Error()) }

// supervisor keeps a tunnel's program running.
type supervisor struct {
	connect    connector
	maxBackoff time.Duration
	// origin, if set, replaces the tunnel's URL as the origin of its requests.
	origin func() string
}

// Run implements Tunnel.
func (s supervisor) Run(ctx context.Context, hooks Hooks) error {
	state := &status{report: hooks.Report}
	state.connecting()
	local, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return state.fail("cannot open a local port for the tunnel: " + err.Error())
	}
	defer local.Close()
	if s.origin == nil {
		s.origin = state.origin
	}
	l := &link{local: local.Addr().String(), state: state, serve: func() { hooks.Serve(local, s.origin) }}
	for wait := minBackoff; ; wait = min(2*wait, s.maxBackoff) {
		l.connectedAt = time.Time{}
		f := s.connect(ctx, l)
		switch {
		case ctx.Err() != nil:
			return nil
		case f.permanent:
			return state.fail(f.Error())
		case !l.connectedAt.IsZero() && time.Since(l.connectedAt) > stableAfter:
			wait = minBackoff
		}
		l.down(f)
		select {
		case <-time.After(max(wait, f.retryAfter)):
		case <-ctx.Done():
			return nil
		}
	}
}

// programTunnel returns a tunnel that, on each attempt, takes the first of the
// kinds that connects, starting with the one that last did. It fails only if all
// of them fail permanently.
func programTunnel(candidates []Kind) Tunnel {
	connectors := make([]connector, len(candidates))
	for i := range candidates {
		connectors[i] = candidates[i].newConnector()
	}
	return supervisor{maxBackoff: maxBackoff, connect: func(ctx context.Context, l *link) *failure {
		all := failure{permanent: true}
		var reasons []string
		for i, connect := range connectors {
			f := connect(ctx, l)
			if ctx.Err() != nil {
				return f
			}
			if !l.connectedAt.IsZero() {
				connectors[0], connectors[i] = connect, connectors[0]
				f.permanent = f.permanent && len(connectors) == 1
				return f
			}
			reasons = append(reasons, f.Error())
			all.permanent = all.permanent && f.permanent
			all.retryAfter = max(all.retryAfter, f.retryAfter)
		}
		all.cause = strings.Join(reasons, ". Also: ")
		return &all
	}}
}
