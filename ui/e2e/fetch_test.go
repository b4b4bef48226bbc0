package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fetchable is a provider that --from can read.
type fetchable struct {
	*providerAPI
	address, poll string
	happen        func(count int)
	// catchUpCall is a call in the middle of fetching 250 events.
	catchUpCall int64
}

func forEachFetchable(t *testing.T, test func(*testing.T, *user, fetchable)) {
	t.Run("stripe", func(t *testing.T) {
		t.Parallel()
		u := newUser(t)
		s := newStripeAPI(u)
		test(t, u, fetchable{&s.providerAPI, s.address(), stripePoll, s.happen, 6})
	})
	t.Run("github", func(t *testing.T) {
		t.Parallel()
		u := newUser(t)
		g := newGitHubAPI(u)
		g.addHook("7", "https://down.example.com/hook", "the hook's secret")
		test(t, u, fetchable{&g.providerAPI, g.address(), githubPoll, g.happen, 130})
	})
}

func TestEventsMadeWhileStoppedArriveOnceAndInOrder(t *testing.T) {
	t.Parallel()
	forEachFetchable(t, func(t *testing.T, u *user, p fetchable) {
		p.happen(3) // before the first start, and in the same second as later ones
		h := newHandler(t, nil)
		args := []string{"--from", p.address, "-f", h.URL}
		l := u.listen(args...)
		p.awaitPolls(p.poll)
		u.run("queue", "pause") // a kill during a delivery repeats it, which is not the subject here
		l.kill()
		p.happen(250)

		var calls atomic.Int64
		midway := make(chan struct{})
		p.setTrap(func(w http.ResponseWriter, r *http.Request) bool {
			switch calls.Add(1) {
			case 3:
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			case p.catchUpCall:
				close(midway)
				<-r.Context().Done()
			default:
				return false
			}
			return true
		})
		l = u.listen(args...)
		<-midway
		l.kill()
		stored := len(u.list("--limit", "0"))
		require.True(t, 0 < stored && stored < 250, "the kill came after %d events", stored)

		u.listen(args...)
		u.run("queue", "resume")
		assert.Equal(t, numbersFrom(4, 250), numbers(t, h.await(250)))
		p.awaitPolls(p.poll)
		events := u.list("--limit", "0")
		assert.Len(t, events, 250)
		assert.Equal(t, "trusted", events[0].Verdict)
	})
}

func TestSinceFetchesEarlierEventsOnlyOnce(t *testing.T) {
	t.Parallel()
	forEachFetchable(t, func(t *testing.T, u *user, p fetchable) {
		now := p.clock
		p.clock = now.Add(-3 * time.Hour)
		p.happen(2)
		p.clock = now.Add(-time.Hour)
		p.happen(2)
		h := newHandler(t, nil)
		for range 2 {
			l := u.listen("--from", p.address+"&since=2h", "-f", h.URL)
			u.await(2, "delivered")
			p.awaitPolls(p.poll)
			l.kill()
			assert.NotContains(t, l.stderr.String(), "no effect")
		}
		u.listen("--from", p.address+"&since=5h", "-f", h.URL).stderr.await(t, "?since has no effect")
		assert.Equal(t, []int{3, 4}, numbers(t, h.received()))
		assert.Len(t, u.list(), 2)
	})
}

func TestAWrongKeyIsNamedAndNotShown(t *testing.T) {
	t.Parallel()
	forEachFetchable(t, func(t *testing.T, u *user, p fetchable) {
		u.env = slices.DeleteFunc(u.env, func(v string) bool { return strings.HasSuffix(v, "_standin") })
		u.write(".env", "STRIPE_SECRET_KEY=sk_test_mistyped\r\nexport GH_TOKEN='ghp_mistyped'\r\n")
		l := u.listen("--from", p.address)
		l.stderr.await(t, "correct the key in ")
		u.awaitStatusText("responds 401")
		assert.Regexp(t, `(STRIPE_SECRET_KEY|GH_TOKEN) in .*\.env`, l.stderr.String())
		assert.NotContains(t, l.stderr.String()+l.stdout.String()+u.run("status"), "mistyped")
	})
}

func TestAKeyDoesNotFollowARedirectToAnotherServer(t *testing.T) {
	t.Parallel()
	forEachFetchable(t, func(t *testing.T, u *user, p fetchable) {
		other := newHandler(t, nil)
		p.setTrap(func(w http.ResponseWriter, r *http.Request) bool {
			http.Redirect(w, r, other.URL+r.URL.Path, http.StatusTemporaryRedirect)
			return true
		})
		u.listen("--from", p.address).stderr.await(t, "does not get your key")
		assert.Empty(t, other.received())
	})
}

func TestATokenDoesNotFollowALinkToAnotherServer(t *testing.T) {
	t.Parallel()
	u, other := newUser(t), newHandler(t, nil)
	g := newGitHubAPI(u)
	g.addHook("7", "https://down.example.com/hook", "")
	g.linkHost = other.URL
	g.happen(101)
	u.listen("--from", g.address()+"&since=1h")
	require.Eventually(t, func() bool { return len(u.list("--limit", "0")) == 101 }, waitTimeout, 10*pollInterval)
	assert.Empty(t, other.received())
}

func TestAnEventThatStripeListsLateIsFetched(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	s := newStripeAPI(u)
	u.listen("--from", s.address(), "-f", h.URL)
	s.awaitPolls(stripePoll)
	s.list(0)
	h.await(1)
	s.list(30 * time.Second)
	assert.Equal(t, []int{1, 2}, numbers(t, h.await(2)))
}

func TestAFetchedEventAndItsPushedTwinAreOneEvent(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	s := newStripeAPI(u)
	l := u.listen("--from", s.address(), "-f", h.URL, "--secret", "whsec_own")
	s.awaitPolls(stripePoll)

	fetchedFirst := s.list(0)
	stripeTime(t, "whsec_own", h.await(1)[0])
	assert.Equal(t, 200, send(t, l.url, stripeEvent("whsec_own", fetchedFirst.body(1), time.Now())))

	s.setTrap(func(w http.ResponseWriter, _ *http.Request) bool {
		respondJSON(w, stripeList[string]{})
		return true
	})
	s.awaitPolls(stripePoll)
	assert.Equal(t, 200, send(t, l.url, stripeEvent("whsec_own", s.list(0).body(1), time.Now())))
	s.setTrap(nil)
	s.awaitPolls(stripePoll)

	u.await(2, "delivered")
	var seen []string
	for _, e := range u.list() {
		seen = append(seen, e.Verdict+" "+e.State)
	}
	assert.Equal(t, []string{"trusted delivered", "valid duplicate", "valid delivered"}, seen)
	assert.Equal(t, []int{1, 2}, numbers(t, h.received()))
}

func TestAFetchedDeliveryIsValidUnderItsWebhooksSecret(t *testing.T) {
	t.Parallel()
	for secret, verdict := range map[string]string{"the hook's secret": "valid", "the handler's secret": "trusted"} {
		u, h := newUser(t), newHandler(t, nil)
		g := newGitHubAPI(u)
		g.addHook("7", "https://down.example.com/hook", "the hook's secret")
		g.happen(1)
		u.listen("--from", g.address()+"&since=1h&path=/github", "-f", h.URL, "--secret", secret)
		got := h.await(1)[0]
		assert.Equal(t, "/github", got.URL)
		assert.Equal(t, `{"action":"opened","n":1,"title":"a <b> & é"}`, got.Body) //nolint:testifylint // the bytes matter
		assert.Equal(t, []string{"sha256=" + hexHMAC(secret, got.Body)}, got.header("X-Hub-Signature-256"))
		assert.Equal(t, verdict, u.list()[0].Verdict)
	}
}

func TestFetchingAsksWhichOfSeveralWebhooks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	g := newGitHubAPI(u)
	g.addHook("7", "https://ci.example.com/private-path", "")
	g.addHook("8", "https://chat.example.com/hook", "")
	l := u.listen("--from", g.address())
	l.stderr.await(t, "?hook=7 (ci.example.com) or ?hook=8 (chat.example.com)")
	l.kill()

	g.happen(1)
	h := newHandler(t, nil)
	u.listen("--from", g.address()+"&hook=8&since=1h", "-f", h.URL)
	h.await(1)
	assert.Zero(t, g.called(githubPoll+"7"))
}

func TestASourceThatCannotWorkIsRefusedAtStart(t *testing.T) {
	t.Parallel()
	const twoEndpoints = "[[endpoint]]\npath = \"/a\"\n[[endpoint]]\npath = \"/b\"\n"
	for _, c := range []struct{ key, config, flag, address, want string }{
		{"", "", "--from", "stripe://", "set STRIPE_API_KEY or STRIPE_SECRET_KEY"},
		{"", "", "--from", "github://acme/shop", "set GITHUB_TOKEN or GH_TOKEN"},
		{"sk_live_abc", "", "--from", "stripe://", "stripe://?live=1"},
		{"rk_live_abc", "", "--from", "stripe://?live=0", "stripe://?live=1"},
		{"pk_test_abc", "", "--from", "stripe://", "publishable"},
		{"sk_test_abc", "", "--from", "stripe://sk_test_abc@x", "a key does not belong in the address"},
		{"sk_test_abc", "", "--from", "stripe://?snce=2h", "takes no ?snce"},
		{"sk_test_abc", "", "--from", "stripe://?since=yesterday", "?since must be a duration"},
		{"sk_test_abc", "", "--from", "stripe://?path=/a/../b", "?path must be"},
		{"sk_test_abc", twoEndpoints, "--from", "stripe://", "?path=/a"},
		{"sk_test_abc", twoEndpoints, "--from", "stripe://?path=/c", "no endpoint takes"},
		{"ghp_abc", "", "--from", "github://acme", "github://OWNER/REPO"},
		{"ghp_abc", "", "--from", "github://acme/shop?hook=../x", "?hook must be"},
		{"sk_test_abc", "", "--register", "stripe://", "needs a public URL"},
		{"sk_test_abc", "", "--register", "paddle://", "stripe:// or github://OWNER/REPO"},
		{"sk_test_abc", "events = [\"invoise.*\"]\n", "--register", "stripe://", "matches none of its types"},
	} {
		u, api := newUser(t), newHandler(t, nil)
		u.env = append(u.env, "STRIPE_API_KEY="+c.key, "GITHUB_TOKEN="+c.key)
		u.write("hookloupe.toml", c.config)
		join := "?"
		if strings.Contains(c.address, "?") {
			join = "&"
		}
		_, stderr, status := u.try(listenArgs(c.flag, c.address+join+"endpoint="+api.URL)...)
		assert.Equal(t, 2, status, c.address)
		assert.Contains(t, stderr, c.want, c.address)
		assert.NotContains(t, stderr, "_abc", c.address)
		assert.Empty(t, api.received(), c.address)
	}
}
