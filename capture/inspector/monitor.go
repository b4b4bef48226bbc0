package inspector

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/syserr"
)

const (
	trafficSlots = 12
	trafficSlot  = 5 * time.Second
)

// monitor holds the state of a listener that is not in the store, and sends notices.
// No method blocks.
type monitor struct {
	subscribers []func(Notice)
	started     time.Time

	mu             sync.Mutex
	tunnel         tunnelWatch
	traffic        [trafficSlots]struct{ slot, count int }
	rejections     int64
	storageError   string // why requests are being rejected, or deliveries wait
	storageErrorAt time.Time
	recovered      bool   // a commit has succeeded since storageErrorAt
	advice         string // the latest temporary warning
	adviceAt       time.Time
}

func newMonitor(config Config) *monitor {
	m := &monitor{started: time.Now()}
	if config.Notify != nil {
		m.subscribers = append(m.subscribers, config.Notify)
	}
	m.tunnel = newTunnelWatch(config, m.started)
	return m
}

func (m *monitor) notify(n Notice) {
	n.At = time.Now()
	for _, subscriber := range m.subscribers {
		subscriber(n)
	}
}

func (m *monitor) slot() int { return int(time.Since(m.started) / trafficSlot) }

func (m *monitor) arrived(s event.Summary) {
	slot := m.slot()
	m.mu.Lock()
	counter := &m.traffic[slot%trafficSlots]
	if counter.slot != slot {
		counter.slot = slot
		counter.count = 0
	}
	counter.count++
	m.mu.Unlock()
	m.committed()
	m.notify(Notice{Event: &s})
}

func (m *monitor) attempted(s event.Summary, o storage.Outcome) {
	m.committed()
	if !o.Delivery.Suspect() { // only the cause of a failure is read from the response
		o.Delivery.Body, o.Delivery.Headers = nil, nil
	}
	m.notify(Notice{Delivery: &DeliveryNotice{Event: s, Outcome: o}})
}

func (m *monitor) targetChanged(state replay.TargetState) { m.notify(Notice{Target: &state}) }

func (m *monitor) rejected(cause error) {
	m.mu.Lock()
	m.rejections++
	m.mu.Unlock()
	m.setStorageError("senders get 503: " + describeStorageError(cause))
}

func (m *monitor) foundDamage(id event.ID) {
	m.notify(Notice{Warning: storage.DamagedError{id}.Error()})
}

func (m *monitor) deliveryError(cause error) {
	m.setStorageError("deliveries wait: " + describeStorageError(cause))
}

func describeStorageError(err error) string {
	if syserr.DiskFull(err) {
		return "the disk is full; free some space, and capture resumes by itself"
	}
	return err.Error()
}

func (m *monitor) committed() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recovered = true
}

// currentStorageError returns the last storage error, unless a commit has
// succeeded since and the error has not recurred for two seconds.
// The caller holds mu.
func (m *monitor) currentStorageError() string {
	if m.recovered && time.Since(m.storageErrorAt) > 2*time.Second {
		m.storageError = ""
	}
	return m.storageError
}

// setStorageError keeps the text until commits succeed again, and sends a warning
// unless it has just sent one.
func (m *monitor) setStorageError(text string) {
	m.mu.Lock()
	isNew := m.currentStorageError() == "" || m.storageError != text && time.Since(m.storageErrorAt) > trafficSlot
	m.storageError = text
	m.storageErrorAt = time.Now()
	m.recovered = false
	m.mu.Unlock()
	if isNew {
		m.notify(Notice{Warning: text})
	}
}

// adviceLifetime is how long advice stays among the warnings.
const adviceLifetime = time.Minute

func (m *monitor) advise(advice replay.Advice) {
	m.warnOncePerSecond(advice.Facts+"; see its deliveries", advice.Facts+". "+strings.Join(advice.Reasons, " "))
}

// warnOncePerSecond shows a warning about one event in the status, and sends its full
// text as a notice. It drops the warning if there was another in the last second.
func (m *monitor) warnOncePerSecond(short, full string) {
	m.mu.Lock()
	recent := time.Since(m.adviceAt) < time.Second
	if !recent {
		m.advice = short
		m.adviceAt = time.Now()
	}
	m.mu.Unlock()
	if !recent {
		m.notify(Notice{Warning: full})
	}
}

// announce sends a warning, and keeps it in the status for half a minute.
func (m *monitor) announce(text string) {
	m.mu.Lock()
	m.advice = text
	m.adviceAt = time.Now().Add(-adviceLifetime / 2)
	m.mu.Unlock()
	m.notify(Notice{Warning: text})
}

func (m *monitor) fillStatus(status *Status) {
	now := m.slot()
	m.mu.Lock()
	defer m.mu.Unlock()
	status.Tunnel = m.tunnel.State
	status.TurnedAway = m.rejections
	for _, counter := range m.traffic {
		if age := now - counter.slot; age < trafficSlots {
			status.Traffic[trafficSlots-1-age] += counter.count
		}
	}
	if m.currentStorageError() != "" {
		// Trouble expires, because a proxy that obeys the health check sends no
		// requests, and only a successful commit can clear the error.
		if time.Since(m.storageErrorAt) < 30*time.Second {
			status.Trouble = m.storageError
		}
		status.Warnings = append(status.Warnings, m.storageError)
	}
	if m.tunnel.Phase == tunnel.Down || m.tunnel.Phase == tunnel.Failed {
		status.Warnings = append(status.Warnings, m.tunnel.Reason)
	}
	if time.Since(m.adviceAt) < adviceLifetime {
		status.Warnings = append(status.Warnings, m.advice)
	}
	if m.tunnel.previousURL != "" {
		warning := fmt.Sprintf("the public URL changed from %s; give your provider the new one", m.tunnel.previousURL)
		status.Warnings = append(status.Warnings, warning)
	}
	status.Warnings = append(status.Warnings, m.tunnel.warnings...)
}
