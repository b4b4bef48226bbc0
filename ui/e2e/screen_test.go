package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	terminal "golang.org/x/term"

	"hookloupe/ui/termtest"
)

// onScreen runs a command in a terminal.
func (u *user) onScreen(width, height int, args ...string) (*termtest.Terminal, *exec.Cmd) {
	term, cmd := termtest.New(u.t, width, height), u.command(args...)
	term.Start(cmd)
	return term, cmd
}

// listenOnScreen runs a listener in a terminal, and also returns its local URL.
func (u *user) listenOnScreen(width, height int, args ...string) (*termtest.Terminal, *exec.Cmd, string) {
	term, cmd := u.onScreen(width, height, listenArgs(args...)...)
	term.See("Waiting for the first webhook", "Copy the ")
	return term, cmd, u.status().LocalURL
}

// quit presses q, and expects a clean exit that restores the terminal.
func quit(t *testing.T, term *termtest.Terminal, cmd *exec.Cmd) {
	term.Type("q")
	require.NoError(t, cmd.Wait())
	term.Until("see the terminal restored", term.Restored)
}

func echo(w http.ResponseWriter, r request) { _, _ = io.WriteString(w, `{"echo":`+r.Body+`}`) }

func invoice(n, amount int) string {
	return fmt.Sprintf(`{"id":"evt_%d","type":"invoice.paid","data":{"amount":%d,"email":"zoe@example.com"}}`, n, amount)
}

func TestInspectorFromArrivalToResponse(t *testing.T) {
	t.Parallel()
	const secret = "whsec_screen"
	u, h := newUser(t), newHandler(t, echo)
	u.env = append(u.env, "EDITOR=sed -i.bak 's/9900/31337/'", "TMPDIR="+u.dir)
	term := termtest.New(t, 140, 40)
	before, err := terminal.GetState(int(term.TTY.Fd()))
	require.NoError(t, err)
	cmd := u.command(listenArgs("-f", h.URL, "--secret", secret)...)
	term.Start(cmd)
	term.See("Waiting for the first webhook")
	url := u.status().LocalURL
	for _, body := range []string{invoice(1, 4200), invoice(2, 9900), `{"id":"evt_3","type":"charge.failed"}`} {
		send(t, url, stripeEvent(secret, body, time.Now()))
	}
	term.See("Events 3", "charge.failed", "✓ 200", "● up")

	term.Type("/", "stat:failed")
	term.See("did you mean")
	term.Type(termtest.CtrlU, "type:invoice.*", termtest.Enter)
	term.See("Events 2 of 3", `"amount": 9900`)
	term.Lose("charge.failed")

	term.Type(termtest.Enter, "/", "amount", termtest.Enter)
	term.See("body.data.amount")
	term.Type("k", termtest.Enter)
	term.See(`"data": {… 2 keys}`)

	term.Type("d")
	term.See("Diff #1 → #2", "body.data.amount", "4200", "9900", "evt_1")
	term.Type("i")
	term.Lose("evt_1")
	term.Type(termtest.Esc, "e")
	edited := h.await(4)[3]
	assert.Equal(t, invoice(2, 31337), edited.Body)
	stripeTime(t, secret, edited)
	term.See("re-signed")

	term.Type("r")
	assert.Equal(t, invoice(2, 9900), h.await(5)[4].Body, "the original never changes")
	term.Type("]", "]")
	term.See("✓ valid", "{timestamp}.{body}", "--secret")
	term.Type("]")
	term.See("Attempt 3  200", `"echo": {`)
	term.Type("/", "31337", termtest.Enter)
	term.See(`"amount": 31337`)
	term.Type("G")
	term.See("Attempt 1  200", "Reply to the sender  200")
	term.Type("d")
	term.See("attempt 2 → 3", "body.echo.data.amount")

	quit(t, term, cmd)
	after, err := terminal.GetState(int(term.TTY.Fd()))
	require.NoError(t, err)
	assert.Equal(t, before, after, "the terminal's modes")
	assert.NotContains(t, term.Raw(), secret)
}

func TestQueueAndEventActionsFromTheScreen(t *testing.T) {
	t.Parallel()
	u, h, other := newUser(t), newHandler(t, nil), newHandler(t, nil)
	u.env = append(u.env, "SSH_CONNECTION=127.0.0.1 5000 127.0.0.1 22")
	term, cmd, url := u.listenOnScreen(80, 24, "-f", h.URL)
	term.Type("p")
	term.See("PAUSED", "events wait")
	for i := range 3 {
		send(t, url, post("/", invoice(i, i), "Authorization", "Bearer hush"))
	}
	term.See("3 queued")
	term.Type("s")
	term.See("2 queued")
	term.Type("p", termtest.WheelUp)
	h.await(3)
	send(t, url, post("/other", "new"))
	term.See("↓ 1 new")

	term.Type("y")
	term.See("asked the terminal to copy the body of #2")
	assert.Contains(t, term.Raw(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(invoice(1, 1))))

	term.Type(termtest.Enter)
	term.See("zoe@example.com")
	term.Type("*")
	term.See("MASKED", `"email": "********"`)

	term.Type(termtest.Esc, "/", "invoice", termtest.Enter)
	term.See("Events 3 of 4")
	term.Type("a", "R", other.URL, termtest.Enter)
	term.See("replayed 3 events: all accepted")
	assert.Equal(t, invoice(0, 0), other.await(3)[0].Body)
	term.Type("D")
	term.See("Delete 3 marked events")
	term.Type("n", "D", "y")
	term.See("deleted 3 events", "Nothing matches")
	assert.Len(t, u.list(), 1)

	term.Resize(0, 0)
	term.Resize(10, 3)
	term.See("too small")
	term.Resize(120, 30)
	term.Type(termtest.Esc, "?")
	term.See("Replay to another target")
	quit(t, term, cmd)
	assert.NotContains(t, term.Raw(), "hush")
}

func TestBrowseKeepsWorkingWhenAListenerStartsAndStops(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "NO_COLOR=yes")
	term, cmd := u.onScreen(100, 24, "browse")
	term.See("not listening", "No events here yet")
	l := u.listen()
	send(t, l.url, post("/", `{"type":"while.attached"}`))
	term.See("while.attached", l.url)
	l.kill()
	term.See("not listening", "while.attached")
	quit(t, term, cmd)
	assert.NotRegexp(t, `\x1b\[[0-9;]*38;5`, term.Raw(), "colour despite NO_COLOR")
}

func TestTerminalCodesStayText(t *testing.T) {
	t.Parallel()
	const codes = "\x1b]0;owned\x07\x1b[8m\u009b2J\u202e"
	u := newUser(t)
	h := newHandler(t, func(w http.ResponseWriter, _ request) {
		w.Header().Set("X-Response", "\u009b2J\u202e")
		_, _ = io.WriteString(w, codes)
	})
	term, cmd, url := u.listenOnScreen(140, 40, "-f", h.URL)
	send(t, url, post("/\u009b2J\u202e%1b", codes, "X-Note", "\u009b2J\x9b"))
	send(t, url, post("/\u009b2J\u202e%1b", `{"type":"\u001b]0;owned\u0007\u001b[8m","\u202e":"اكتملت 🎬"}`))
	u.await(2, "delivered")
	term.See(`\x1b]0;owned`, "🎬")
	for y := 2; y < 37; y++ {
		require.Equal(t, "│", term.Cell(139, y), "row %d\n%s", y, term.Screen())
	}
	term.Type("k", "]")
	term.See(`X-Note: \u009b2J\x9b`)
	term.Type("]", "]")
	term.See("X-Response", `\x1b[8m`)
	term.Type("m", "j", "[", "d")
	term.See("Diff #1 → #2")
	quit(t, term, cmd)

	shown := term.Raw()
	for _, args := range []string{
		"list", "list --json", "show 1", "show 2", "show 1 --json", "show 1 --body", "show 1 --curl",
		"diff 1 2", "diff 1 2 --json", "replay 1 2 -f " + h.URL,
	} {
		term, cmd := u.onScreen(100, 24, strings.Fields(args)...)
		_ = cmd.Wait()
		_, _ = term.TTY.WriteString("THE END")
		term.See("THE END")
		require.Less(t, cmd.ProcessState.ExitCode(), 2, "%s: %s", args, term.Screen())
		shown += term.Raw()
	}
	for _, code := range []string{"\x1b]0;", "\x1b[8m", "\u009b", "\u202e"} {
		assert.NotContains(t, shown, code)
	}
}
