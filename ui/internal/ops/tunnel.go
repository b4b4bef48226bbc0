package ops

import (
	"context"
	"errors"
	"fmt"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/ui/config"
)

// QuickTunnelParties names all who may see the traffic after OpenQuickTunnel, in the
// order in which they are tried: "Cloudflare", "localhost.run" or both. It contacts
// nobody. If OpenQuickTunnel would refuse, it returns the same error.
func (s *Session) QuickTunnelParties(ctx context.Context) ([]string, error) {
	opener, ok := s.direct.(inspector.TunnelOpener)
	if !ok || s.view.guarded() {
		return nil, inspector.ErrNotListening
	}
	return opener.QuickTunnelParties(ctx)
}

// OpenQuickTunnel does for a running listener without a public URL what --tunnel
// quick does at the start. It returns at once, and Status shows how it goes.
func (s *Session) OpenQuickTunnel(ctx context.Context) error {
	opener, ok := s.direct.(inspector.TunnelOpener)
	if !ok || s.view.guarded() {
		return inspector.ErrNotListening
	}
	return opener.OpenQuickTunnel(ctx)
}

// chooseTunnel fills in the public side of a listener's config.
func chooseTunnel(c *inspector.Config, s *config.Settings) error {
	c.PublicURL = s.PublicURL
	c.QuickTunnel = func(endpoints []capture.Endpoint) (tunnel.Tunnel, []string, error) {
		t, kind, err := newTunnel(tunnel.Quick, "", endpoints)
		if err != nil {
			return nil, nil, err
		}
		return t, kind.ThirdParties(), nil
	}
	switch s.Tunnel {
	case "none":
		return nil
	case "auto":
		chooseAutoTunnel(c)
		return nil
	}
	t, kind, err := newTunnel(s.Tunnel, s.PublicURL, c.Endpoints)
	if err != nil {
		return err
	}
	c.Tunnel, c.NeedTunnel = t, true
	if kind.TakesURL {
		c.PublicURL = ""
	} else if s.PublicURL != "" {
		c.TunnelNote = fmt.Sprintf("--tunnel %s chooses its own URL, so --public-url applies only to requests on the local address", kind.Name)
	}
	return nil
}

// newTunnel returns the tunnel that the user asked for by name.
func newTunnel(name, publicURL string, endpoints []capture.Endpoint) (tunnel.Tunnel, tunnel.Kind, error) {
	kind, err := tunnel.Lookup(name)
	if err != nil {
		return nil, kind, err
	}
	if err := checkExposure(endpoints); err != nil && !kind.MayExposeApp {
		return nil, kind, fmt.Errorf("no tunnel was opened: %w", err)
	}
	t, err := kind.New(publicURL)
	return t, kind, err
}

// chooseAutoTunnel takes ngrok if the user has set it up, and never another third
// party. c.PublicURL stays, since it may be the user's own proxy and not ngrok's domain.
func chooseAutoTunnel(c *inspector.Config) {
	t, _, err := newTunnel("ngrok", c.PublicURL, c.Endpoints)
	switch exposure := checkExposure(c.Endpoints); {
	case errors.Is(err, tunnel.ErrNoNgrokToken):
		if c.PublicURL == "" {
			c.TunnelNote = "local only: for a public URL, pass --tunnel quick or set NGROK_AUTHTOKEN"
		}
	case err != nil:
		c.TunnelNote = "local only: " + err.Error()
	case exposure != nil:
		c.TunnelNote = "local only: " + exposure.Error() + ", or pass --tunnel ngrok"
	default:
		c.Tunnel = t
	}
}

// checkExposure is the rule against exposing a whole app. It returns an error
// if, with a public URL, strangers could pick any path of a target.
func checkExposure(endpoints []capture.Endpoint) error {
	for _, endpoint := range endpoints {
		if !endpoint.Unguarded() {
			continue
		}
		sender, err := replay.NewSender(endpoint.Route)
		if err != nil {
			continue // Open reports a bad route
		}
		step := "add --secret"
		if endpoint.AcceptInvalid {
			step = "use --secret without --accept-invalid"
		}
		for _, target := range sender.Targets {
			if target.AnyPath {
				return fmt.Errorf("unchecked requests could reach any path of %s; %s, or give the target a path such as /webhooks", target.Name, step)
			}
		}
	}
	return nil
}
