package verify_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

func causes(x verify.Explanation, proven bool) []string {
	found := []string{}
	for _, f := range x.Findings {
		if f.Proven == proven {
			found = append(found, f.Cause)
		}
	}
	return found
}

func TestCauseCases(t *testing.T) {
	for _, c := range loadCases(t, "causes.jsonl") {
		x := newVerifier(t, verify.Config{Provider: c.Provider}, c.Secret).Explain(c.request(), c.ReceivedAt, nil)
		assert.Equal(t, c.Want, x.Verdict, c.Name)
		assert.ElementsMatch(t, c.Causes, causes(x, c.Proven), c.Name)
		assert.Equal(t, c.Proven, x.Proven(), c.Name)
		assert.Equal(t, c.Proven, x.Tried == nil, c.Name)
		for _, f := range x.Findings {
			assert.NotContains(t, f.Message, strings.Trim(c.Secret, `" `), c.Name)
		}
	}
}

func TestForgeriesAreNeverProven(t *testing.T) {
	for _, c := range loadCases(t, "signatures.jsonl") {
		if c.Want == verify.Missing || strings.Contains(c.Name, "tampered") && c.Want == verify.Invalid ||
			strings.HasSuffix(c.Name, "wrong-secret") {
			x := newVerifier(t, verify.Config{Provider: c.Provider}, c.Secret).Explain(c.request(), c.ReceivedAt, nil)
			assert.Empty(t, causes(x, true), c.Name)
		}
	}
}

func TestMoreCauses(t *testing.T) {
	const body, url = `{"a":[1,{}],"u":"https://e.com/?a&b","by":"Zoë 🎬"}`, "https://hooks.example.com/in?b=1&a=x%20y"
	now := time.Now()
	for name, c := range map[string]struct {
		provider, theirs, ours string
		signedBody, signedURL  string
		age                    time.Duration
		want                   string
	}{
		"a line from .env":     {"stripe", "whsec_a", `export STRIPE_SECRET="whsec_a"`, body, url, 0, "secret-decoration"},
		"a zero-width space":   {"svix", "whsec_YWJjZA==", "whsec_YWJjZA==\u200b", body, url, 0, "secret-whitespace"},
		"quotes and a space":   {"github", "s3cret", `"s3cret" `, body, url, 0, "secret-decoration secret-whitespace"},
		"a prefix dropped":     {"stripe", "whsec_abc", "abc", body, url, 0, "key-encoding"},
		"a hex key":            {"generic", "hello", "68656c6c6f", body, url, 0, "key-encoding"},
		"another endpoint's":   {"github", "other", "mine", body, url, 0, "other-secret"},
		"that, and a newline":  {"github", "other", "mine", body + "\n", url, 0, "other-secret line-endings"},
		"a token with a space": {"telegram", "abc", "abc ", body, url, 0, "secret-whitespace"},
		"late as well":         {"slack", "abc", "abc ", body, url, time.Hour, "secret-whitespace timestamp"},
		"Go's escapes":         {"netlify", "s", "s", strings.Replace(body, "&", `\u0026`, 1), url, 0, "body-escapes"},
		"Python's dumps": {
			"github",
			"s",
			"s",
			`{"a": [1, {}], "u": "https://e.com/?a&b", "by": "Zo\u00eb \ud83c\udfac"}`,
			url,
			0,
			"body-layout body-escapes",
		},
		"indented, with CR LF": {
			"github",
			"s",
			"s",
			"{\r\n  \"a\": [\r\n    1,\r\n    {}\r\n  ],\r\n  \"u\": \"https://e.com/?a&b\",\r\n  \"by\": \"Zoë 🎬\"\r\n}",
			url,
			0,
			"body-layout line-endings",
		},
		"a BOM":                 {"shopify", "s", "s", "\ufeff" + body, url, 0, "body-charset"},
		"a forwarded host":      {"square", "s", "s", body, "http://outer.example.com:8443/in/?b=1&a=x%20y", 0, "url"},
		"a query, and a secret": {"hubspot", "s", "s\n", body, "https://hooks.example.com/in?b=1&a=x+y", 0, "url secret-whitespace"},
	} {
		sent := verify.Request{Method: "POST", URL: c.signedURL, Body: []byte(c.signedBody)}
		r, err := newVerifier(t, verify.Config{Provider: c.provider}, c.theirs).Sign(sent, now.Add(-c.age))
		require.NoError(t, err, name)
		r.URL, r.Body = url, []byte(body)
		r.Headers.Set("X-Forwarded-Host", "outer.example.com:8443")
		x := newVerifier(t, verify.Config{
			Provider: c.provider,
		}, c.ours).Explain(&r, now, []verify.Secret{{Source: "env:OTHER", Value: "other"}})
		assert.Equal(t, verify.Invalid, x.Verdict, name)
		assert.ElementsMatch(t, strings.Fields(c.want), causes(x, true), name)
	}
}

func TestExplainSuggestsNamingTheProvider(t *testing.T) {
	for _, name := range []string{"discord/valid-compact-json", "mailgun/valid-compact-json"} {
		c := signatureCase(t, name)
		x := newVerifier(t, verify.Config{}, c.Secret).Explain(c.request(), c.ReceivedAt, nil)
		assert.Equal(t, verify.Unchecked, x.Verdict)
		require.Equal(t, []string{"other-provider"}, causes(x, true), name)
		assert.Contains(t, x.Findings[0].Message, "--provider "+c.Provider)
	}
}

func TestWarnings(t *testing.T) {
	for secret, want := range map[string]string{
		"whsec_a\t":           "white space",
		`'whsec_a'`:           "quotes",
		"HOOK_SECRET=whsec_a": "NAME=",
		"sk_live_abc":         "API key",
	} {
		warnings := newVerifier(t, verify.Config{Provider: "stripe"}, secret).Warnings()
		require.Len(t, warnings, 1, secret)
		assert.Contains(t, warnings[0], want)
		assert.NotContains(t, warnings[0], secret)
	}
	for _, c := range loadCases(t, "signatures.jsonl") {
		assert.Empty(t, newVerifier(t, verify.Config{Provider: c.Provider}, c.Secret).Warnings(), c.Name)
	}
}

func FuzzExplain(f *testing.F) {
	cases := loadCases(f, "causes.jsonl")
	for i, c := range cases {
		f.Add(uint8(i), c.request().URL, c.request().Body)
	}
	f.Fuzz(func(t *testing.T, which uint8, url string, body []byte) {
		c := cases[int(which)%len(cases)]
		r := c.request()
		r.URL, r.Body = url, body
		for _, finding := range newVerifier(t, verify.Config{Provider: c.Provider}, "a secret that signed nothing").Explain(r,
			c.ReceivedAt, nil).Findings {
			require.False(t, finding.Proven, finding.Message)
		}
	})
}
