package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	otherAppSecret = "0123456789abcdef0123456789abcdef"
	// prettyBody is another text in each language, once it is parsed and serialised again.
	prettyBody = `{
  "id": "evt_1",
  "object": "event",
  "type": "invoice.paid",
  "data": {"name": "Zoë <a/b>", "rate": 1.0}
}`
)

// newProbingUser has appSecret for every path, and otherAppSecret for another endpoint.
func newProbingUser(t *testing.T) *user {
	u := newUser(t)
	u.env = append(u.env, "SECRET="+appSecret, "OTHER_SECRET="+otherAppSecret)
	u.write("hookloupe.toml", `max_attempts = 1
[[endpoint]]
path = "/"
secret = "env:SECRET"
[[endpoint]]
path = "/elsewhere"
secret = "env:OTHER_SECRET"
`)
	return u
}

type explanation struct {
	ID                  int
	Cause, Summary, Fix string
	Proven              bool
	Probe               struct {
		Outcome  string
		RuledOut []string `json:"ruled_out"`
	}
}

// explain explains an event that has failed.
func (u *user) explain(id int, args ...string) explanation {
	u.t.Helper()
	stdout, stderr, status := u.try(append([]string{"explain", fmt.Sprint(id), "--json"}, args...)...)
	require.Equal(u.t, 1, status, stdout+stderr)
	return parseLines[explanation](u.t, stdout)[0]
}

func (u *user) probe(id int, args ...string) explanation {
	u.t.Helper()
	return u.explain(id, append(args, "--probe", "--yes")...)
}

func githubTo(path string) request {
	return post(path, prettyBody, "Content-Type", "application/json", "X-GitHub-Event", "push", "X-GitHub-Delivery", path,
		"X-Hub-Signature-256", "sha256="+hexHMAC(appSecret, prettyBody))
}

func needsOtherSecret(w http.ResponseWriter, r request) {
	if r.header("X-Hub-Signature-256")[0] != "sha256="+hexHMAC(otherAppSecret, r.Body) {
		w.WriteHeader(http.StatusUnauthorized)
	}
}

// failAt returns a user whose event 1 has failed at a new handler.
func failAt(t *testing.T, respond func(http.ResponseWriter, request)) (*user, *handler, *listener) {
	u, h := newProbingUser(t), newHandler(t, respond)
	l := u.listen("-f", h.URL)
	send(t, l.url, githubTo("/hooks"))
	u.await(1, "failed")
	return u, h, l
}

func TestAProofIsKeptAndChangesNoState(t *testing.T) {
	t.Parallel()
	u, h, l := failAt(t, needsOtherSecret)
	assert.False(t, u.explain(1).Proven)
	l.kill() // the target is now known only from the event
	proof := u.probe(1)
	require.True(t, proof.Proven)
	assert.Equal(t, "other-secret", proof.Cause)

	line := u.list()[0]
	assert.Equal(t, []any{"failed", 401, h.count()}, []any{line.State, line.Status, line.Attempts})
	assert.LessOrEqual(t, h.count()-1, 30)
	assert.Contains(t, u.run("list"), "the handler uses another secret")
	assert.Contains(t, u.run("show", "1"), proof.Summary)
	u.run("export", "1", "-o", "proof.jsonl")
	assert.Equal(t, proof, u.explain(1, "--file", "proof.jsonl"))
	assert.NotContains(t, u.read("proof.jsonl"), otherAppSecret)
}

func TestProbeAsksFirst(t *testing.T) {
	t.Parallel()
	u, h, _ := failAt(t, needsOtherSecret)
	u.env = append(u.env, "HOOKLOUPE_YES=true", "HOOKLOUPE_PROBE=true")
	u.explain(1, "--yes")
	_, stderr, status := u.try("explain", "1", "--probe")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "no terminal to ask on; pass --yes")
	u.write("probe.toml", "probe = true")
	_, stderr, _ = u.try("explain", "1", "--yes", "--config", "probe.toml")
	assert.Contains(t, stderr, "command line only")

	term, cmd := u.onScreen(100, 60, "explain", "1", "--probe")
	term.See("runs your handler", "[y/N]")
	term.Type("n\r")
	term.See("nothing was sent")
	require.Error(t, cmd.Wait())
	assert.Equal(t, 1, h.count())

	term, cmd = u.onScreen(100, 60, "explain", "1", "--probe")
	term.See("[y/N]")
	term.Type("y\r")
	term.See("other-secret, proven")
	require.Error(t, cmd.Wait())
}

func TestProbeClaimsNoProof(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 1))
	var coins [200]bool
	for i := range coins {
		coins[i] = random.IntN(2) == 0
	}
	for name, accepts := range map[string]func(n int64) bool{
		"refuses everything": func(int64) bool { return false },
		"fails at random":    func(n int64) bool { return coins[n] },
		"every third":        func(n int64) bool { return n%3 == 0 },
		"fixed meanwhile":    func(int64) bool { return true },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int64
			u, _, _ := failAt(t, func(w http.ResponseWriter, _ request) {
				if n := requests.Add(1); n == 1 || !accepts(n) {
					w.WriteHeader(http.StatusBadRequest)
				}
			})
			for range 4 {
				found := u.probe(1)
				assert.False(t, found.Proven)
				assert.Contains(t, found.Probe.Outcome, "nothing is proven")
				if name == "refuses everything" {
					assert.Contains(t, found.Probe.RuledOut, "signed with the secret in env:OTHER_SECRET")
				}
			}
			assert.False(t, u.explain(1).Proven)
			assert.Equal(t, "failed", u.list()[0].State)
		})
	}
}

func TestProbeTakesOneFailedEvent(t *testing.T) {
	t.Parallel()
	u, h, l := failAt(t, func(w http.ResponseWriter, r request) {
		if r.URL != "/fine" {
			needsOtherSecret(w, r)
		}
	})
	send(t, l.url, githubTo("/second"))
	send(t, l.url, githubTo("/fine"))
	u.await(1, "delivered")
	u.run("explain", "3", "--probe", "--yes")
	assert.Equal(t, 3, h.count(), "a delivered event is not sent again")

	stdout, stderr, _ := u.try("explain", "--probe", "--yes", "--json")
	assert.Contains(t, stderr, "of the 2 that failed, this is the last")
	for _, line := range parseLines[explanation](t, stdout) {
		assert.Equal(t, line.ID == 2, line.Proven, line.ID)
	}
}

func TestAnArchiveCannotChooseWhereAProbeGoes(t *testing.T) {
	t.Parallel()
	sharer, h, _ := failAt(t, needsOtherSecret)
	archive := sharer.run("export", "1")
	u := newProbingUser(t)
	u.write("shared.jsonl", archive)
	u.write("forged.jsonl", strings.Replace(archive, "evt_1", "evt_2", 1))
	u.run("import", "forged.jsonl")
	for _, source := range [][]string{{"--file", "shared.jsonl"}, {}} {
		_, stderr, status := u.try(append([]string{"explain", "1", "--probe", "--yes"}, source...)...)
		assert.Equal(t, 2, status)
		assert.Contains(t, stderr, "name the target with -f")
	}
	assert.Equal(t, 1, h.count())

	assert.True(t, u.probe(1, "--file", "shared.jsonl", "-f", h.URL).Proven)
	assert.Equal(t, 1, u.list()[0].Attempts, "a file's ids mean nothing in the database")
	forged := u.probe(1, "--file", "forged.jsonl", "-f", h.URL, "--secret", appSecret, "--secret", otherAppSecret)
	assert.False(t, forged.Proven, "not even --secret makes a probe sign what does not verify")
}
