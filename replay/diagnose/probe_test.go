package diagnose_test

import (
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const probedURL = "https://hooks.example.com/hooks"

var (
	ownSecret     = verify.Secret{Source: "env:OWN", Value: "the secret of this endpoint"}
	anotherSecret = verify.Secret{Source: "env:OTHER", Value: "the secret of another"}
)

func verifierFor(t *testing.T, provider string, secret verify.Secret) *verify.Verifier {
	verifier, err := verify.New(verify.Config{Provider: provider, Secrets: []verify.Secret{secret}})
	require.NoError(t, err)
	return verifier
}

func signedEvent(t *testing.T, provider, url string, secret verify.Secret) *event.Event {
	arrived := time.Now().Add(-time.Hour)
	request, err := verifierFor(t, provider, secret).Sign(verify.Request{
		Method: "POST", URL: url, Body: []byte("{\n  \"z\": \"é/<\", \"a\": 1.0\n}"),
	}, arrived)
	require.NoError(t, err)
	e := &event.Event{Summary: event.Summary{ID: 1, ReceivedAt: arrived, Provider: provider, Verdict: verify.Valid}}
	e.SetRequest(request)
	return e
}

func planProbe(t *testing.T, e *event.Event, target string, others ...verify.Secret) *diagnose.Probe {
	sender, err := replay.NewSender(replay.Route{
		Verify: verify.Config{Provider: e.Provider, Secrets: []verify.Secret{ownSecret}}, Targets: []string{target},
	})
	require.NoError(t, err)
	return diagnose.NewProbe(sender, sender.Targets[0], e, append([]verify.Secret{ownSecret, anotherSecret}, others...))
}

func runProbe(t *testing.T, e *event.Event, target string) (c *diagnose.Conclusion, run []event.Delivery) {
	require.NoError(t, planProbe(t, e, target).Run(t.Context(), func(d event.Delivery) error {
		run = append(run, d)
		return nil
	}))
	return diagnose.Conclude(e, run), run
}

// probedServer is a handler that is not started yet, and responds with the status for each request.
func probedServer(t *testing.T, status func(r verify.Request) int) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(status(verify.Request{Method: r.Method, URL: "http://" + r.Host + r.RequestURI, Headers: verify.HeadersOf(r.Header), Body: body}))
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func startProbed(t *testing.T, status func(r verify.Request) int) string {
	server := probedServer(t, status)
	server.Start()
	return server.URL
}

func okOr(refusal int, ok bool) int {
	if ok {
		return 200
	}
	return refusal
}

func TestProbeProves(t *testing.T) {
	valid := func(provider string, secret verify.Secret, r verify.Request) int {
		return okOr(401, verifierFor(t, provider, secret).Check(&r, time.Now()).Verdict == verify.Valid)
	}
	for _, c := range []struct {
		provider, url string
		cause         diagnose.Cause
		summary       string
		status        func(r verify.Request) int
	}{
		{"stripe", probedURL, diagnose.OtherSecret, "env:OTHER", func(r verify.Request) int { return valid("stripe", anotherSecret, r) }},
		{"github", probedURL, diagnose.ParsedBody, "as PHP writes", func(r verify.Request) int {
			r.Body = []byte(`{"z":"\u00e9\/<","a":1}`)
			return valid("github", ownSecret, r)
		}},
		{"square", probedURL, diagnose.URL, "for http://127.0.0.1:", func(r verify.Request) int { return valid("square", ownSecret, r) }},
		{"square", probedURL + "?token=hush-hush", diagnose.URL, "/hooks without its query", func(r verify.Request) int {
			r.URL = probedURL
			return valid("square", ownSecret, r)
		}},
		{"stripe", probedURL, diagnose.Redirect, "/hooks/", func(r verify.Request) int { return okOr(308, strings.HasSuffix(r.URL, "/")) }},
		{"square", probedURL + "/", diagnose.NoRoute, "/hooks:", func(r verify.Request) int {
			if r.URL = "https://hooks.example.com" + verify.SplitURL(r.URL).Path; r.URL != probedURL {
				return 404
			}
			return valid("square", ownSecret, r)
		}},
		{"stripe", probedURL, diagnose.Host, "hooks.example.com", func(r verify.Request) int {
			return okOr(400, verify.SplitURL(r.URL).Host() == "hooks.example.com")
		}},
	} {
		t.Run(string(c.cause), func(t *testing.T) {
			conclusion, run := runProbe(t, signedEvent(t, c.provider, c.url, ownSecret), startProbed(t, c.status))
			assert.True(t, conclusion.Proven, conclusion.Outcome)
			assert.Equal(t, c.cause, conclusion.Cause)
			assert.Contains(t, conclusion.Summary, c.summary)
			assert.NotContains(t, fmt.Sprint(conclusion), "hush-hush")
			assert.LessOrEqual(t, len(run), diagnose.MaxRequests)
		})
	}
}

func TestProbeProvesTheWrongScheme(t *testing.T) {
	e, accept := signedEvent(t, "stripe", probedURL, ownSecret), func(verify.Request) int { return 200 }
	secure, plain := probedServer(t, accept), startProbed(t, accept)
	secure.StartTLS()
	// The first use of the system's roots can be slow, as it is under Wine.
	_, _ = secure.Certificate().Verify(x509.VerifyOptions{})
	for wrong, right := range map[string]string{
		strings.Replace(secure.URL, "https", "http", 1): secure.URL,
		strings.Replace(plain, "http", "https", 1):      plain,
	} {
		c, _ := runProbe(t, e, wrong+"/in")
		assert.True(t, c.Proven, c.Outcome)
		assert.Equal(t, diagnose.TLS, c.Cause)
		assert.Contains(t, c.Fix, "-f "+right+"/in")
	}
	assert.NotContains(t, planProbe(t, e, "https://handler.example.com").Variants(), "without TLS", "credentials would cross the network")
}

func TestProbeSaysWhatItRuledOut(t *testing.T) {
	e := signedEvent(t, "stripe", probedURL, ownSecret)
	target := startProbed(t, func(r verify.Request) int {
		if verifierFor(t, "stripe", anotherSecret).Check(&r, time.Now()).Verdict == verify.Valid {
			return 500 // a second bug
		}
		return 400
	})
	c, _ := runProbe(t, e, target)
	assert.False(t, c.Proven)
	assert.Subset(t, c.RuledOut, []string{"the body as serialised by Node", "with a final slash", "over TLS", "with the Host hooks.example.com"})
	require.Len(t, c.Unclear, 1)
	assert.Contains(t, c.Unclear[0], "signed with the secret in env:OTHER: 500")
	assert.Len(t, c.RuledOut, len(planProbe(t, e, target).Variants())-1)
}

func TestProbeStopsAtOnce(t *testing.T) {
	e := signedEvent(t, "stripe", probedURL, ownSecret)
	down := probedServer(t, nil)
	down.Start()
	down.Close()
	for target, outcome := range map[string]string{
		startProbed(t, func(verify.Request) int { return 200 }): "now accepted the unchanged request",
		down.URL: "connection refused",
	} {
		c, run := runProbe(t, e, target)
		assert.Len(t, run, 1)
		assert.False(t, c.Proven)
		assert.Empty(t, c.RuledOut)
		assert.Contains(t, c.Outcome, outcome)
	}
}

func TestAShorterBodyThatFitsALimitProvesNoParsing(t *testing.T) {
	e := signedEvent(t, "stripe", probedURL, ownSecret)
	c, _ := runProbe(t, e, startProbed(t, func(r verify.Request) int { return okOr(413, len(r.Body) < len(e.Body)) }))
	assert.False(t, c.Proven)
}

func TestProbeNeverSignsAStrangersRequest(t *testing.T) {
	// Its stored verdict is valid, as an archive may claim, and so is its signature at another endpoint.
	e := signedEvent(t, "square", probedURL, anotherSecret)
	_, run := runProbe(t, e, startProbed(t, func(r verify.Request) int {
		assert.Equal(t, e.Headers[0].Value, r.Headers.Get(e.Headers[0].Name))
		assert.Equal(t, e.Body, r.Body)
		return 400
	}))
	assert.Len(t, run, 4)
	assert.Contains(t, planProbe(t, e, "localhost:1").Omitted[0], "does not verify")
}

func TestProbeNeverSendsAnotherSecretAsAToken(t *testing.T) {
	for _, provider := range []string{"gitlab", "telegram"} {
		e := signedEvent(t, provider, probedURL, ownSecret)
		_, run := runProbe(t, e, startProbed(t, func(r verify.Request) int {
			assert.NotContains(t, fmt.Sprint(r.Headers), anotherSecret.Value)
			return 401
		}))
		for _, d := range run {
			assert.NotContains(t, fmt.Sprint(d.Sent.Added), ownSecret.Value)
		}
		assert.Contains(t, planProbe(t, e, "localhost:1").Omitted[0], "sends the secret itself")
	}
}

func TestProbeLeavesRoomForAProof(t *testing.T) {
	var secrets []verify.Secret
	for i := range 40 {
		secrets = append(secrets, verify.Secret{Source: fmt.Sprint("env:S", i), Value: fmt.Sprint("secret ", i/2)})
	}
	p := planProbe(t, signedEvent(t, "square", probedURL, ownSecret), "localhost:1", secrets...)
	assert.Len(t, p.Variants(), 15)
	assert.Subset(t, p.Variants(), []string{
		"the body as serialised by Node", "signed for http://localhost:1/hooks", "signed with the secret in env:S0", "over TLS",
	})
	assert.Contains(t, p.Omitted, "signed with the secret in env:S38, to stay within 30 requests")
	assert.NotContains(t, fmt.Sprint(p.Variants(), p.Omitted), "env:S39", "it has the same value")
}
