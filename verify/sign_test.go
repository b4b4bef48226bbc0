package verify_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

func TestResignUsesOnlyTheSecretThatMatched(t *testing.T) {
	for _, name := range []string{"github/valid-compact-json", "stripe/valid-with-v0", "standard-webhooks/v1-valid-compact-json"} {
		t.Run(name, func(t *testing.T) {
			c := signatureCase(t, name)
			original, later := c.request(), c.ReceivedAt.Add(time.Hour)
			edited := *original
			edited.Body = []byte(`{"edited":true}`)
			out, err := newVerifier(t, verify.Config{}, "whsec_AAAA", c.Secret).Resign(original, c.ReceivedAt, edited, later)
			require.NoError(t, err)
			assert.Equal(t, edited.Body, out.Body)
			assert.Equal(t, verify.Valid, newVerifier(t, verify.Config{}, c.Secret).Check(&out, later).Verdict)
			assert.Equal(t, verify.Invalid, newVerifier(t, verify.Config{}, "whsec_AAAA").Check(&out, later).Verdict)
			assert.Equal(t, c.request(), original)
		})
	}
}

func TestResignRefusesAnUnverifiedEvent(t *testing.T) {
	for _, name := range []string{"tampered-body", "wrong-secret", "missing-signature", "expired"} {
		c := signatureCase(t, "stripe/"+name)
		for _, secrets := range [][]string{{c.Secret}, nil} {
			out, err := newVerifier(t, verify.Config{}, secrets...).Resign(c.request(), c.ReceivedAt, *c.request(), c.ReceivedAt)
			assert.ErrorIs(t, err, verify.ErrUnverified, name)
			assert.True(t, out.Equal(*c.request()), name)
		}
	}
}

func TestSignFallsBackToGeneric(t *testing.T) {
	v := newVerifier(t, verify.Config{}, "hush")
	out, err := v.Sign(verify.Request{Body: []byte("x")}, time.Time{})
	require.NoError(t, err)
	res := v.Check(&out, time.Time{})
	assert.Equal(t, verify.Valid, res.Verdict)
	assert.Equal(t, "generic", res.Scheme.Name)
}
