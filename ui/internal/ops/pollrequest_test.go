package ops

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/poll"
	"hookloupe/verify"
)

func TestPollRequestKeepsMaskedCredentialsForTheSameServerOnly(t *testing.T) {
	first, err := ParsePollRequest(`localhost:1/j?a=1&token=hush -H "X-Own: hush's" --interval 5s -k`, poll.Options{})
	require.NoError(t, err)
	assert.Equal(t, "localhost:1/j?a=1&token=hush", first.URL)
	assert.Equal(t, verify.Headers{{Name: "X-Own", Value: "hush's"}}, first.Wire.Headers)
	assert.Equal(t, 5*time.Second, first.Interval)

	shown := Masked.PollRequest(first)
	assert.Equal(t, "localhost:1/j?a=1&token=******** -H 'X-Own: ********' --interval 5s -k", shown)
	for _, text := range []string{shown, Revealed.PollRequest(first)} {
		again, err := ParsePollRequest(text, first)
		require.NoError(t, err)
		assert.Equal(t, first, again)
	}
	next, err := ParsePollRequest("localhost:1/other -H 'X-Own: ********'", first)
	require.NoError(t, err)
	assert.Equal(t, first.Wire.Headers, next.Wire.Headers)

	_, err = ParsePollRequest("localhost:2/j -H 'X-Own: ********'", first)
	assert.ErrorContains(t, err, "only for the same server")
	_, err = ParsePollRequest(strings.Replace(shown, "a=1", "a=2", 1), first)
	assert.ErrorContains(t, err, "type its credential again")
}

func TestPollRequestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"": "not an http or https URL",
		"localhost/j -H Authorization: Bearer hush": "put a header in quotes",
		"localhost/j Authorization:hush":            "put a header in quotes",
		"localhost/j -H 'Authorization: hush":       "quote is not closed",
		"localhost/j -H hush":                       "'Name: value'",
		"localhost/j -H 'X-Key: $TOKEN'":            "variable",
		"localhost/j --hush":                        "use -H",
		"localhost/j --interval 0s":                 "longer than 0",
	} {
		_, err := ParsePollRequest(text, poll.Options{})
		require.ErrorContains(t, err, want, text)
		assert.NotContains(t, err.Error(), "hush")
	}
}
