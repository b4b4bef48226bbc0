package verify_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

// testCase is one line of a file in testdata.
type testCase struct {
	Name, Provider, Secret string
	Method, URL            string
	Headers                [][2]string
	Body                   []byte    `json:"body_base64"`
	ReceivedAt             time.Time `json:"received_at"`
	Want                   verify.Verdict
	EventID                string `json:"event_id"`
	EventType              string `json:"event_type"`
	Causes                 []string
	Proven                 bool
}

func loadCases(t testing.TB, file string) []testCase {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", file))
	require.NoError(t, err)
	var cases []testCase
	for line := range bytes.Lines(data) {
		var c testCase
		require.NoError(t, json.Unmarshal(line, &c))
		cases = append(cases, c)
	}
	return cases
}

func signatureCase(t testing.TB, name string) testCase {
	t.Helper()
	cases := loadCases(t, "signatures.jsonl")
	i := slices.IndexFunc(cases, func(c testCase) bool { return c.Name == name })
	require.NotEqual(t, -1, i, name)
	return cases[i]
}

func (c testCase) request() *verify.Request {
	r := &verify.Request{Method: c.Method, URL: c.URL, Body: c.Body}
	for _, h := range c.Headers {
		r.Headers = append(r.Headers, verify.Header{Name: h[0], Value: h[1]})
	}
	return r
}

// newVerifier names the secrets' sources "a", "b" and so on.
func newVerifier(t testing.TB, config verify.Config, secrets ...string) *verify.Verifier {
	t.Helper()
	for i, value := range secrets {
		config.Secrets = append(config.Secrets, verify.Secret{Source: string(rune('a' + i)), Value: value})
	}
	v, err := verify.New(config)
	require.NoError(t, err)
	return v
}
