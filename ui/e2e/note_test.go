package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

func TestANoteKeepsAnEventFromRetain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const old = `{"method":"POST","url":"/%s","received_at":"2020-01-01T00:00:00Z","note":%q}` + "\n"
	u.write("old.jsonl", fmt.Sprintf(old, "noted", "keep\nthis")+fmt.Sprintf(old, "plain", ""))
	u.listen("--retain", "500ms")
	u.run("import", "old.jsonl")
	require.Eventually(t, func() bool { return !strings.Contains(u.run("list"), "/plain") }, waitTimeout, pollInterval)
	assert.Contains(t, u.run("list", "--filter", "note:*"), "✎ keep this")

	_, stderr, status := u.try("note", "1", strings.Repeat("x", 17<<10))
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "over the limit")
	assert.Equal(t, "keep\nthis\n", u.run("note", "1"))

	u.run("note", "1", "")
	require.Eventually(t, func() bool { return u.run("list", "--json") == "" }, waitTimeout, pollInterval)
}

func TestANoteFromTheScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term, cmd, url := u.listenOnScreen(80, 24)
	send(t, url, post("/in", `{"type":"paid"}`))
	term.See("paid")
	term.Type("#", "charged twice", termtest.Enter)
	term.See("noted on #1", "✎ charged twice")
	assert.Equal(t, "charged twice\n", u.run("note", "1"))

	u.run("note", "1", "ask \x1b]0;title\a zoe@example.com")
	term.See(`✎ ask \x1b]0;title\x07 zoe@example.com`)
	term.Type("*")
	term.See(`title\x07 ********`)
	term.Type("#")
	term.See("part of this note is masked")
	quit(t, term, cmd)
}
