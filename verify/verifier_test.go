package verify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

func TestSignatureCases(t *testing.T) {
	plain, ran := newVerifier(t, verify.Config{}), 0
	for _, c := range loadCases(t, "signatures.jsonl") {
		ran++
		t.Run(c.Name, func(t *testing.T) {
			named := newVerifier(t, verify.Config{Provider: c.Provider}, c.Secret).Check(c.request(), c.ReceivedAt)
			assert.Equal(t, c.Want, named.Verdict, named.Reason)
			assert.Equal(t, c.Want.Failed(), named.Reason != "")
			assert.NotContains(t, named.Reason, c.Secret)
			id := named.Scheme.Identify(c.request())
			if c.EventID != "" {
				assert.Equal(t, c.EventID, id.EventID)
			}
			if c.EventType != "" {
				assert.Equal(t, c.EventType, verify.Family(c.Provider, id.Type))
			}

			detected := newVerifier(t, verify.Config{}, c.Secret).Check(c.request(), c.ReceivedAt)
			if sig := named.Scheme.Used(c.request()); sig.Public() || c.Provider == "mailgun" || c.Provider == "adyen" {
				assert.NotEqual(t, verify.Valid, detected.Verdict, "it counts only where it is named")
			} else {
				assert.Equal(t, c.Want, detected.Verdict, detected.Reason)
			}
			if c.Want != verify.Missing { // the signature may be all that tells the provider
				// Clerk and Resend cannot be told from Svix.
				assert.Equal(t, strings.NewReplacer("clerk", "svix", "resend", "svix").Replace(c.Provider), detected.Scheme.Name)
			}
			assert.Equal(t, verify.Unchecked, plain.Check(c.request(), c.ReceivedAt).Verdict)
		})
	}
	assert.Equal(t, 276, ran)
}

func TestGenericTakesAnOptionalPrefix(t *testing.T) {
	const sum = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843" // RFC 4231, case 2
	v := newVerifier(t, verify.Config{}, "Jefe")
	for value, want := range map[string]verify.Verdict{
		sum:             verify.Valid,
		"sha256=" + sum: verify.Valid,
		sum[:32]:        verify.Invalid,
		"":              verify.Missing,
	} {
		r := verify.Request{
			Headers: verify.Headers{{Name: "X-Signature", Value: value}},
			Body:    []byte("what do ya want for nothing?"),
		}
		assert.Equal(t, want, v.Check(&r, time.Time{}).Verdict, value)
	}
}

func TestAnyOfSeveralSecretsCanMatch(t *testing.T) {
	c := signatureCase(t, "standard-webhooks/v1-valid-compact-json")
	res := newVerifier(t, verify.Config{}, "not base64!", "whsec_AAAA", c.Secret).Check(c.request(), c.ReceivedAt)
	assert.Equal(t, verify.Valid, res.Verdict)
	assert.Equal(t, "c", res.Secret)
}

func TestTimeWindowsApplyToPastAndFuture(t *testing.T) {
	for _, name := range []string{"stripe/valid-compact-json", "standard-webhooks/v1-valid-compact-json"} {
		c := signatureCase(t, name)
		for tolerance, window := range map[time.Duration]time.Duration{
			0:           5 * time.Minute,
			time.Second: time.Second,
			time.Hour:   time.Hour,
		} {
			v := newVerifier(t, verify.Config{Tolerance: tolerance}, c.Secret)
			signed := v.Check(c.request(), c.ReceivedAt).SignedAt
			for side, sign := range map[string]time.Duration{"before": 1, "after": -1} {
				assert.Equal(t, verify.Valid, v.Check(c.request(), signed.Add(sign*window)).Verdict)
				res := v.Check(c.request(), signed.Add(sign*(window+time.Second)))
				assert.Equal(t, verify.Expired, res.Verdict)
				assert.Contains(t, res.Reason, side)
			}
		}
	}
}

func TestGitHubSHA1AloneIsNeverValid(t *testing.T) {
	c := signatureCase(t, "github/valid-compact-json")
	for _, provider := range []string{"", "github"} {
		v := newVerifier(t, verify.Config{Provider: provider}, c.Secret)
		r, err := v.Sign(*c.request(), c.ReceivedAt)
		require.NoError(t, err)
		require.NotEmpty(t, r.Headers.Get("X-Hub-Signature"))
		r.Headers.Set("X-Hub-Signature-256", "sha256=00")
		assert.Equal(t, verify.Invalid, v.Check(&r, c.ReceivedAt).Verdict)
		r.Headers.Del("X-Hub-Signature-256")
		assert.Equal(t, verify.Missing, v.Check(&r, c.ReceivedAt).Verdict)
	}
}

func TestBadConfig(t *testing.T) {
	_, err := verify.New(verify.Config{Secrets: []verify.Secret{{Source: "env:HOOK"}}})
	assert.ErrorContains(t, err, "env:HOOK is empty")
	_, err = verify.New(verify.Config{Provider: "strpe"})
	assert.ErrorContains(t, err, "stripe")
}

func TestASecretPrintsAsItsSource(t *testing.T) {
	assert.Equal(t, "[env:HOOK]", fmt.Sprintf("%+v", []verify.Secret{{Source: "env:HOOK", Value: "hush"}}))
}
