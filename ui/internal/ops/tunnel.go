package ops

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/ui/config"
)

// chooseTunnel fills in the public side of a listener's config.
func chooseTunnel(c *inspector.Config, s *config.Settings) error {
	c.PublicURL = s.PublicURL
	if s.Tunnel == "none" {
		return nil
	}
	if strings.HasPrefix(s.Tunnel, "ssh:") {
		ssh, err := tunnel.ParseSSH(s.Tunnel)
		if err == nil {
			ssh.URL, c.Tunnel, c.NeedTunnel, c.PublicURL = s.PublicURL, ssh, true, ""
		}
		return err
	}
	token, err := tunnel.NgrokToken()
	if s.Tunnel == "ngrok" && token == "" {
		return cmp.Or(err, errors.New("--tunnel ngrok needs a token; set NGROK_AUTHTOKEN or run 'ngrok config add-authtoken', or use --tunnel none"))
	}
	switch exposed := exposedTarget(c.Endpoints); {
	case err != nil:
		c.TunnelNote = "local only: " + err.Error()
	case token == "" && s.PublicURL == "":
		c.TunnelNote = "local only: no ngrok token; for a public URL, set NGROK_AUTHTOKEN"
	case token == "":
	case s.Tunnel == "auto" && exposed != "":
		c.TunnelNote = fmt.Sprintf("local only: unchecked requests could reach any path of %s; add --secret, give the target a path, or pass --tunnel ngrok", exposed)
	default:
		c.Tunnel, c.NeedTunnel, c.PublicURL = tunnel.Ngrok{Token: token, URL: s.PublicURL}, s.Tunnel == "ngrok", ""
	}
	return nil
}

// exposedTarget names a target of which strangers could pick any path.
func exposedTarget(endpoints []capture.Endpoint) string {
	for _, endpoint := range endpoints {
		sender, err := replay.NewSender(endpoint.Route)
		if err != nil || !endpoint.Unguarded() {
			continue // Open reports a bad route
		}
		for _, target := range sender.Targets {
			if target.AnyPath {
				return target.Name
			}
		}
	}
	return ""
}
