package inspector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"hookloupe/capture/tunnel"
)

// TunnelOpener is a Service that can give a running listener a public URL. The
// errors wrap ErrNotListening if no listener is running.
type TunnelOpener interface {
	// QuickTunnelParties names all who may carry the traffic after OpenQuickTunnel,
	// in the order in which they are tried. It contacts nobody, and returns the
	// error that OpenQuickTunnel would.
	QuickTunnelParties(ctx context.Context) ([]string, error)
	// OpenQuickTunnel starts a tunnel that needs no account, and returns at once.
	// Status shows how it goes. If it fails, the listener keeps running.
	OpenQuickTunnel(ctx context.Context) error
}

// tunnelRunner runs the tunnels of a listener, one at a time.
type tunnelRunner struct {
	// next holds a tunnel that was asked for and has not started.
	next chan tunnel.Tunnel
	// opening makes the test for a tunnel and the request for one a single step.
	opening sync.Mutex
}

// runTunnels runs the configured tunnel, and any that is opened later, until ctx ends.
func (in *Inspector) runTunnels(ctx context.Context) {
	hooks := tunnel.Hooks{Serve: in.serveTunnel, Report: in.monitor.tunnelChanged, Warn: in.monitor.tunnelWarned}
	if in.config.Tunnel != nil {
		if err := in.config.Tunnel.Run(ctx, hooks); err != nil && in.config.NeedTunnel && in.monitor.lastOnlineURL() == "" {
			in.fail(err)
			return
		}
	}
	for {
		select {
		case t := <-in.tunnels.next:
			_ = t.Run(ctx, hooks) // it has reported the failure
		case <-ctx.Done():
			return
		}
	}
}

// QuickTunnelParties implements TunnelOpener.
func (in *Inspector) QuickTunnelParties(context.Context) ([]string, error) {
	_, parties, err := in.newQuickTunnel()
	return parties, err
}

// OpenQuickTunnel implements TunnelOpener.
func (in *Inspector) OpenQuickTunnel(context.Context) error {
	in.tunnels.opening.Lock()
	defer in.tunnels.opening.Unlock()
	t, _, err := in.newQuickTunnel()
	if err != nil {
		return err
	}
	in.monitor.tunnelRequested()
	in.tunnels.next <- t // there is room, since the last one has started and failed
	return nil
}

func (in *Inspector) newQuickTunnel() (tunnel.Tunnel, []string, error) {
	switch state := in.monitor.tunnelState(); {
	case state.Phase != tunnel.Off && state.Phase != tunnel.Failed:
		return nil, nil, fmt.Errorf("the listener already has a tunnel, which is %s; to use another, restart it with --tunnel quick", state.Phase)
	case in.config.PublicURL != "":
		return nil, nil, fmt.Errorf("the listener already has the public URL %s; for another, restart it with --tunnel quick", in.config.PublicURL)
	case in.config.QuickTunnel == nil:
		return nil, nil, errors.New("this listener cannot open a tunnel; start 'hookloupe --tunnel quick'")
	}
	return in.config.QuickTunnel(in.endpoints())
}

// PublicURLs yields the public URL once it reaches the listener, and then each new
// one, until ctx ends. That is a connected tunnel's URL, or without a tunnel
// Config.PublicURL. A slow caller delays nothing, and gets only the latest.
func (in *Inspector) PublicURLs(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		for last := ""; ctx.Err() == nil; {
			state, changed := in.monitor.watchTunnel()
			if state.URL != "" && state.URL != last && state.Phase != tunnel.Down {
				if last = state.URL; !yield(last) {
					return
				}
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
}

// localOrigin is the origin of the requests on the local address. They come through
// the user's own proxy, unless its URL has turned out to be the tunnel's.
func (in *Inspector) localOrigin() string {
	if in.config.PublicURL == "" || in.monitor.lastOnlineURL() == in.config.PublicURL {
		return ""
	}
	return in.config.PublicURL
}

// maxTunnelWarnings is how many of a tunnel's warnings the status keeps.
const maxTunnelWarnings = 4

// tunnelWatch is the monitor's record of the tunnel. The monitor's mutex guards it.
type tunnelWatch struct {
	tunnel.State
	// changed is closed, and replaced, when State changes.
	changed chan struct{}
	// proxyURL is Config.PublicURL.
	proxyURL string
	// onlineURL is the URL that was last online, and previousURL the one before it.
	onlineURL, previousURL string
	warnings               []string
}

func newTunnelWatch(config Config, now time.Time) tunnelWatch {
	w := tunnelWatch{changed: make(chan struct{}), proxyURL: config.PublicURL}
	w.State = tunnel.State{Phase: tunnel.Off, URL: config.PublicURL, Since: now, Reason: config.TunnelNote}
	if config.Tunnel != nil {
		w.State = tunnel.State{Phase: tunnel.Connecting, Since: now}
		if config.TunnelNote != "" {
			w.warnings = []string{config.TunnelNote}
		}
	}
	return w
}

func (w *tunnelWatch) set(state tunnel.State) {
	w.State = state
	close(w.changed)
	w.changed = make(chan struct{})
}

// tunnelRequested shows a tunnel as connecting at once. The tunnel sends the notice when it starts.
func (m *monitor) tunnelRequested() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tunnel.set(tunnel.State{Phase: tunnel.Connecting, Since: time.Now()})
}

func (m *monitor) tunnelChanged(state tunnel.State) {
	notice := TunnelNotice{State: state}
	m.mu.Lock()
	switch w := &m.tunnel; {
	case state.Phase == tunnel.Online:
		if w.onlineURL != "" && w.onlineURL != state.URL {
			notice.PreviousURL, w.previousURL = w.onlineURL, w.onlineURL
		}
		w.onlineURL = state.URL
	case state.Phase == tunnel.Failed && w.proxyURL != "" && w.proxyURL != w.onlineURL:
		notice.URL = w.proxyURL
		notice.Reason += fmt.Sprintf(". If %s is your own proxy, it still works, and --tunnel none skips the tunnel", w.proxyURL)
	}
	m.tunnel.set(notice.State)
	m.mu.Unlock()
	m.notify(Notice{Tunnel: &notice})
}

// tunnelWarned keeps a warning in the status, and sends it as a notice, once.
func (m *monitor) tunnelWarned(text string) {
	m.mu.Lock()
	isNew := !slices.Contains(m.tunnel.warnings, text)
	if isNew {
		all := append(slices.Clip(m.tunnel.warnings), text)
		m.tunnel.warnings = all[max(0, len(all)-maxTunnelWarnings):]
	}
	m.mu.Unlock()
	if isNew {
		m.notify(Notice{Warning: text})
	}
}

// watchTunnel returns the state, and a channel that is closed when it changes.
func (m *monitor) watchTunnel() (tunnel.State, <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tunnel.State, m.tunnel.changed
}

// lastOnlineURL returns "" if no tunnel has been online.
func (m *monitor) lastOnlineURL() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tunnel.onlineURL
}

func (m *monitor) tunnelState() tunnel.State {
	state, _ := m.watchTunnel()
	return state
}
