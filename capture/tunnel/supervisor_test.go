package tunnel

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var quietHooks = Hooks{Serve: func(net.Listener, func() string) {}, Report: func(State) {}}

func TestBackoffDoublesUntilAConnectionLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waits []float64
		ended := time.Now()
		connect := func(_ context.Context, l *link) *failure {
			waits = append(waits, time.Since(ended).Seconds())
			f := &failure{cause: "lost"}
			switch len(waits) {
			case 3: // a connection that ends at once does not reset the wait
				l.online("https://a.test")
			case 10:
				l.online("https://a.test")
				time.Sleep(time.Hour)
			case 11:
				f.retryAfter = time.Minute
			case 12:
				f.permanent = true
			}
			ended = time.Now()
			return f
		}
		require.EqualError(t, supervisor{connect: connect, maxBackoff: maxBackoff}.Run(t.Context(), quietHooks), "lost")
		assert.Equal(t, []float64{0, 0.25, 0.5, 1, 2, 4, 8, 16, 30, 30, 0.25, 60}, waits)
	})
}

func TestQuickStaysWithTheKindThatWorked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tried := ""
		kind := func(name string, connects func() bool) Kind {
			connect := func(_ context.Context, l *link) *failure {
				if tried += name; connects() {
					l.online("https://" + name + ".test")
				}
				return &failure{cause: name + " failed", permanent: true}
			}
			return Kind{newConnector: func() connector { return connect }}
		}
		quick := programTunnel([]Kind{kind("a", func() bool { return false }), kind("b", func() bool { return len(tried) < 4 })})
		require.EqualError(t, quick.Run(t.Context(), quietHooks), "b failed. Also: a failed")
		assert.Equal(t, "ab"+"b"+"ba", tried)
	})
}
