package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui/config"
	"hookloupe/verify"
)

// Choosing a tunnel dials nothing; only Run would.
func TestAutoTunnelNeverExposesEveryPath(t *testing.T) {
	t.Setenv("NGROK_AUTHTOKEN", "made-up")
	secret := verify.Config{Secrets: []verify.Secret{{Value: "s"}}}
	for name, c := range map[string]struct {
		tunnel   string
		endpoint capture.Endpoint
		public   bool
	}{
		"capture only":   {"auto", capture.Endpoint{}, true},
		"a fixed path":   {"auto", capture.Endpoint{Route: replay.Route{Targets: []string{"3000/hooks"}}}, true},
		"a secret":       {"auto", capture.Endpoint{Route: replay.Route{Targets: []string{"3000"}, Verify: secret}}, true},
		"any path":       {"auto", capture.Endpoint{Route: replay.Route{Targets: []string{"3000"}}}, false},
		"accept invalid": {"auto", capture.Endpoint{Route: replay.Route{Targets: []string{"3000"}, Verify: secret}, AcceptInvalid: true}, false},
		"asked for":      {"ngrok", capture.Endpoint{Route: replay.Route{Targets: []string{"3000"}}}, true},
	} {
		got := inspector.Config{Endpoints: []capture.Endpoint{c.endpoint}}
		require.NoError(t, chooseTunnel(&got, &config.Settings{Tunnel: c.tunnel}), name)
		assert.Equal(t, c.public, got.Tunnel != nil, name)
		assert.Equal(t, c.tunnel == "ngrok", got.NeedTunnel, name)
		if !c.public {
			assert.Contains(t, got.TunnelNote, "any path of http://localhost:3000", name)
		}
	}
}
