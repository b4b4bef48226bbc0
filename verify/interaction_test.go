package verify_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

// signatureHeaders names the one header by which each provider must be detected.
var signatureHeaders = map[string]string{
	"slack":    "X-Slack-Signature",
	"discord":  "X-Signature-Ed25519",
	"twilio":   "X-Twilio-Signature",
	"stripe":   "Stripe-Signature",
	"shopify":  "X-Shopify-Hmac-Sha256",
	"telegram": "X-Telegram-Bot-Api-Secret-Token",
	"meta":     "X-Hub-Signature-256",
	"github":   "X-GitHub-Event",
}

func requestFrom(provider, body string) *verify.Request {
	r := &verify.Request{Method: "POST", URL: "https://hooks.example.com/in", Body: []byte(body)}
	r.Headers.Set(signatureHeaders[provider], "x")
	r.Headers.Set("Content-Type", "application/x-www-form-urlencoded")
	if verify.LooksLikeJSON(r.Body) {
		r.Headers.Set("Content-Type", "application/json")
	}
	return r
}

func TestInteractiveRequests(t *testing.T) {
	detector := newVerifier(t, verify.Config{})
	for _, c := range []struct {
		provider, body, name string
		seconds              time.Duration
		canWait              bool
	}{
		{"slack", "team_id=T1&command=%2Fdeploy&text=", "Slack slash command", 3, false},
		{"slack", "payload=" + url.QueryEscape(`{"type":"view_submission","text":"command="}`), "Slack interaction", 3, false},
		{"discord", `{"id":"1","token":"t","type":2}`, "Discord command", 3, false},
		{"discord", `{"message":{"type":2},"token":"t","type":3}`, "Discord component", 3, false},
		{"discord", `{"token":"t","type":4}`, "Discord autocomplete", 3, false},
		{"discord", `{"token":"t","type":5}`, "Discord modal", 3, false},
		{"twilio", "CallSid=CA1&CallStatus=ringing", "Twilio call", 15, false},
		{"twilio", "CallSid=CA1&DialCallStatus=completed&CallStatus=in-progress", "Twilio call", 15, false},
		{"twilio", "CallSid=CA1&CallStatus=completed&Digits=hangup&RecordingSid=RE1", "Twilio ended call", 15, true},
		{"twilio", "MessageSid=SM1&SmsStatus=received&Body=CallStatus%3Dringing", "Twilio incoming message", 15, true},
		{"stripe", `{"data":{"type":"x"},"type": "issuing_authorization.request"}`, "Stripe Issuing authorization", 2, false},
		{"shopify", `{"rate":{"origin":{},"destination":{},"items":[]}}`, "Shopify shipping rate request", 10, false},
		{"telegram", `{"update_id":1,"pre_checkout_query":{"id":"2"}}`, "Telegram pre-checkout query", 10, false},
		{"meta", `{"encrypted_flow_data":"AA==","encrypted_aes_key":"AA==","initial_vector":"AA=="}`, "WhatsApp Flow", 10, false},
	} {
		r := requestFrom(c.provider, c.body)
		scheme := detector.Detect(r)
		require.Equal(t, c.provider, scheme.Name, c.body)
		got, ok := scheme.Interaction(r)
		assert.True(t, ok, c.body)
		assert.Equal(t, verify.Interaction{Name: c.name, Deadline: c.seconds * time.Second, CanWait: c.canWait}, got, c.body)
	}
}

func TestOrdinaryEventsAreNotInteractive(t *testing.T) {
	for provider, bodies := range map[string][]string{
		"slack": {
			`{"type":"event_callback","event":{"type":"message","text":"&command=/x&payload={\"type\":1}"}}`,
			`{"type":"url_verification","challenge":"c"}`,
			"ssl_check=1&token=t",
		},
		"discord": {`{"type":1,"token":"t"}`, `{"type":0}`, `{"type":1,"event":{"type":2,"data":{"token":"t"}}}`, `{"type":2}`},
		"twilio": {
			"CallSid=CA1&CallStatus=ringing&CallbackSource=call-progress-events",
			"CallSid=CA1&CallStatus=completed&CallbackSource=call-progress-events",
			"CallSid=CA1&RecordingSid=RE1&RecordingStatus=completed",
			"CallSid=CA1&CallStatus=completed&TranscriptionStatus=completed",
			"CallSid=CA1&CallStatus=in-progress&UnstableSpeechResult=",
			"CallSid=CA1&ConferenceSid=CF1&StatusCallbackEvent=participant-leave&ParticipantCallStatus=completed",
			"CallSid=CA1&AnsweredBy=human",
			"MessageSid=SM1&SmsStatus=delivered&MessageStatus=delivered",
		},
		"stripe": {
			`{"type":"issuing_authorization.created"}`,
			`{"data":{"type":"issuing_authorization.request"},"type":"charge.updated"}`,
		},
		"shopify":  {`{"id":1,"destination":{},"tax_lines":[{"rate":0.06}]}`},
		"telegram": {`{"update_id":1,"message":{"text":"pre_checkout_query"}}`, `{"update_id":1,"callback_query":{"id":"2"}}`},
		"meta":     {`{"object":"page","entry":[{"text":"encrypted_flow_data"}]}`},
		"github":   {"command=%2Fdeploy&payload=" + url.QueryEscape(`{"type":"x"}`)},
	} {
		for _, body := range bodies {
			_, ok := verify.Builtin(provider).Interaction(requestFrom(provider, body))
			assert.False(t, ok, body)
		}
	}
}

func TestOnlyASignedQueryMakesARequestInteractive(t *testing.T) {
	for _, c := range []struct {
		provider, method, query string
		want                    bool
	}{
		{"twilio", "GET", "CallSid=CA1&CallStatus=ringing", true},
		{"twilio", "GET", "CallSid=CA1&CallStatus=ringing&CallbackSource=call-progress-events", false},
		{"twilio", "POST", "CallSid=CA1&CallStatus=ringing", false},
		{"slack", "GET", "command=%2Fdeploy", false},
	} {
		r := requestFrom(c.provider, "")
		r.Method = c.method
		r.URL += "?" + c.query
		_, ok := verify.Builtin(c.provider).Interaction(r)
		assert.Equal(t, c.want, ok, "%+v", c)
	}
}

func BenchmarkInteraction(b *testing.B) {
	callFields := strings.Repeat("CalledCity=SAN+FRANCISCO&", 25) + "CallSid=CA1&CallStatus=ringing"
	for _, c := range []struct{ name, provider, body string }{
		{"GitHub event of 4 KiB", "github", string(jsonOf(4 << 10))},
		{"Stripe event of 4 KiB", "stripe", string(jsonOf(4 << 10))},
		{"Stripe event of 1 MiB", "stripe", string(jsonOf(1 << 20))},
		{"Twilio status callback", "twilio", callFields + "&CallbackSource=call-progress-events"},
		{"Twilio call", "twilio", callFields},
	} {
		b.Run(c.name, func(b *testing.B) {
			scheme := verify.Builtin(c.provider)
			r := requestFrom(c.provider, c.body)
			b.ReportAllocs()
			for b.Loop() {
				scheme.Interaction(r)
			}
		})
	}
}
