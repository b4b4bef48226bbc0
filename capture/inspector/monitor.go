package inspector

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"time"

	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

const (
	trafficSlots = 12
	trafficSlot  = 5 * time.Second
)

// monitor keeps what a listener knows beyond its store, and passes on notices.
// No method blocks.
type monitor struct {
	listeners []func(Notice)
	started   time.Time

	mu          sync.Mutex
	tunnel      tunnel.State
	online      bool   // the tunnel has been up
	previousURL string // before the last change
	traffic     [trafficSlots]struct{ slot, count int }
	refusals    int64
	trouble     string // why requests are being turned away
	troubleAt   time.Time
	mended      bool   // a commit has succeeded since troubleAt
	advice      string // the latest
	adviceAt    time.Time
}

func newMonitor(config Config) *monitor {
	m := &monitor{started: time.Now()}
	if config.Notify != nil {
		m.listeners = append(m.listeners, config.Notify)
	}
	m.tunnel = tunnel.State{Phase: tunnel.Off, URL: config.PublicURL, Since: m.started, Reason: config.TunnelNote}
	if config.Tunnel != nil {
		m.tunnel = tunnel.State{Phase: tunnel.Connecting, Since: m.started}
	}
	return m
}

func (m *monitor) tell(n Notice) {
	for _, notify := range m.listeners {
		n.At = time.Now()
		notify(n)
	}
}

func (m *monitor) slot() int { return int(time.Since(m.started) / trafficSlot) }

func (m *monitor) arrived(s event.Summary) {
	slot := m.slot()
	m.mu.Lock()
	counter := &m.traffic[slot%trafficSlots]
	if counter.slot != slot {
		counter.slot, counter.count = slot, 0
	}
	counter.count++
	m.mu.Unlock()
	m.committed()
	m.tell(Notice{Event: &s})
}

func (m *monitor) attempted(s event.Summary, o storage.Outcome) {
	m.committed()
	o.Delivery.Body, o.Delivery.Headers = nil, nil
	m.tell(Notice{Delivery: &DeliveryNotice{Event: s, Outcome: o}})
}

func (m *monitor) targetChanged(state replay.TargetState) { m.tell(Notice{Target: &state}) }

func (m *monitor) tunnelChanged(state tunnel.State) {
	notice := TunnelNotice{State: state}
	m.mu.Lock()
	if state.Phase == tunnel.Online && m.tunnel.URL != "" && m.tunnel.URL != state.URL {
		notice.PreviousURL, m.previousURL = m.tunnel.URL, m.tunnel.URL
	}
	m.tunnel, m.online = state, m.online || state.Phase == tunnel.Online
	m.mu.Unlock()
	m.tell(Notice{Tunnel: &notice})
}

func (m *monitor) wasOnline() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.online
}

func (m *monitor) turnedAway(cause error) {
	m.mu.Lock()
	m.refusals++
	m.mu.Unlock()
	m.setTrouble("senders get 503: " + plainCause(cause))
}

func (m *monitor) fault(cause error) { m.setTrouble("deliveries wait: " + plainCause(cause)) }

func plainCause(err error) string {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return "the disk is full; free some space, and capture goes on by itself"
	}
	return err.Error()
}

func (m *monitor) committed() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mended = true
}

// standing returns the trouble, unless a commit has succeeded since and it has
// not recurred for a moment. The caller holds mu.
func (m *monitor) standing() string {
	if m.mended && time.Since(m.troubleAt) > 2*time.Second {
		m.trouble = ""
	}
	return m.trouble
}

// setTrouble keeps the text until commits succeed again, and announces it
// when it is news.
func (m *monitor) setTrouble(text string) {
	m.mu.Lock()
	news := m.standing() == "" || m.trouble != text && time.Since(m.troubleAt) > trafficSlot
	m.trouble, m.troubleAt, m.mended = text, time.Now(), false
	m.mu.Unlock()
	if news {
		m.tell(Notice{Warning: text})
	}
}

// adviceLife is how long advice stays among the warnings.
const adviceLife = time.Minute

// advise announces advice, at most once a second.
func (m *monitor) advise(advice replay.Advice) {
	m.mu.Lock()
	recent := time.Since(m.adviceAt) < time.Second
	if !recent {
		m.advice, m.adviceAt = advice.Facts+"; see its deliveries", time.Now()
	}
	m.mu.Unlock()
	if !recent {
		m.tell(Notice{Warning: advice.Facts + ". " + strings.Join(advice.Reasons, " ")})
	}
}

// announce shows news among the warnings for a while.
func (m *monitor) announce(news string) {
	m.mu.Lock()
	m.advice, m.adviceAt = news, time.Now().Add(-adviceLife/2)
	m.mu.Unlock()
	m.tell(Notice{Warning: news})
}

func (m *monitor) report(status *Status) {
	now := m.slot()
	m.mu.Lock()
	defer m.mu.Unlock()
	status.Tunnel, status.TurnedAway = m.tunnel, m.refusals
	for _, counter := range m.traffic {
		if age := now - counter.slot; age < trafficSlots {
			status.Traffic[trafficSlots-1-age] += counter.count
		}
	}
	if m.standing() != "" {
		if time.Since(m.troubleAt) < 30*time.Second { // else a proxy that heeds it would never let us find out
			status.Trouble = m.trouble
		}
		status.Warnings = append(status.Warnings, m.trouble)
	}
	if m.tunnel.Phase == tunnel.Down || m.tunnel.Phase == tunnel.Failed {
		status.Warnings = append(status.Warnings, m.tunnel.Reason)
	}
	if time.Since(m.adviceAt) < adviceLife {
		status.Warnings = append(status.Warnings, m.advice)
	}
	if m.previousURL != "" {
		status.Warnings = append(status.Warnings, fmt.Sprintf("the public URL changed from %s; give your provider the new one", m.previousURL))
	}
}
