package sample_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/sample"
	"hookloupe/verify"
)

func TestEverySampleVerifiesAndHasItsType(t *testing.T) {
	now := time.Now()
	secrets := []verify.Secret{{Value: "0123456789abcdef0123456789abcdef"}}
	detector, err := verify.New(verify.Config{})
	require.NoError(t, err)
	for _, scheme := range slices.DeleteFunc(verify.Providers(), func(s *verify.Scheme) bool { return !s.CanSign() }) {
		v, err := verify.New(verify.Config{Provider: scheme.Name, Secrets: secrets})
		require.NoError(t, err)
		for _, kind := range append(sample.Types(scheme.Name), "") {
			var made [2]verify.Request
			for i := range made {
				r, err := sample.New(scheme.Name, kind, "http://localhost:3000/in", nil, now)
				require.NoError(t, err)
				made[i], err = v.Sign(r, now)
				require.NoError(t, err, scheme.Name)
			}
			r := &made[0]
			identity := scheme.Identify(r)
			assert.Equal(t, verify.Valid, v.Check(r, now).Verdict, scheme.Name)
			assert.True(t, json.Valid(r.Body) || r.IsForm(), "%s", r.Body)
			assert.NotEqual(t, r.Body, made[1].Body, scheme.Name)
			if kind != "" {
				assert.Equal(t, kind, identity.Type)
			}
			if len(scheme.ID) > 0 && kind != "url_verification" && !r.IsForm() { // Slack gives its forms no id
				assert.NotEqual(t, identity.EventID, scheme.Identify(&made[1]).EventID, scheme.Name)
			}
			if identity.Key != "" {
				assert.NotEqual(t, identity.Key, scheme.Identify(&made[1]).Key, scheme.Name)
			}
			if len(scheme.Detect) > 0 {
				assert.Equal(t, scheme.Name, detector.Detect(r).Name)
			}
		}
	}
}

func TestOtherTypesAndBodies(t *testing.T) {
	for _, c := range []struct{ provider, kind, field, want, nearest string }{
		{"github", "issues.close", "issue.state", "open", "issues.closed"},
		{"github", "pull_request", "pull_request.state", "open", "pull_request.opened"},
		{"github", "pull_request_review.dismissed", "review.user.type", "User", "pull_request_review.submitted"},
		{"stripe", "invoice.payment_faild", "data.object.object", "invoice", "invoice.payment_failed"},
		{"stripe", "customer.subscription.delete", "data.object.object", "subscription", "customer.subscription.deleted"},
		{"stripe", "subscription.deleted", "data.object.object", "payment_intent", "customer.subscription.deleted"},
		{"shopify", "refunds/created", "transactions.0.kind", "refund", "refunds/create"},
		{"slack", "/weather", "command", "/weather", ""},
		{"twilio", "read", "SmsStatus", "read", ""},
	} {
		r, err := sample.New(c.provider, c.kind, "/", nil, time.Now())
		require.NoError(t, err)
		assert.Equal(t, c.kind, verify.Builtin(c.provider).Identify(&r).Type)
		assert.Equal(t, c.want, r.Field("body."+c.field), c.kind)
		if c.nearest != "" {
			assert.Equal(t, c.nearest, sample.Nearest(c.provider, c.kind))
		}
	}

	r, err := sample.New("shopify", "", "/", []byte("{{id}} mine"), time.Now())
	require.NoError(t, err)
	assert.Equal(t, "{{id}} mine", string(r.Body))
	assert.Equal(t, "orders/create", r.Headers.Get("X-Shopify-Topic"))

	_, err = sample.New("stripe", `a","b`, "/", nil, time.Now())
	assert.ErrorContains(t, err, "not an event type")
}
