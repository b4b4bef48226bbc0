package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/verify"
)

func TestTargetTablesAndRoutingKeys(t *testing.T) {
	const text = `forward_to = "3000"
when = "type:a"
interactive = false
[[endpoint]]
path = "/a"
[[endpoint.target]]
to = "4000"
when = "type:b"
header = "X-A: 1"
[[endpoint]]
path = "/b"
forward_to = "5000"
when = ""
interactive = "type:c"
concurrency = 1
[[endpoint.target]]
to = "6000"`
	settings, err := load(t, t.TempDir(), text)
	require.NoError(t, err)
	endpoints, err := settings.Endpoints(nil)
	require.NoError(t, err)
	a, b := endpoints[0], endpoints[1]
	assert.Equal(t, []string{"4000"}, a.Targets)
	assert.Equal(t, []replay.TargetOptions{{Target: "4000", When: "type:b", Headers: verify.Headers{{Name: "X-A", Value: "1"}}}}, a.PerTarget)
	assert.Equal(t, []any{"type:a", "", true, false}, []any{a.When, a.Interactive, a.NoInteractive, a.LimitRelay})
	assert.Equal(t, []string{"5000", "6000"}, b.Targets)
	assert.Equal(t, []any{"", "type:c", false, true}, []any{b.When, b.Interactive, b.NoInteractive, b.LimitRelay})

	t.Setenv("HOOKLOUPE_HEADER", "X-B: 2")
	settings, err = load(t, t.TempDir(), text)
	require.NoError(t, err)
	endpoints, err = settings.Endpoints(nil)
	require.NoError(t, err)
	assert.Equal(t, []replay.TargetOptions{{Target: "4000", When: "type:b"}}, endpoints[0].PerTarget)
}

func TestABadTargetOrFilterNamesItsLine(t *testing.T) {
	const target = "[[endpoint]]\npath = '/'\n[[endpoint.target]]\n"
	for text, want := range map[string]string{
		"when = 'state:nope'":              "line 1, when: ",
		"interactive = 'state:nope'":       "line 1, interactive: ",
		"[[endpoint.target]]\nto = '3000'": "line 1, endpoint.target: a target needs an [[endpoint]]",
		target:                             "line 3, endpoint.target: the target has no address",
		target + "when = 'state:nope'":     "line 4, when: ",
		target + "to = []":                 "line 4, to: this takes one value",
		target + "secret = 'x'":            "line 4, secret: a target has only the keys",
		target + "to = '3000'\n[[endpoint.target]]\nto = 'localhost:3000'": "line 5, endpoint.target: the endpoint has this target already",
	} {
		_, err := load(t, t.TempDir(), text)
		assert.ErrorContains(t, err, want)
	}
}
