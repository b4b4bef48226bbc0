package ops

import (
	"context"
	"errors"
	"slices"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/ui/config"
	"hookloupe/ui/control"
)

// ListenOptions is what a listener starts with.
type ListenOptions struct {
	Settings *config.Settings
	// Reload reads the settings again, when the user asks for new secrets.
	Reload func() (*config.Settings, error)
	// Notify, if set, is called with everything that happens, and must not
	// block. Mask a notice with View.Notice before showing it.
	Notify func(inspector.Notice)
	View   View
}

// Listener is a listener in this process, and a session on its database.
type Listener struct {
	*Session
	inspector *inspector.Inspector
	socket    *control.Server
}

// Listen opens the database, the control socket and the local address. No
// webhook is served before Run.
func Listen(options ListenOptions) (*Listener, error) {
	settings := options.Settings
	endpoints, err := settings.Endpoints(nil)
	if err != nil {
		return nil, err
	}
	sources, brokers, err := settings.Sources(endpoints)
	if err != nil {
		return nil, err
	}
	c := inspector.Config{
		DB: settings.DB, Project: settings.Project(), Addr: settings.Addr, Endpoints: endpoints, Retain: settings.Retain,
		From: brokers, Sources: sources, MetricsAddr: settings.MetricsAddr, Notify: options.Notify,
		Reload: func() ([]capture.Endpoint, error) {
			reloaded, err := options.Reload()
			if err != nil {
				return nil, err
			}
			return reloaded.Endpoints(nil)
		},
	}
	if err := chooseTunnel(&c, settings); err != nil {
		return nil, err
	}
	if c.Tunnel == nil && c.PublicURL == "" && slices.ContainsFunc(endpoints, func(e capture.Endpoint) bool { return e.Registered > 0 }) {
		return nil, errors.New("--register needs a public URL; add --tunnel quick, or fetch the events without one with --from")
	}
	socket, err := control.Claim(c.DB)
	if err != nil {
		return nil, err
	}
	in, err := inspector.Open(c)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	if err := settings.IgnoreDataInGit(); err != nil {
		return nil, errors.Join(err, socket.Close(), in.Close())
	}
	socket.Serve(in)
	return &Listener{Session: withSettings(in, settings, options.View), inspector: in, socket: socket}, nil
}

// Run serves until stop ends, and then finishes the requests and deliveries in
// flight. Ending abort cuts those short.
func (l *Listener) Run(stop, abort context.Context) error { return l.inspector.Run(stop, abort) }

// Close releases the socket, the database and the address.
func (l *Listener) Close() error { return errors.Join(l.socket.Close(), l.inspector.Close()) }
