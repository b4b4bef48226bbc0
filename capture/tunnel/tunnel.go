// Package tunnel brings public requests to this machine. A tunnel is a
// listener, a URL and a state.
package tunnel

import (
	"context"
	"net"
	"time"
)

// Phase says whether public requests can arrive.
type Phase string

// The phases of a tunnel.
const (
	Off        Phase = "off"        // no tunnel was asked for
	Connecting Phase = "connecting" // the first attempt is under way
	Online     Phase = "online"     // the public URL reaches this process
	Down       Phase = "down"       // it does not, and the tunnel is retrying
	Failed     Phase = "failed"     // the tunnel has stopped retrying
)

// State is a tunnel's phase, with its URL and the reason for a failure.
type State struct {
	Phase Phase
	// URL is the public origin, without a final slash. It is kept while Down.
	URL string
	// Since is when this phase began. Failed reconnects do not change it.
	Since time.Time
	// Reason is set while Down or Failed: one line with the cause and the next
	// step. It holds no credential and no control character.
	Reason string
}

// Hooks is how a tunnel passes its listeners and states to the caller. No hook
// may block. Serve and Report are required, and are called on the goroutine of Run.
type Hooks struct {
	// Serve is called for each listener that carries public requests, before
	// Online is reported. origin gives the current public URL, on any
	// goroutine. The tunnel closes the listener when it is done with it,
	// and Accept must then return net.ErrClosed. Any other permanent error from
	// Accept stops hookloupe.
	Serve func(l net.Listener, origin func() string)
	// Report is called for each change of state, in order.
	Report func(State)
	// Warn, if set, is called on any goroutine with one line about something that
	// does not stop the tunnel yet. The same line can come again.
	Warn func(string)
}

// Tunnel carries public requests to a local listener.
type Tunnel interface {
	// Run blocks until ctx ends, when it closes its listeners and connections
	// and returns nil; or until the tunnel fails permanently, when it reports
	// Failed and returns the same line as an error.
	Run(ctx context.Context, hooks Hooks) error
}
