package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture"
	"hookloupe/verify"
)

// withKey returns options for opening an address. Opening connects to nothing.
func withKey(key string, endpoints ...capture.Endpoint) Options {
	if endpoints == nil {
		endpoints = []capture.Endpoint{{}}
	}
	return Options{Endpoints: endpoints, Key: func(names ...string) (verify.Secret, error) {
		return verify.Secret{Source: names[0], Value: key}, nil
	}}
}

func TestWhichServersMayGetAKey(t *testing.T) {
	for _, c := range []struct {
		endpoint string
		found    bool
		refusal  string
	}{
		{"http://127.0.0.1:9", true, ""},
		{"http://[::1]:9", true, ""},
		{"http://localhost:9", true, ""},
		{"https://api.github.com/", true, ""},
		{"https://git.example.com/api/v3", false, ""},
		{"https://git.example.com/api/v3", true, "only found"},
		{"https://api.github.com.example.com", true, "only found"},
		{"https://localhost.example.com", true, "only found"},
		{"https://api.stripe.com", true, "only found"},
		{"http://api.github.com", false, "in the clear"},
		{"http://127.0.0.1.example.com", false, "in the clear"},
		{"http://localhost@example.com", false, "must be the URL"},
		{"git.example.com", false, "must be the URL"},
	} {
		options := withKey("ghp_1")
		options.FromFoundConfig = c.found
		_, err := Fetch("github://acme/shop?endpoint="+c.endpoint, options)
		if c.refusal == "" {
			require.NoError(t, err, c.endpoint)
		} else {
			require.ErrorContains(t, err, c.refusal, c.endpoint)
		}
	}
}

func TestALiveAccountIsPolledSlowly(t *testing.T) {
	a, err := openAddress("stripe://?live=1", withKey("sk_live_1"))
	require.NoError(t, err)
	assert.Equal(t, liveInterval, a.intervalOr(fetchInterval))
}

func TestEventsArriveAtTheEndpointThatNamesTheirProvider(t *testing.T) {
	endpoints := make([]capture.Endpoint, 3)
	endpoints[1].Verify.Provider, endpoints[2].Verify.Provider = "stripe", "slack"
	endpoints[0].Path, endpoints[1].Path, endpoints[2].Path = "/other", "/billing", "/slack"
	for address, path := range map[string]string{"stripe://": "/billing", "github://acme/shop": "/other", "stripe://?path=other/a": "/other/a"} {
		a, err := openAddress(address, withKey("sk_test_1", endpoints...))
		require.NoError(t, err)
		assert.Equal(t, path, a.path, address)
	}
	_, err := openAddress("stripe://?path=/slack", withKey("sk_test_1", endpoints...))
	require.ErrorContains(t, err, "no endpoint takes")
}

func TestSmallestSetOfTypes(t *testing.T) {
	for _, c := range []struct {
		provider    provider
		globs, want []string
	}{
		{stripe{}, nil, []string{"*"}},
		{stripe{}, []string{"invoice.paid", "*"}, []string{"*"}},
		{stripe{}, []string{"*.refunded"}, []string{"application_fee.refunded", "charge.refunded"}},
		{stripe{}, []string{"not_invented.yet"}, []string{"not_invented.yet"}},
		{github{}, []string{"push", "issues.*", "issues.opened"}, []string{"issues", "push"}},
		{github{}, []string{"check_*"}, []string{"check_run", "check_suite"}},
		{github{}, []string{"*.opened"}, []string{"*"}},
	} {
		got, err := c.provider.types(c.globs)
		require.NoError(t, err)
		assert.Equal(t, c.want, got, c.globs)
	}
}
