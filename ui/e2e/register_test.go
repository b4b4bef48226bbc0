package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const registeredURL = "https://laptop.example.com"

// listenRegistered starts a listener that the provider can reach at a public URL.
func (u *user) listenRegistered(p *providerAPI, publicURL, address string, more ...string) *listener {
	l := u.listen(append([]string{"--public-url", publicURL, "--register", address}, more...)...)
	p.route(publicURL, l.url)
	return l
}

func (l *listener) interrupt(t *testing.T) {
	t.Helper()
	require.NoError(t, l.Process.Signal(os.Interrupt))
	require.NoError(t, l.wait(), l.stderr.String())
}

func TestRegisterAsksForTheTypesThatEventsCovers(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s, g := newStripeAPI(u), newGitHubAPI(u)
	l := u.listenRegistered(&s.providerAPI, registeredURL, s.address()+"&path=/stripe", "--events", "checkout.session.async_*,invoice.paid")
	assert.Equal(t,
		[]string{"checkout.session.async_payment_failed", "checkout.session.async_payment_succeeded", "invoice.paid"},
		s.awaitWebhooks(registeredURL + "/stripe")[0].types)
	l.interrupt(t)
	assert.Empty(t, s.webhooks())

	l = u.listenRegistered(&g.providerAPI, registeredURL, g.address(), "--events", "pull_request.opened,pull_request.closed,push")
	assert.Equal(t, []string{"pull_request", "push"}, g.awaitWebhooks(registeredURL + "/")[0].types)
	l.interrupt(t)
	assert.Empty(t, g.webhooks())
}

func TestSendersGet503UntilTheWebhookHasASecret(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	s := newStripeAPI(u)
	allow := make(chan struct{})
	s.setTrap(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			<-allow
		}
		return false
	})
	l := u.listenRegistered(&s.providerAPI, registeredURL, s.address(), "-f", h.URL)
	stranger := post("/admin", `{"id":"evt_1"}`)
	assert.Equal(t, 503, send(t, l.url, stranger))
	close(allow)
	l.stderr.await(t, "registered a webhook")
	assert.Equal(t, 401, send(t, l.url, stranger))
	assert.Equal(t, 401, send(t, l.url, stripeEvent("whsec_guessed", `{"id":"evt_1"}`, time.Now())))
	assert.Empty(t, h.received())
}

func TestRegisterCatchesUpOnGitHubAfterAKill(t *testing.T) {
	t.Parallel()
	for name, nextURL := range map[string]string{"same URL": registeredURL, "new URL": "https://later.example.com"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, h := newUser(t), newHandler(t, nil)
			g := newGitHubAPI(u)
			g.addHook("7", "https://ci.example.com/hook", "not ours")
			args := []string{"-f", h.URL, "--sign-secret", "the handler's"}
			l := u.listenRegistered(&g.providerAPI, registeredURL, g.address(), args...)
			l.stderr.await(t, "registered a webhook")
			first := g.webhooks()[1]
			g.happen(2)
			u.await(2, "delivered")
			l.kill()
			g.route(registeredURL, "")
			g.happen(3)

			l = u.listenRegistered(&g.providerAPI, nextURL, g.address(), args...)
			l.stderr.await(t, "registered a webhook")
			g.awaitWebhooks("https://ci.example.com/hook", nextURL+"/")
			g.happen(1)
			got := h.await(6)
			l.interrupt(t)

			assert.Equal(t, numbersFrom(1, 6), numbers(t, got))
			for _, r := range got {
				assert.Equal(t, []string{"sha256=" + hexHMAC("the handler's", r.Body)}, r.header("X-Hub-Signature-256"))
			}
			assert.Len(t, u.list(), 6)
			assert.Equal(t, []providerHook{{id: "7", url: "https://ci.example.com/hook", secret: "not ours"}}, g.webhooks())
			assert.NotContains(t, u.read("events.db"), first.secret)
			assert.NotContains(t, u.read("events.db"), githubToken)
		})
	}
}

func TestAWebhookIsRemovedThoughAKillCameBeforeItsID(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := newStripeAPI(u)
	s.locked(func() { s.hooks = append(s.hooks, &providerHook{id: "we_users", url: registeredURL + "/"}) })
	created := make(chan struct{})
	var once sync.Once
	s.setTrap(func(_ http.ResponseWriter, r *http.Request) (trapped bool) {
		if r.Method == http.MethodPost {
			once.Do(func() {
				s.locked(func() { s.createHook(httptest.NewRecorder(), r) })
				close(created)
				<-r.Context().Done()
				trapped = true
			})
		}
		return trapped
	})
	l := u.listenRegistered(&s.providerAPI, registeredURL, s.address())
	<-created
	l.kill()

	l = u.listenRegistered(&s.providerAPI, registeredURL, s.address())
	l.stderr.await(t, "registered a webhook")
	l.interrupt(t)
	assert.Equal(t, []providerHook{{id: "we_users", url: registeredURL + "/"}}, s.webhooks())
}

func TestAnotherProjectsWebhookIsNotTouched(t *testing.T) {
	t.Parallel()
	one, two := newUser(t), newUser(t)
	s := newStripeAPI(one)
	two.env = append(two.env, "STRIPE_API_KEY="+stripeKey)
	l := one.listenRegistered(&s.providerAPI, registeredURL, s.address())
	l.stderr.await(t, "registered a webhook")
	l.kill()
	left := s.webhooks()

	l = two.listenRegistered(&s.providerAPI, registeredURL, s.address())
	l.stderr.await(t, "registered a webhook")
	l.interrupt(t)
	assert.Equal(t, left, s.webhooks())
}

func TestAWebhookThatCannotBeRemovedIsReported(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := newStripeAPI(u)
	l := u.listenRegistered(&s.providerAPI, registeredURL, s.address())
	l.stderr.await(t, "registered a webhook")
	s.setTrap(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return r.Method == http.MethodDelete
	})
	l.interrupt(t)
	assert.Contains(t, l.stderr.String(), "the next start with --register removes it")
}
