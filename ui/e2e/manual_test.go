//go:build unix

package e2e

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var fencedBlock = regexp.MustCompile("(?s)```(sh|dotenv)\n(.*?)```")

// followPage does what a page of the manual says, with its placeholders replaced. It saves
// each dotenv block as .env, and passes the arguments of each command to run.
func (u *user) followPage(page string, replace *strings.Replacer, run func(args []string)) {
	text, err := os.ReadFile("../../" + page)
	require.NoError(u.t, err)
	blocks := fencedBlock.FindAllStringSubmatch(replace.Replace(string(text)), -1)
	require.NotEmpty(u.t, blocks)
	u.env = append(u.env, "HOOKLOUPE_ADDR=127.0.0.1:0")
	for _, block := range blocks {
		if block[1] == "dotenv" {
			u.write(".env", block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			words := strings.Fields(strings.ReplaceAll(line, "'", ""))
			require.Equal(u.t, "hookloupe", words[0], line)
			run(words[1:])
		}
	}
}

// followWalkThrough runs a page whose listeners replace each other, and calls started for each.
func (u *user) followWalkThrough(page string, replace *strings.Replacer, started func(args []string, l *listener)) {
	var l *listener
	u.followPage(page, replace, func(args []string) {
		if !strings.HasPrefix(args[0], "-") {
			u.run(args...)
			u.await(0, "queued")
			return
		}
		if l != nil {
			l.interrupt(u.t)
		}
		l = u.start(u.command(append(args, "--json")...))
		started(args, l)
		u.await(0, "queued")
	})
	assert.Zero(u.t, u.status().Counts["failed"]+u.status().Counts["refused"])
}

func TestTheReadmesCommandAndOneKeyDeliverAnEvent(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	command := regexp.MustCompile(`(?m)^go run \. ([^#\n]*)`).FindSubmatch(readme)
	require.NotNil(t, command)
	u, h := newUser(t), newHandler(t, nil)
	u.env = append(u.env, "HOOKLOUPE_ADDR=127.0.0.1:0")
	term, cmd := u.onScreen(80, 24, strings.Fields(strings.Replace(string(command[1]), "localhost:3000", h.URL, 1))...)
	term.See("none yet, so no provider can send here", "it goes unsigned", "Copy the local URL")
	term.Lose("anyone with")
	term.Type("n")
	term.See("#1 unsigned", "unchecked 200")
	got := h.await(1)[0]
	assert.Equal(t, "/webhooks", got.URL)
	for _, header := range got.Headers {
		assert.NotContains(t, strings.ToLower(header[0]), "signature")
	}
	quit(t, term, cmd)
}

func TestTheFirstScreenOpensAPublicURLAndSignsASample(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c := installCloudflared(u)
	term, cmd, _ := u.listenOnScreen(80, 24, "-f", h.URL, "--secret", "whsec_first")
	term.See("Send a signed sample", "Cloudflare or localhost.run will see the traffic")
	term.Type("T")
	term.See("Open a public URL?")
	term.Type("n")
	term.Lose("Open a public URL?")
	assert.Empty(t, c.runs())

	term.Type("T", "y")
	term.See(c.awaitURL(), "Give this to your provider", "Copy the public URL")
	term.Lose("will see the traffic")
	term.Type("n")
	term.See("signed as stripe would", "✓ 200")
	stripeTime(t, "whsec_first", h.await(1)[0])
	quit(t, term, cmd)
}

func TestGettingStarted(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c := installCloudflared(u)
	u.followWalkThrough("docs/getting-started.md", strings.NewReplacer("localhost:3000", h.URL), func(args []string, _ *listener) {
		if slices.Contains(args, "--tunnel") {
			c.awaitURL()
			assert.Equal(t, 200, send(t, c.edge.URL, stripeEvent("whsec_example", invoice(1, 100), time.Now())))
		}
	})
	for _, r := range h.await(3) {
		stripeTime(t, "whsec_example", r)
	}
}

func TestStripeWalkThrough(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c, s := installCloudflared(u), newStripeAPI(u)
	replace := strings.NewReplacer("localhost:3000", h.URL, "stripe://", s.address())
	u.followWalkThrough("docs/stripe.md", replace, func(args []string, l *listener) {
		if slices.Contains(args, "--register") {
			s.route(c.awaitURL(), c.edge.URL)
			l.stderr.await(t, "registered a webhook")
		}
		s.awaitPolls(stripePoll)
		before := h.count()
		s.happen(1)
		h.await(before + 1)
	})
	assert.Greater(t, h.count(), 3)
	for _, r := range h.received() {
		stripeTime(t, "whsec_example", r)
	}
}

func TestGitHubWalkThrough(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	c, g := installCloudflared(u), newGitHubAPI(u)
	g.addHook("7", "https://staging.example.com/hook", "staging's")
	replace := strings.NewReplacer("localhost:3000", h.URL, "github://acme/shop", g.address())
	u.followWalkThrough("docs/github.md", replace, func(args []string, l *listener) {
		if slices.Contains(args, "--register") {
			g.route(c.awaitURL(), c.edge.URL)
			l.stderr.await(t, "registered a webhook")
		}
		g.awaitPolls(githubPoll)
		before := h.count()
		g.happen(1)
		h.await(before + 1)
	})
	assert.Greater(t, h.count(), 2)
	for _, r := range h.received() {
		assert.Equal(t, []string{"sha256=" + hexHMAC("example", r.Body)}, r.header("X-Hub-Signature-256"))
	}
}

func TestTroubleshootingLeavesNothingFailed(t *testing.T) {
	t.Parallel()
	var fixed atomic.Bool
	u, h := newUser(t), newHandler(t, func(w http.ResponseWriter, _ request) {
		if !fixed.Load() {
			http.NotFound(w, nil)
		}
	})
	l := u.listen("-f", h.URL, "--secret", "whsec_right")
	send(t, l.url, stripeEvent("whsec_wrong", invoice(1, 100), time.Now()))
	send(t, l.url, stripeEvent("whsec_right", invoice(2, 100), time.Now()))
	send(t, l.url, stripeEvent("whsec_right", invoice(3, 100), time.Now()))
	u.await(2, "failed")
	fixed.Store(true)
	u.followPage("docs/troubleshooting.md", strings.NewReplacer(), func(args []string) {
		stdout, stderr, status := u.try(args...)
		assert.Less(t, status, 2, "%v: %s", args, stderr)
		assert.NotEmpty(t, stdout+stderr, args)
	})
	u.await(2, "delivered")
}
