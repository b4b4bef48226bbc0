package ops

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestSendSampleSuitsTheListener(t *testing.T) {
	route := func(path, provider, secret string) replay.Route {
		return replay.Route{Path: path, Verify: verify.Config{Provider: provider, Secrets: []verify.Secret{{Value: secret}}}}
	}
	for _, c := range []struct {
		route               replay.Route
		publicURL, provider string
		verdict             verify.Verdict
	}{
		{replay.Route{}, "", "", verify.Unchecked},
		{replay.Route{Verify: verify.Config{Provider: "clerk"}}, "", "clerk", verify.Unchecked},
		{route("", "", "mine"), "", "generic", verify.Valid},
		{route("", "", "whsec_mine"), "", "stripe", verify.Valid},
		{route("/gh", "github", "mine"), "", "github", verify.Valid},
		{route("/sms", "twilio", "mine"), "https://hooks.example.com", "twilio", verify.Valid},
	} {
		listener, err := inspector.Open(inspector.Config{
			DB: filepath.Join(t.TempDir(), "events.db"), Addr: "127.0.0.1:0", PublicURL: c.publicURL,
			Endpoints: []capture.Endpoint{{Route: c.route}},
		})
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- listener.Run(ctx, ctx) }()

		sent, err := Attach(listener).SendSample(ctx)
		require.NoError(t, err)
		assert.Equal(t, event.ID(1), sent.Event.ID)
		assert.Equal(t, c.provider, sent.Event.Provider)
		assert.Equal(t, c.verdict, sent.Event.Verdict, c.provider)
		assert.Equal(t, c.verdict == verify.Valid, sent.Signed, c.provider)
		stop()
		require.NoError(t, <-stopped)
		require.NoError(t, listener.Close())
	}
}
