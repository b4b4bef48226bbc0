package tunnel

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/tunnel/ngroktest"
)

func TestRequestsArriveUnchanged(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	assert.Equal(t, ngroktest.DefaultURL+" POST //a%2Fb?x=1&x \x00\xff", r.post("//a%2Fb?x=1&x", "\x00\xff"))

	large := strings.Repeat("0123456789abcdef", 1<<16) // several stream windows
	assert.True(t, strings.HasSuffix(r.post("/", large), " "+large))
}

func TestStoppingClosesEverything(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	require.NoError(t, r.stop())
	assert.ErrorIs(t, receive(t, r.served), net.ErrClosed)
	assert.Empty(t, r.states)
	_, err := r.send("/", "") //nolint:bodyclose // there must be no response
	assert.Error(t, err)
}

func TestStoppingWhileDown(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	r.standIn.Refuse()
	r.standIn.Drop()
	r.next(Down)
	require.NoError(t, r.stop())
	assert.ErrorIs(t, receive(t, r.served), net.ErrClosed)
}

func TestStoppingWhileConnecting(t *testing.T) {
	t.Parallel()
	r := start(t, ngroktest.Start(t, testToken), Ngrok{Token: testToken})
	r.next(Connecting)
	require.NoError(t, r.stop())
}

func TestFixedDomain(t *testing.T) {
	t.Parallel()
	for _, domain := range []string{"owl.ngrok.test", "https://owl.ngrok.test", " HTTPS://Owl.ngrok.test/"} {
		r := start(t, ngroktest.Start(t, testToken), Ngrok{Token: testToken + "\n", URL: domain})
		r.next(Connecting)
		assert.Equal(t, "https://owl.ngrok.test", r.next(Online).URL, domain)
	}
}

func TestBadSettingsFailBeforeConnecting(t *testing.T) {
	t.Parallel()
	standIn := ngroktest.Start(t, testToken)
	for _, url := range []string{"owl.test/hook", "owl.test?x", "tcp://owl.test", "http://owl.test", "https://", "u:p@owl.test", "a b"} {
		r := start(t, standIn, Ngrok{Token: testToken, URL: url})
		assert.Contains(t, r.failed(r.next(Failed)), "only a domain", url)
	}
	r := start(t, standIn, Ngrok{Token: " "})
	assert.Contains(t, r.failed(r.next(Failed)), "needs an authtoken; set NGROK_AUTHTOKEN")
}

func TestRejectedToken(t *testing.T) {
	t.Parallel()
	r := start(t, ngroktest.Start(t, "another"), Ngrok{Token: testToken})
	r.next(Connecting)
	assert.Equal(t, "ngrok rejected the authtoken (ERR_NGROK_107); "+tokenStep, r.failed(r.next(Failed)))
}

func TestRefusalsAtStartAreFinal(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ auth, bind, want string }{
		{auth: "ERR_NGROK_105", want: "authtoken is malformed"},
		{auth: "ERR_NGROK_4018", want: "verified account"},
		{auth: "ERR_NGROK_108", want: "too many agents"},
		{auth: "ERR_NGROK_9999", want: "[token] is not accepted (ERR_NGROK_9999); see https://ngrok.com/docs/errors/err_ngrok_9999"},
		{bind: "ERR_NGROK_9998", want: "cannot be started (ERR_NGROK_9998)"},
	} {
		t.Run(c.auth+c.bind, func(t *testing.T) {
			standIn := ngroktest.Start(t, testToken)
			standIn.FailAuth(c.auth)
			standIn.FailBind(c.bind)
			r := start(t, standIn, Ngrok{Token: testToken, URL: "owl.ngrok.test"})
			r.next(Connecting)
			assert.Contains(t, r.failed(r.next(Failed)), c.want)
		})
	}
}

func TestPassingRefusalsAtStartAreRetried(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ auth, bind, want string }{
		{auth: "ERR_NGROK_128", want: "a problem of its own (ERR_NGROK_128); retrying"},
		{bind: "ERR_NGROK_128", want: "a problem of its own (ERR_NGROK_128); retrying"},
		{bind: "ERR_NGROK_334", want: "already in use (ERR_NGROK_334); retrying"},
	} {
		standIn := ngroktest.Start(t, testToken)
		standIn.FailAuth(c.auth)
		standIn.FailBind(c.bind)
		r := start(t, standIn, Ngrok{Token: testToken})
		r.next(Connecting)
		down := r.next(Down)
		assert.Contains(t, down.Reason, c.want)
		standIn.FailAuth("")
		standIn.FailBind("")
		r.recovers(down, ngroktest.DefaultURL)
	}
}

func TestDomainThatStaysInUseIsFinal(t *testing.T) {
	t.Parallel()
	standIn := ngroktest.Start(t, testToken)
	standIn.FailBind("ERR_NGROK_334")
	r := start(t, standIn, Ngrok{Token: testToken, URL: "owl.ngrok.test", lostSessionTimeout: minBackoff})
	r.next(Connecting)
	assert.Equal(t, "https://owl.ngrok.test is already in use (ERR_NGROK_334); "+
		"stop the agent that holds it at https://dashboard.ngrok.com/agents, or use --tunnel quick", r.failed(r.after(r.next(Down))))
}

func TestNoNetworkAtStart(t *testing.T) {
	t.Parallel()
	standIn := ngroktest.Start(t, testToken)
	standIn.Refuse()
	r := start(t, standIn, Ngrok{Token: testToken})
	r.next(Connecting)
	down := r.next(Down)
	assert.Empty(t, down.URL)
	assert.Regexp(t, `^no connection to ngrok \(.+\); retrying`, down.Reason)
	standIn.Accept()
	r.recovers(down, ngroktest.DefaultURL)
}

func TestDroppedConnectionResumes(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	r.standIn.Refuse()
	r.standIn.Drop()
	down := r.next(Down)
	assert.Equal(t, ngroktest.DefaultURL, down.URL)
	assert.Equal(t, down.Since, r.next(Down).Since, "a failed reconnect")
	r.standIn.Accept()
	r.recovers(down, ngroktest.DefaultURL)
	assert.Equal(t, 1, r.standIn.Endpoints(), "a new endpoint would lose a random URL")
}

func TestChangedURL(t *testing.T) {
	t.Parallel()
	for name, resume := range map[string]ngroktest.Resume{
		"resumed":             ngroktest.ResumeGranted,
		"resumed with new id": ngroktest.ResumeNewID,
		"not resumed":         ngroktest.ResumeRefused,
	} {
		t.Run(name, func(t *testing.T) {
			r := startOnline(t)
			r.standIn.SetResume(resume)
			r.standIn.SetURL("https://new.ngrok.test/")
			r.standIn.Drop()
			r.recovers(r.next(Down), "https://new.ngrok.test")
		})
	}
}

func TestDownUntilBoundAgain(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	r.standIn.FailBind("ERR_NGROK_334")
	r.standIn.Drop()
	down := r.next(Down)
	assert.Contains(t, r.next(Down).Reason, "already in use (ERR_NGROK_334); retrying")
	r.standIn.FailBind("")
	r.recovers(down, ngroktest.DefaultURL)
}

func TestStoppedEndpointIsBoundAgain(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	require.NoError(t, r.standIn.StopEndpoint("ERR_NGROK_9997"))
	down := r.next(Down)
	assert.Contains(t, down.Reason, "was stopped (ERR_NGROK_9997)")
	r.recovers(down, ngroktest.DefaultURL)
}

func TestTokenRevokedLater(t *testing.T) {
	t.Parallel()
	r := startOnline(t)
	r.standIn.FailAuth("ERR_NGROK_107")
	r.standIn.Drop()
	assert.Contains(t, r.failed(r.after(r.next(Down))), "rejected the authtoken")
	assert.ErrorIs(t, receive(t, r.served), net.ErrClosed)
}

func TestQuotedErrorsAreSafe(t *testing.T) {
	t.Parallel()
	n := Ngrok{Token: testToken}
	assert.Equal(t, "a [2J b [token]", n.quote(errors.New("a\x1b[2J\u202e\xffb "+testToken+".\r\nmore")))
	assert.Equal(t, strings.Repeat("é", maxQuoteLength)+"…", n.quote(errors.New(strings.Repeat("é", 999))))
}

// The screen owns the terminal, so a stray log line would corrupt it.
func TestNothingIsPrinted(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	require.NoError(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.run=^Test(RejectedToken|DownUntilBoundAgain)$")
	child.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR="+t.TempDir())
	output, err := child.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Regexp(t, `^PASS\n(coverage: .*\n)?$`, string(output))
}
