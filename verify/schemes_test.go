package verify_test

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

// TestVariantsOfValidCases changes a valid case into another form that its provider
// sends, or that a forger might.
func TestVariantsOfValidCases(t *testing.T) {
	rename := func(from, to string) func(*verify.Request) {
		return func(r *verify.Request) {
			for i, h := range r.Headers {
				if len(h.Name) >= len(from) && strings.EqualFold(h.Name[:len(from)], from) {
					r.Headers[i].Name = to + h.Name[len(from):]
				}
			}
		}
	}
	replace := func(from, to string) func(*verify.Request) {
		return func(r *verify.Request) { r.Body = bytes.Replace(r.Body, []byte(from), []byte(to), 1) }
	}
	wrap := func(header, before, after string) func(*verify.Request) {
		return func(r *verify.Request) { r.Headers.Set(header, before+r.Headers.Get(header)+after) }
	}
	asGet := func(body string) func(*verify.Request) {
		return func(r *verify.Request) {
			r.Method, r.URL, r.Body = "GET", r.URL+"?payload="+url.QueryEscape(string(r.Body)), []byte(body)
		}
	}
	for name, c := range map[string]struct {
		from   string
		change func(*verify.Request)
		want   verify.Verdict
	}{
		"Shopify's new names":   {"shopify/valid-compact-json", rename("X-Shopify", "Shopify"), verify.Valid},
		"Svix's other names":    {"clerk/valid-compact-json", rename("Svix-", "Webhook-"), verify.Valid},
		"Sentry's other header": {"sentry/valid-compact-json", rename("Sentry-Hook-Sig", "Sentry-App-Sig"), verify.Valid},
		"DocuSign's third key": {
			"docusign/valid-compact-json", rename("X-DocuSign-Signature-1", "X-DocuSign-Signature-3"), verify.Valid,
		},
		"Paddle in rotation":    {"paddle/valid-compact-json", wrap("Paddle-Signature", "", ";h1=00"), verify.Valid},
		"PagerDuty in rotation": {"pagerduty/valid-compact-json", wrap("X-PagerDuty-Signature", "v1=00, ", ""), verify.Valid},
		"an unknown version":    {"svix/valid-compact-json", wrap("Svix-Signature", "v9,AAAA ", ""), verify.Valid},
		"Gitea by GET":          {"gitea/valid-compact-json", asGet(""), verify.Valid},
		"Gitea by form": {"forgejo/valid-compact-json", func(r *verify.Request) {
			r.Body = []byte("payload=" + url.QueryEscape(string(r.Body)))
			r.Headers.Set("Content-Type", "application/x-www-form-urlencoded")
		}, verify.Valid},
		"Mailgun's parent": {
			"mailgun/valid-compact-json", replace(`"signature":"`, `"signature":"00","parent-signature":"`), verify.Valid,
		},
		"Mailgun's time as a number": {"mailgun/valid-compact-json", replace(`"1793611800"`, `1793611800`), verify.Valid},
		"a body behind Gitea's GET":  {"gitea/valid-compact-json", asGet(`{"forged":1}`), verify.Invalid},
		"a body behind Twilio's GET": {
			"twilio/get-params-in-query", func(r *verify.Request) { r.Body = []byte(`{"forged":1}`) }, verify.Invalid,
		},
		"a second amount for Adyen": {
			"adyen/valid-compact-json", replace(`"eventCode"`, `"amount":{"value":1},"eventCode"`), verify.Invalid,
		},
		"an unsigned Adyen item": {
			"adyen/valid-compact-json", replace(`}}]`, `}},{"NotificationRequestItem":{}}]`), verify.Missing,
		},
		"HubSpot's old hash alone": {"hubspot/valid-compact-json", rename("X-HubSpot-Signature-v3", "X-Gone"), verify.Missing},
	} {
		from := signatureCase(t, c.from)
		r := from.request()
		c.change(r)
		require.False(t, r.Equal(*from.request()), name)
		assert.Equal(t, c.want, newVerifier(t, verify.Config{Provider: from.Provider}, from.Secret).Check(r,
			from.ReceivedAt).Verdict, name)
	}
}

func TestMailgunMultipartIsResigned(t *testing.T) {
	r := verify.Request{Method: "POST", Headers: verify.Headers{{Name: "Content-Type", Value: "multipart/form-data; boundary=x"}}}
	for _, name := range []string{"timestamp", "token", "signature"} {
		r.Body = append(r.Body, "--x\r\nContent-Disposition: form-data; name=\""+name+"\"\r\n\r\nold\r\n"...)
	}
	r.Body = append(r.Body, "--x--\r\n"...)
	v, now := newVerifier(t, verify.Config{Provider: "mailgun"}, "key"), time.Now()
	signed, err := v.Sign(r, now)
	require.NoError(t, err)
	assert.Equal(t, verify.Valid, v.Check(&signed, now).Verdict)
}

func TestStandardWebhooksKeyPairs(t *testing.T) {
	now, named := time.Unix(1793611800, 0), verify.Config{Provider: "standard-webhooks"}
	r := verify.Request{Body: []byte("{}"), Headers: verify.Headers{
		{Name: "webhook-id", Value: "msg_1"}, {Name: "webhook-timestamp", Value: "1793611800"},
		{
			Name:  "webhook-signature",
			Value: "v2a,vUP8Xi4lSlXRXujlFDOz5sKcu8ZDi9CE/NkyO+Pf9lP50uYcMBe6ZTSegBNR33NFs4eNcAlI2jW7emGCe+SQAQ==",
		},
	}}
	const public = "whpk_iojj3XQJ8ZX9UtstPLpdcspnCb8dlBIb83SIAbQPb1w="
	assert.Equal(t, verify.Valid, newVerifier(t, named, public+".ep_1").Check(&r, now).Verdict)
	assert.Equal(t, verify.Invalid, newVerifier(t, named, public+".ep_2").Check(&r, now).Verdict)

	signed, err := newVerifier(t, named, "whsk_"+base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, 32))).Sign(r, now)
	require.NoError(t, err)
	assert.Equal(t, verify.Valid, newVerifier(t, named, public).Check(&signed, now).Verdict)

	// Anyone may know a public key, so a request cannot use it as a shared one.
	forged := verify.Request{Headers: verify.Headers{{Name: "X-Gitlab-Event", Value: "x"}, {Name: "X-Gitlab-Token", Value: public}}}
	assert.Equal(t, verify.Invalid, newVerifier(t, verify.Config{}, public).Check(&forged, now).Verdict)
}

func TestSignURL(t *testing.T) {
	c := signatureCase(t, "twilio/valid-json-bodysha256")
	v := newVerifier(t, verify.Config{SignURL: "http://localhost:3000/sms"}, c.Secret)
	require.True(t, v.Outdates(c.request(), false))
	edited := *c.request()
	edited.Body = []byte(`{"edited":true}`)
	out, err := v.Resign(c.request(), c.ReceivedAt, edited, c.ReceivedAt)
	require.NoError(t, err)
	assert.Equal(t, verify.Invalid, v.Check(&out, c.ReceivedAt).Verdict)
	out.URL = "http://localhost:3000/sms" + verify.SplitURL(out.URL).Query
	assert.Equal(t, verify.Valid, v.Check(&out, c.ReceivedAt).Verdict)
}
