package tunnel

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLocalhostRunLines(t *testing.T) {
	for line, want := range map[string][2]string{
		`{"event":"tcpip-forward","status":"success","address":"e9.lhr.life"}`:    {"e9.lhr.life", ""},
		`e9.lhr.life tunneled with tls termination, https://e9.lhr.life`:          {"e9.lhr.life", ""},
		`{"event":"tcpip-forward","status":"failure","message":"too many"}`:       {"", "too many"},
		`{"event":"tcpip-forward","status":"success","address":"a.test/\u001b["}`: {},
		`{"event":"authn","message":"see https://admin.localhost.run"}`:           {},
		`https://localhost.run/docs/`:                                             {},
	} {
		host, refusal := parseLocalhostRunLine(line)
		assert.Equal(t, want, [2]string{host, refusal}, line)
	}
}
