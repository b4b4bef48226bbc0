package source

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAServersAddressGivesSSHOnlyADestination(t *testing.T) {
	for address, want := range map[string][]string{
		"ssh://hooks":                            {"--", "hooks", "hookloupe feed"},
		"SSH://ana.b@Example.com:2222/?since=2d": {"-p", "2222", "--", "ana.b@Example.com", "hookloupe feed"},
		"ssh://ana@[::1]:22":                     {"-p", "22", "--", "ana@::1", "hookloupe feed"},
	} {
		require.True(t, IsServer(address))
		s, err := Follow(address, Options{})
		require.NoError(t, err, address)
		args := s.(*sshSource).arguments()
		assert.Equal(t, want, args[len(args)-len(want):])
	}
	for address, want := range map[string]string{
		"ssh://":                   "write a server as",
		"ssh:hooks":                "write a server as",
		"ssh://-oProxyCommand=x":   "write a server as",
		"ssh://-oProxyCommand=x@h": "write a server as",
		"ssh://$(x)":               "write a server as",
		"ssh://a%60x%60@h":         "write a server as",
		"ssh://a%0Ab@h":            "write a server as",
		"ssh://a;x@h":              "write a server as",
		"ssh://@h":                 "write a server as",
		"ssh://h:0":                "not a port",
		"ssh://h:65536":            "not a port",
		"ssh://a:hunter2@h":        "takes no password",
		"ssh://h/8080":             "takes no path",
		"ssh://h?since=yesterday":  "?since must be a duration",
		"ssh://h?since=-2h":        "?since must be a duration",
		"ssh://h?command=x":        "takes only ?since",
		"ssh://h?since=1h&trust=1": "takes only ?since",
	} {
		_, err := Follow(address, Options{})
		require.ErrorContains(t, err, want, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
