//go:build unix

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARegisteredWebhookFollowsTheTunnelAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	requireSDKs(t)
	u, h := newUser(t), newHandler(t, nil)
	c, s := installCloudflared(u), newStripeAPI(u)
	start := func() *listener {
		// The long interval shows that pushing works, and that catching up needs no poll.
		return u.listen("--tunnel", "quick", "--register", "stripe://?interval=1h&endpoint="+s.URL, "-f", h.URL, "--sign-secret", sdkSecret)
	}
	reach := func(publicURL string) providerHook {
		s.route(publicURL, c.edge.URL)
		return s.awaitWebhooks(publicURL + "/")[0]
	}

	l := start()
	first := reach(c.awaitURL())
	l.stderr.await(t, "registered a webhook")
	s.happen(1)
	u.await(1, "delivered")

	assert.Equal(t, first.id, reach(c.changeURL()).id)
	s.happen(1)
	u.await(2, "delivered")

	l.kill()
	s.happen(1)
	l = start()
	assert.NotEqual(t, first.id, reach(c.awaitURL()).id)
	l.stderr.await(t, "registered a webhook")
	s.happen(1)
	got := h.await(4)
	l.interrupt(t)

	assert.Empty(t, s.webhooks())
	assert.Equal(t, numbersFrom(1, 4), numbers(t, got))
	var verdicts []string
	for _, e := range u.list() {
		verdicts = append(verdicts, e.Verdict)
	}
	assert.Equal(t, []string{"valid", "valid", "trusted", "valid"}, verdicts)
	var cases []sdkCase
	for _, r := range got {
		cases = append(cases, sdkCases("stripe", h.URL, r, true)...)
	}
	verifyWithSDKs(t, cases)
	assert.NotContains(t, u.read("events.db")+l.stderr.String()+l.stdout.String(), "whsec_madebystripe")
}
