package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

func outOfStock(w http.ResponseWriter, _ request) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusInternalServerError)
	_, _ = io.WriteString(w, `{"error":"out of stock"}`)
}

func TestProbeFromTheScreen(t *testing.T) {
	t.Parallel()
	const secret = "whsec_screen"
	release := make(chan struct{})
	u, h := newUser(t), newHandler(t, func(w http.ResponseWriter, r request) {
		if !strings.HasSuffix(r.URL, "/") {
			http.NotFound(w, nil)
			return
		}
		select {
		case <-release:
		case <-t.Context().Done():
		}
	})
	term, cmd, url := u.listenOnScreen(80, 24, "-f", h.URL, "--secret", secret, "--max-attempts", "1")
	send(t, url, stripeEvent(secret, invoice(1, 4200), time.Now()))
	term.See("#1 no-route", "Fix: ", "w probe")

	term.Type("w")
	term.See("Variants", "runs your handler")
	term.Type("n")
	term.Lose("Variants")
	assert.Len(t, h.await(1), 1, "nothing is sent without a yes")

	term.Type("w", "y")
	term.See("running", "unchanged", "probing #1")
	term.Type(termtest.Esc)
	term.See("Events 1", "esc stops")
	close(release)
	term.See("#1 proven: ", "(proven)")
	term.Type(termtest.Enter, "G")
	term.See("Reply to the sender  200")
	term.Type("g", "/", "probes", termtest.Enter)
	term.See(" probes  ", "404  ", "200  ")
	quit(t, term, cmd)
}

func TestScreenComparesAnEditedRequestWithTheOriginal(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	term, cmd, url := u.listenOnScreen(100, 30, "-f", h.URL)
	send(t, url, post("/", invoice(1, 4200)))
	term.See("200 ")
	term.Type("E", termtest.CtrlU, "body.data.amount=7", termtest.Enter, termtest.Enter, "[")
	term.See("Attempt 2", "Sent as  POST "+h.URL, "another body")
	term.Type("O")
	term.See("as sent in attempt 2", "body.data.amount", "4200")
	assert.NotContains(t, strings.ToLower(term.Screen()), "content-length")
	quit(t, term, cmd)
}

func TestScreenSaysWhyEventsWaitForATargetThatIsDown(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	h.Close()
	term, cmd, url := u.listenOnScreen(80, 24, "-f", h.URL)
	send(t, url, post("/", invoice(1, 1)))
	term.See("queued: ", "#1 down", "Fix: ")
	quit(t, term, cmd)
}

func TestScreenTakesKeysThatArriveInOneRead(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listen()
	for n := range 9 {
		send(t, l.url, post("/", invoice(n, n)))
	}
	term, cmd := u.onScreen(80, 24, "browse")
	term.See("hookloupe")
	term.Type("gjj")
	term.See("▸ 3 ")
	term.Type(termtest.Enter, termtest.Esc, "j", termtest.Enter, termtest.Esc, "G", "kk")
	term.See("▸ 7 ")
	quit(t, term, cmd)
}

func TestNotifyRingsOnce(t *testing.T) {
	t.Parallel()
	const ring = "\a\x1b]9;hookloupe: #1 invoice.paid: "
	for mode, want := range map[string]int{"--notify": 1, "--notify --headless": 1, "--notify --json": 1, "--headless": 0} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u, h := newUser(t), newHandler(t, outOfStock)
			args := append(strings.Fields(mode), "-f", h.URL, "--max-attempts", "2", "--retry-base", "1ms")
			term, _ := u.onScreen(400, 40, listenArgs(args...)...)
			term.See("http://127.0.0.1:")
			url := u.status().LocalURL
			for n := range 3 {
				send(t, url, post("/", invoice(n, n)))
			}
			u.await(3, "failed")
			term.See("out of stock")
			term.Until(fmt.Sprint("hear ", want), func() bool { return strings.Count(term.Raw(), ring) == want })
			require.Equal(t, want, strings.Count(term.Raw(), "\x1b]9;hookloupe"))
		})
	}
}
