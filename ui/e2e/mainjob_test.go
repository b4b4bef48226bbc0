package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestTheMainJob needs no other program, no terminal and no control socket, so it runs on
// every system, and under Wine.
func TestTheMainJob(t *testing.T) {
	t.Parallel()
	const secret, hostile = "whsec_main", `a&echo ran>ran`
	u, address := newUser(t), freeAddress(t)
	script, seenAs := `exec:./handle "$WEBHOOK_TYPE"`, hostile
	u.write("handle", "#!/bin/sh\necho \"$1\" >>seen\n")
	if runtime.GOOS == "windows" {
		script, seenAs = `exec:handle.bat %WEBHOOK_TYPE%`, "a\uFFFDecho"
		u.write("handle.bat", "@echo %1>>seen\r\n")
	}
	args := []string{"--secret", secret, "-f", address, "-f", script}
	body := func(n int, kind string) string {
		return fmt.Sprintf("{\"id\":\"evt_%d\",\"type\":%q,\r\n\"name\":\"Zoë\"}\n", n, kind)
	}
	bodies := []string{body(1, "invoice.paid"), body(2, hostile)}
	awaitDeliveries := func(l *listener, n int) {
		t.Helper()
		logged := func() bool { return strings.Count(l.stdout.String(), `"kind":"delivery"`) >= n }
		require.Eventually(t, logged, waitTimeout, pollInterval, "%s", &l.stdout)
	}

	// Capture while the handler is down, and deliver to the command.
	l := u.listen(args...)
	for _, body := range bodies {
		require.Equal(t, 200, send(t, l.url, stripeEvent(secret, body, time.Now())))
	}
	require.Equal(t, 401, send(t, l.url, stripeEvent("whsec_forged", body(3, "forged"), time.Now())))
	require.Eventually(t, func() bool {
		seen, _ := os.ReadFile(filepath.Join(u.dir, "seen"))
		return strings.Count(string(seen), "\n") >= 2
	}, waitTimeout, pollInterval)
	seen := strings.Split(strings.ReplaceAll(u.read("seen"), "\r", ""), "\n")
	assert.Equal(t, "invoice.paid", seen[0])
	assert.Regexp(t, "^"+strings.ReplaceAll(seenAs, "\uFFFD", ".+")+"$", seen[1]) // cmd.exe writes in its code page
	assert.NoFileExists(t, filepath.Join(u.dir, "ran"))
	_, stderr, _ := newUser(t).try("listen", "--tunnel", "none", "--addr", strings.TrimPrefix(l.url, "http://"))
	assert.Contains(t, stderr, "is in use by another program")
	l.kill()

	// The events outlive the kill, and the next listener delivers them in order.
	events := u.list()
	require.Len(t, events, 3)
	assert.Equal(t, []string{"queued", "queued", "refused"}, []string{events[0].State, events[1].State, events[2].State})
	stdout, stderr, _ := u.try("replay", "1", "-f", address)
	assert.Contains(t, stdout+stderr, "connection refused")
	h := newHandlerAt(t, address, nil)
	l = u.listen(args...)
	for i, got := range h.await(2) {
		assert.Equal(t, bodies[i], got.Body)
		stripeTime(t, secret, got)
	}
	awaitDeliveries(l, 2)
	l.kill()

	assert.Equal(t, bodies[0], u.run("show", "1", "--body"))
	u.run("replay", "1", "-f", address, "--secret", "whsec_other")
	stripeTime(t, "whsec_other", h.await(3)[2])

	for range 2 { // the second replaces the first
		u.run("export", "1", "2", "-o", "events.jsonl")
	}
	exported := readRequests(t, filepath.Join(u.dir, "events.jsonl"))
	require.Len(t, exported, 2)
	assert.Equal(t, bodies, []string{exported[0].body(), exported[1].body()})

	before := u.run("list", "--json")
	u.run("compact")
	assert.Equal(t, before, u.run("list", "--json"))
	u.run("backup", "backup.db")
	u.run("repair", "-o", "repaired.db")
	for _, db := range []string{u.db(), "backup.db", "repaired.db"} {
		assert.Equal(t, bodies[1], u.run("show", "2", "--body", "--db", db))
	}
}
