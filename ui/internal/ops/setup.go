package ops

import (
	"context"
	"slices"

	"hookloupe/capture"
)

// Setup is what a new user must know about the running listener, besides its status.
type Setup struct {
	// Checked counts the endpoints that have a secret, of all Endpoints.
	Checked, Endpoints int
	// Signs is set if there is a secret to sign a sample with.
	Signs bool
	// Registers is set if the listener keeps a webhook at a provider.
	Registers bool
	// Parties may see the traffic after OpenQuickTunnel. NoTunnel is why that would refuse.
	Parties  []string
	NoTunnel error
}

// Setup describes the running listener. It contacts nobody else.
func (s *Session) Setup(ctx context.Context) (Setup, error) {
	endpoints, err := s.service.Endpoints(ctx)
	setup := Setup{
		Endpoints: len(endpoints),
		Registers: slices.ContainsFunc(endpoints, func(e capture.Endpoint) bool { return e.Registered > 0 }),
	}
	for _, e := range endpoints {
		if len(e.Verify.Secrets)+e.Registered > 0 {
			setup.Checked++
		}
		setup.Signs = setup.Signs || setup.Checked > 0 || e.Verify.SignSecret.Value != ""
	}
	setup.Parties, setup.NoTunnel = s.QuickTunnelParties(ctx)
	return setup, err
}
