package inspector

import (
	"fmt"
	"sync/atomic"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/internal/connlimit"
)

const (
	// The most connections of senders and of the metrics port, however many files may be open.
	maxSenderConnections, maxMetricsConnections = 4096, 256
	// At the cap, a connection that has been idle for this long may be closed. A sender's first
	// packet may have to be sent again, while a health check is near, and will not wait long.
	senderGrace, metricsGrace = time.Second, 250 * time.Millisecond
	// reservedFiles are for the database, the listening sockets, commands, sources and the tunnel.
	reservedFiles = 32
	// filesPerDelivery is enough for a command's pipes.
	filesPerDelivery = 4
	// fullWarningInterval is the least time between two notices that a cap was reached, and
	// how long the status keeps the warning.
	fullWarningInterval = time.Minute
)

// connectionCaps divides the files that the process may open. Senders get under half of what
// is spare, since a relayed request opens a second connection. The metrics port has its
// own cap, so that the health check responds while senders wait.
func connectionCaps(files int, endpoints []capture.Endpoint) (senders, metrics int) {
	spare := files - reservedFiles
	for _, endpoint := range endpoints {
		spare -= filesPerDelivery * len(endpoint.Targets) * max(endpoint.Options.Concurrency, 1)
	}
	spare = max(spare, files/4, 8)
	metrics = min(spare/8, maxMetricsConnections)
	return min((spare-metrics)/2, maxSenderConnections), metrics
}

// connectionCap is a limit on connections, and its warning.
type connectionCap struct {
	*connlimit.Limit
	warning string
	// fullAt is when a connection last arrived at the cap, and notifiedAt when that was last a notice.
	fullAt, notifiedAt atomic.Pointer[time.Time]
}

func (in *Inspector) capConnections() {
	files := openFileLimit()
	senders, metrics := connectionCaps(files, in.config.Endpoints)
	newCap := func(whose string, size, most int, grace time.Duration) *connectionCap {
		c := &connectionCap{warning: fmt.Sprintf("%s reached the limit of %d connections, so idle ones are closed and new ones may wait", whose, size)}
		if size < most {
			c.warning += fmt.Sprintf("; to allow more, raise 'ulimit -n' from %d", files)
		}
		c.Limit = connlimit.New(size, grace, func() {
			now := time.Now()
			c.fullAt.Store(&now)
			if last := c.notifiedAt.Load(); !isRecent(last) && c.notifiedAt.CompareAndSwap(last, &now) {
				in.monitor.notify(Notice{Warning: c.warning})
			}
		})
		return c
	}
	in.senderCap = newCap("senders", senders, maxSenderConnections, senderGrace)
	in.metricsCap = newCap("the metrics port", metrics, maxMetricsConnections, metricsGrace)
}

func isRecent(at *time.Time) bool { return at != nil && time.Since(*at) < fullWarningInterval }

func (in *Inspector) connectionWarnings() (warnings []string) {
	for _, c := range []*connectionCap{in.senderCap, in.metricsCap} {
		if isRecent(c.fullAt.Load()) {
			warnings = append(warnings, c.warning)
		}
	}
	return warnings
}
