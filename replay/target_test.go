package replay_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
)

func TestTargetNames(t *testing.T) {
	for text, name := range map[string]string{
		"3000":                         "http://localhost:3000",
		" :3000/hooks ":                "http://localhost:3000/hooks",
		"localhost:3000/hooks?a=1":     "http://localhost:3000/hooks?a=1",
		"[::1]:3000":                   "http://[::1]:3000",
		"HTTPS://app.test/":            "https://app.test/",
		"http://me:hunter2@app.test/x": "http://me@app.test/x",
		"me:hun@ter2@app.test":         "http://me@app.test",
		"exec:./handle.sh --now":       "exec:./handle.sh --now",
	} {
		sender, err := replay.NewSender(replay.Route{Targets: []string{text, text}})
		require.NoError(t, err, text)
		require.Len(t, sender.Targets, 1)
		assert.Equal(t, name, sender.Targets[0].Name)
	}
}

func TestBadTargetsAreNamedWithoutTheirPassword(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                 "no host",
		"exec:\t":                          "no command",
		"0":                                "port outside",
		"http://me:hunter2@app.test:70000": "port outside",
		"ftp://me:hunter2@app.test":        "unknown scheme",
		"http://me:hunter2@":               "no host",
		"http://me:hunter2/x@app.test":     "not an address",
		"http://me:hunter2#@app.test":      "not an address",
	} {
		_, err := replay.NewSender(replay.Route{Targets: []string{text}})
		require.ErrorContains(t, err, cause, text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzTarget(f *testing.F) {
	for _, seed := range [][2]string{
		{"http://", "[::1]:80/a?b"}, {"", "app.test"}, {"redis://", "h/0?stream=s"}, {"amqp://", "h?queue=q"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, scheme, rest string) {
		schemes := []string{"", "http://", "https://", "redis://", "amqp://", "sqs://"}
		if !slices.Contains(schemes, scheme) || strings.Contains(rest, "hunter2") {
			return
		}
		sender, err := replay.NewSender(replay.Route{Targets: []string{scheme + "me:hunter2@" + rest}}) // this dials nothing
		if err != nil {
			require.NotContains(t, err.Error(), "hunter2")
			return
		}
		defer replay.Senders{sender}.Close()
		require.NotContains(t, sender.Targets[0].Name, "hunter2")
	})
}
