package e2e

import (
	"bufio"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// debianPython is the one that has Debian's Flask and Django.
const debianPython = "/usr/bin/python3"

// startBuggyApp starts a program that prints its port, and returns its address.
func startBuggyApp(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr output
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	port, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err, "%s", &stderr)
	return "127.0.0.1:" + strings.TrimSpace(port)
}

func startPythonApp(t *testing.T, framework string, args ...string) string {
	t.Helper()
	if exec.Command(debianPython, "-c", "import "+framework).Run() != nil {
		skipForMissingTool(t, "Debian's python3-"+framework)
	}
	return startBuggyApp(t, debianPython, append([]string{"testdata/buggy/" + framework + "_app.py"}, args...)...)
}

// plantedBug is a request that a buggy app refuses, and what hookloupe must say about it.
type plantedBug struct {
	request        request
	cause, summary string
	provable       bool
}

func findPlantedBugs(t *testing.T, app string, bugs []plantedBug) {
	u := newProbingUser(t)
	l := u.listen("-f", app, "--public-url", publicOrigin, "--dedup-key", "off")
	for _, bug := range bugs {
		send(t, l.url, bug.request)
	}
	u.await(len(bugs), "failed")
	for i, bug := range bugs {
		found := u.probe(i + 1)
		assert.Equal(t, bug.cause, found.Cause, "%s: %+v", bug.request.URL, found)
		assert.Contains(t, found.Summary, bug.summary, bug.request.URL)
		assert.Equal(t, bug.provable, found.Proven, "%s: %+v", bug.request.URL, found)
		assert.NotContains(t, found.Fix, "--probe", bug.request.URL)
		assert.Equal(t, found, u.explain(i+1), "%s: a later explain says the same", bug.request.URL)
	}
}

func stripeTo(path string) request {
	r := stripeEvent(appSecret, prettyBody, time.Now())
	r.URL = path
	return r
}

func twilioTo(path string) request {
	return signedByTwilio(publicOrigin, path, url.Values{"MessageSid": {"SM1"}, "MessageStatus": {"sent"}})
}

func TestProbeFindsBugsInExpress(t *testing.T) {
	t.Parallel()
	requireSDKs(t)
	app := startBuggyApp(t, "node", "testdata/sdk/buggy.js", appSecret, otherAppSecret)
	findPlantedBugs(t, app, []plantedBug{
		{stripeTo("/stringified"), "parsed-body", "Node", true},
		{stripeTo("/other-secret"), "other-secret", "env:OTHER_SECRET", true},
		{stripeTo("/slash"), "no-route", "/slash/", true},
		{twilioTo("/twilio/no-proxy"), "url", "http://hooks.example.com/twilio/no-proxy", true},
		{twilioTo("/twilio/slash"), "url", "https://hooks.example.com/twilio/slash/", true},
		{twilioTo("/twilio/other-secret"), "other-secret", "env:OTHER_SECRET", true},
		{stripeTo("/parsed"), "parsed-body", "", false}, // the library refuses any parsed body
		{stripeTo("/unknown-secret"), "signature", "", false},
		{stripeTo("/exception"), "exception", "buggy.js:", false},
		{stripeTo("/limit"), "body-limit", "", false},
		{stripeTo("/missing"), "no-route", "/missing", false},
	})

	// The flags that the fix names make the handler accept the event.
	u := newProbingUser(t)
	send(t, u.listen("-f", app, "--public-url", publicOrigin).url, twilioTo("/twilio/no-proxy"))
	u.await(1, "failed")
	const signURL = "http://hooks.example.com/twilio/no-proxy"
	assert.Contains(t, u.probe(1).Fix, "--sign-url "+signURL+" -H 'Host: hooks.example.com'")
	u.run("replay", "1", "--sign-url", signURL, "-H", "Host: hooks.example.com")
}

func TestProbeFindsBugsInFlask(t *testing.T) {
	t.Parallel()
	findPlantedBugs(t, startPythonApp(t, "flask", appSecret, otherAppSecret), []plantedBug{
		{githubTo("/dumps"), "parsed-body", "as Python", true},
		{githubTo("/compact"), "parsed-body", "compact Python", true},
		{githubTo("/other-secret"), "other-secret", "env:OTHER_SECRET", true},
		{githubTo("/slash"), "redirect", "/slash/", true},
		{githubTo("/exception"), "exception", "KeyError: 'plan'", false},
		{githubTo("/get-only"), "method", "", false},
		{githubTo("/missing"), "no-route", "", false},
	})
}

func TestProbeFindsBugsInDjango(t *testing.T) {
	t.Parallel()
	findPlantedBugs(t, startPythonApp(t, "django", appSecret, "127.0.0.1"), []plantedBug{
		{githubTo("/dumps"), "parsed-body", "as Python", true},
		{githubTo("/slash"), "redirect", "/slash/", true},
		{githubTo("/csrf"), "csrf", "", false},
		{githubTo("/exception"), "exception", "KeyError", false},
		{githubTo("/missing"), "no-route", "", false},
	})
}

func TestProbeFindsDjangosAllowedHosts(t *testing.T) {
	t.Parallel()
	for allowed, provable := range map[string]bool{"hooks.example.com": true, "shop.example.com": false} {
		findPlantedBugs(t, startPythonApp(t, "django", appSecret, allowed), []plantedBug{{githubTo("/hook"), "host", "", provable}})
	}
}
