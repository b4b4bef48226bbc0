package verify_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/verify"
)

// covered is a request for a scheme, in which every byte of marked is signed.
func covered(s *verify.Scheme, marked string, form bool) verify.Request {
	r := verify.Request{Method: "POST", URL: "https://hooks.example.com/in?a=1", Body: fmt.Appendf(nil, `{"note":"%s"}`, marked)}
	switch {
	case s.Name == "adyen" && !form:
		r.Body = fmt.Appendf(nil, `{"notificationItems":[{"NotificationRequestItem":{"eventCode":"A"}},{"NotificationRequestItem":{"pspReference":"%s"}}]}`, marked)
	case s.Name == "mailgun" && !form:
		r.Body = fmt.Appendf(nil, `{"signature":{"token":"%s"}}`, marked)
	case form && s.Name != "linear":
		r.Body = []byte("token=" + marked)
		r.Headers = verify.Headers{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}}
	}
	return r
}

func TestWhatIsSignedVerifiesAndAChangedByteDoesNot(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	for _, s := range verify.Providers() {
		if !s.CanSign() {
			continue
		}
		t.Run(s.Name, rapid.MakeCheck(func(rt *rapid.T) {
			secret := rapid.StringMatching(`[0-9a-f]{32}`).Draw(rt, "secret")
			if s.Name == "gitlab" && rapid.Bool().Draw(rt, "signing token") {
				secret = "whsec_" + secret
			}
			marked := "M" + rapid.StringMatching(`[a-z]{8,40}`).Draw(rt, "text")
			now := time.Unix(rapid.Int64Range(1e9, 4e9).Draw(rt, "now"), 0)
			v := newVerifier(t, verify.Config{Provider: s.Name}, secret)
			signed, err := v.Sign(covered(s, marked, rapid.Bool().Draw(rt, "form")), now)
			require.NoError(rt, err)
			require.Equal(rt, verify.Valid, v.Check(&signed, now).Verdict)
			wrongSecret := secret[:len(secret)-4] + "AAAA" + secret[len(secret)-4:]
			require.Equal(rt, verify.Invalid,
				newVerifier(t, verify.Config{Provider: s.Name}, wrongSecret).Check(&signed, now).Verdict)

			later := now.AddDate(1, 0, 0)
			resigned, err := v.Resign(&signed, now, signed, later)
			require.NoError(rt, err)
			require.Equal(rt, verify.Valid, v.Check(&resigned, later).Verdict)

			sig, changed := s.Used(&signed), signed.Clone()
			if sig.Formula() == "nothing" {
				return
			}
			changed.Body = slices.Clone(signed.Body)
			changed.Body[bytes.Index(changed.Body, []byte(marked))+rapid.IntRange(1, len(marked)-1).Draw(rt, "at")] ^= 0x20
			require.Equal(rt, verify.Invalid, v.Check(&changed, now).Verdict)
			changed.Body, changed.URL = signed.Body, strings.Replace(signed.URL, "/in", "/im", 1)
			if sig.SignsURL() {
				require.Equal(rt, verify.Invalid, v.Check(&changed, now).Verdict)
			}
			if sig.Timestamp != "" {
				require.Equal(rt, verify.Expired, v.Check(&signed, later).Verdict)
			}
		}))
	}
}

func TestEveryValidCaseCanBeResignedUnlessItsKeyIsPublic(t *testing.T) {
	for _, c := range loadCases(t, "signatures.jsonl") {
		v, later := newVerifier(t, verify.Config{Provider: c.Provider}, c.Secret), c.ReceivedAt.AddDate(1, 0, 0)
		resigned, err := v.Resign(c.request(), c.ReceivedAt, *c.request(), later)
		switch {
		case c.Want != verify.Valid:
			require.ErrorIs(t, err, verify.ErrUnverified, c.Name)
		case v.Scheme(c.Provider).Used(c.request()).Public():
			require.ErrorContains(t, err, "private key", c.Name)
		default:
			require.NoError(t, err, c.Name)
			require.Equal(t, verify.Valid, v.Check(&resigned, later).Verdict, c.Name)
		}
	}
}

// FuzzHeaders gives each parser any text in any of a case's headers, and any body.
func FuzzHeaders(f *testing.F) {
	var cases []testCase
	var verifiers []*verify.Verifier
	for _, c := range loadCases(f, "signatures.jsonl") {
		if c.Want == verify.Valid {
			// With another secret than the case's, nothing may ever be valid.
			other := strings.NewReplacer("0", "1", "A", "1").Replace(c.Secret) + "0000"
			f.Add(uint8(len(cases)), uint8(len(c.Headers)-1), c.Headers[len(c.Headers)-1][1], c.Body)
			cases = append(cases, c)
			verifiers = append(verifiers, newVerifier(f, verify.Config{Provider: c.Provider}, other),
				newVerifier(f, verify.Config{Provider: c.Provider}, c.Secret))
		}
	}
	detector := newVerifier(f, verify.Config{})
	f.Fuzz(func(t *testing.T, which, header uint8, value string, body []byte) {
		i := int(which) % len(cases)
		r, at := cases[i].request(), cases[i].ReceivedAt
		r.Headers[int(header)%len(r.Headers)].Value, r.Body = value, body
		detector.Detect(r).Identify(r)
		detector.Detect(r).Interaction(r)
		require.NotEqual(t, verify.Valid, verifiers[2*i].Check(r, at).Verdict)
		res := verifiers[2*i+1].Check(r, at)
		verifiers[2*i+1].Handshake(r, &res)
		_, _ = verifiers[2*i+1].Resign(r, at, *r, at)
	})
}

func jsonOf(size int) []byte {
	body := []byte(`{"id":"evt_1","items":[`)
	for i := 0; len(body) < size-20; i++ {
		body = fmt.Appendf(body, `{"n":%d,"by":"Zoë <z>","url":"https://example.com/%d"},`, i, i)
	}
	return append(body, `null]}`...)
}

func stripeRequest(b *testing.B, secret string, size int) verify.Request {
	r := verify.Request{Method: "POST", URL: "https://hooks.example.com/in", Body: jsonOf(size)}
	for _, name := range strings.Fields("Accept Accept-Encoding Cache-Control Content-Length Content-Type User-Agent X-Forwarded-For X-Forwarded-Host X-Forwarded-Proto") {
		r.Headers.Set(name, "value")
	}
	r, err := newVerifier(b, verify.Config{Provider: "stripe"}, secret).Sign(r, time.Now())
	require.NoError(b, err)
	return r
}

func BenchmarkCheck(b *testing.B) {
	r, v, now := stripeRequest(b, "whsec_a", 8<<10), newVerifier(b, verify.Config{}, "whsec_a"), time.Now()
	b.Run("bare HMAC", func(b *testing.B) {
		for b.Loop() {
			mac := hmac.New(sha256.New, []byte("whsec_a"))
			mac.Write(r.Body)
			mac.Sum(nil)
		}
	})
	b.Run("detect and verify", func(b *testing.B) {
		for b.Loop() {
			if v.Check(&r, now).Verdict != verify.Valid {
				b.Fatal("not valid")
			}
		}
	})
}

// BenchmarkExplain is the worst case: nothing matches, so all is tried.
func BenchmarkExplain(b *testing.B) {
	for name, size := range map[string]int{"8 KB": 8 << 10, "32 MiB": 32 << 20} {
		r, v := stripeRequest(b, "whsec_a", size), newVerifier(b, verify.Config{}, "whsec_abcd")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.Empty(b, v.Explain(&r, time.Now(), nil).Findings)
			}
		})
	}
}
