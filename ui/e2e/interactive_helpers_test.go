package e2e

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	appSecret = "8f742231b10e8888abcd99aaabbb85a5"
	formType  = "application/x-www-form-urlencoded"
	// senderOrigin is the origin of the tests' requests, unless the listener has --public-url.
	senderOrigin = "http://hooks.example.com"
)

// senderReply is what a sender gets.
type senderReply struct {
	status int
	body   string
	header http.Header
	err    error
}

// callLater sends r, and returns a function that waits for the reply.
func callLater(t *testing.T, l *listener, r request) func() senderReply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), r.Method, l.url+r.URL, strings.NewReader(r.Body))
	require.NoError(t, err)
	req.Host = strings.TrimPrefix(senderOrigin, "http://")
	for _, h := range r.Headers {
		req.Header.Add(h[0], h[1])
	}
	done := make(chan senderReply, 1)
	go func() {
		resp, err := (&http.Client{Timeout: waitTimeout}).Do(req)
		if err != nil {
			done <- senderReply{err: err}
			return
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		done <- senderReply{resp.StatusCode, string(body), resp.Header, err}
	}()
	return func() senderReply {
		t.Helper()
		reply := <-done
		require.NoError(t, reply.err)
		return reply
	}
}

func call(t *testing.T, l *listener, r request) senderReply {
	t.Helper()
	return callLater(t, l, r)()
}

func slashCommand(text string) request {
	body := url.Values{
		"command": {"/deploy"}, "text": {text}, "team_id": {"T1"}, "channel_id": {"C1"}, "user_id": {"U1"}, "trigger_id": {"1.2.a"},
	}.Encode()
	return signedBySlack(formType, body)
}

func slackMessage(id string) request {
	return signedBySlack("application/json", `{"type":"event_callback","event_id":"`+id+`","event":{"type":"message"}}`)
}

func signedBySlack(contentType, body string) request {
	stamp := fmt.Sprint(time.Now().Unix())
	return post("/slack/events", body, "Content-Type", contentType,
		"X-Slack-Request-Timestamp", stamp, "X-Slack-Signature", "v0="+hexHMAC(appSecret, "v0:"+stamp+":"+body))
}

func signedByTwilio(origin, path string, form url.Values) request {
	mac := hmac.New(sha1.New, []byte(appSecret))
	mac.Write([]byte(origin + path))
	for _, name := range slices.Sorted(maps.Keys(form)) {
		mac.Write([]byte(name + form.Get(name)))
	}
	return post(path, form.Encode(), "Content-Type", formType, "X-Twilio-Signature", base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}

func incomingCall(origin string) request {
	return signedByTwilio(origin, "/voice", url.Values{"CallSid": {"CA1"}, "CallStatus": {"ringing"}, "From": {"+15005550006"}})
}

func incomingSMS(id string) request {
	return signedByTwilio(senderOrigin, "/sms", url.Values{"MessageSid": {id}, "SmsStatus": {"received"}, "Body": {"STOP"}})
}

// respondWithID responds with the event's id, so that a test can tell whose response a sender got.
func respondWithID(w http.ResponseWriter, r request) {
	fmt.Fprint(w, "response to ", r.header("Hookloupe-Id")[0])
}

// newHoldingHandler starts a handler that holds each request with "hold" in its body until release is called.
func newHoldingHandler(t *testing.T, address string) (h *handler, release func()) {
	released := make(chan struct{})
	h = newHandlerAt(t, address, func(w http.ResponseWriter, r request) {
		if strings.Contains(r.Body, "hold") {
			<-released
		}
		respondWithID(w, r)
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return h, release
}

// deliveredIDs returns the ids of the events in requests, in order.
func deliveredIDs(requests []request) (ids []string) {
	for _, r := range requests {
		ids = append(ids, r.header("Hookloupe-Id")...)
	}
	return ids
}

// interactiveLine has the fields of an event line that describe an interactive request.
type interactiveLine struct {
	logLine
	Interactive  bool
	DeadlineMS   int       `json:"deadline_ms"`
	SendingSince time.Time `json:"sending_since"`
}

func (u *user) eventLine(id int) interactiveLine {
	u.t.Helper()
	return parseLines[interactiveLine](u.t, u.run("list", "--json", fmt.Sprint(id)))[0]
}
