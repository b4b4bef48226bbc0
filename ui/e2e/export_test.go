package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

func TestCurlScriptSendsTheExactBytes(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		skipForMissingTool(t, "curl")
	}
	u, h := newUser(t), newHandler(t, nil)
	requests := append(readRequests(t, "testdata/requests.jsonl"),
		request{Name: "quotes", Method: "PUT", URL: "/it's/[a]/{b}/é?x=$(y)#z", Body: "-v '%s' \\0 \x00\n\n",
			Headers: [][]string{{"X-Latin", "caf\xe9 `x`"}}})
	l := u.listen()
	for _, r := range requests {
		send(t, l.url, r)
	}
	u.run("export", "-o", "again.sh")
	script := exec.Command("sh", "again.sh", h.URL)
	script.Dir, script.Env = u.dir, u.env
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
	for i, got := range h.await(len(requests)) {
		requireUnchanged(t, requests[i], got)
	}
}

func TestExportAndCheckFromTheScreenThenBrowseTheFile(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	term, cmd, url := u.listenOnScreen(100, 30, "-f", h.URL, "--secret", "whsec_s")
	send(t, url, stripeEvent("whsec_s", invoice(1, 1), time.Now()))
	term.See("✓ 200")
	term.Type("x", termtest.Enter)
	term.See("exported 1 event to events.jsonl")
	assert.FileExists(t, filepath.Join(u.dir, "events.jsonl"))
	term.Type("c", termtest.Enter)
	term.See("real side effects")
	term.Type("y")
	term.See("Drills", "✓ pass", "under a wrong key got 200")
	quit(t, term, cmd)

	term, cmd = u.onScreen(100, 30, "browse", "events.jsonl")
	term.See("events.jsonl", "invoice.paid", "zoe@example.com")
	quit(t, term, cmd)
}

func TestTheManualsCIRecipeRuns(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/teams.md")
	require.NoError(t, err)
	_, recipe, _ := strings.Cut(string(page), "## In CI")
	u := newUser(t)
	script := exec.Command("sh", "-ec", strings.TrimPrefix(strings.Split(recipe, "```")[1], "sh"))
	u.env = append(u.env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	script.Dir, script.Env = u.dir, u.env
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "5 pass, 4 skipped")
	assert.FileExists(t, filepath.Join(u.dir, "drills.xml"))
}
