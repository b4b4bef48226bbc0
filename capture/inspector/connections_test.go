package inspector

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/capture"
)

func TestConnectionCapsLeaveFilesForOtherWork(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ files, concurrency, senders, metrics int }{
		{files: 16, concurrency: 1, senders: 3, metrics: 1},
		{files: 256, concurrency: 1, senders: 96, metrics: 27},
		{files: 256, concurrency: 32, senders: 42, metrics: 12},
		{files: 256, concurrency: 1024, senders: 28, metrics: 8},
		{files: 1024, concurrency: 1, senders: 432, metrics: 123},
		{files: math.MaxInt32, concurrency: 1, senders: 4096, metrics: 256},
	} {
		var endpoint capture.Endpoint
		endpoint.Targets, endpoint.Options.Concurrency = []string{"3000"}, c.concurrency
		senders, metrics := connectionCaps(c.files, []capture.Endpoint{endpoint})
		assert.Equal(t, []int{c.senders, c.metrics}, []int{senders, metrics}, "%+v", c)
	}
}
