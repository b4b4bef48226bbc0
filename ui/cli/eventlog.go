package cli

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// logBacklog is how many lines can wait for a slow reader. Beyond that, lines
// are dropped and counted: capture never waits for its log.
const logBacklog = 1 << 14

// logBacklogBytes limits in the same way the responses that those lines are made from.
const logBacklogBytes = 64 << 20

// logFlushInterval is the pause after a write. Waking the log for each line would
// delay each reply.
const logFlushInterval = 10 * time.Millisecond

// eventLog prints what a headless listener does, as key=value or JSON lines.
type eventLog struct {
	*app
	text         slog.Handler
	notices      chan *inspector.Notice
	waitingBytes atomic.Int64
	dropped      atomic.Int64
	closing      chan struct{}
	drained      chan struct{}
	advice       report.Advice
}

func newEventLog(a *app) *eventLog {
	return &eventLog{
		app: a, text: slog.NewTextHandler(a.out, nil), // it quotes all that is not printable
		notices: make(chan *inspector.Notice, logBacklog), closing: make(chan struct{}), drained: make(chan struct{}),
	}
}

func (l *eventLog) notify(n inspector.Notice) {
	size := responseSize(n)
	if l.waitingBytes.Add(size) <= logBacklogBytes {
		select {
		case l.notices <- &n:
			return
		default:
		}
	}
	l.waitingBytes.Add(-size)
	l.dropped.Add(1)
}

func responseSize(n inspector.Notice) int64 {
	if n.Delivery == nil {
		return 0
	}
	return int64(len(n.Delivery.Outcome.Delivery.Body))
}

// start prints the opening lines, then each notice until close.
func (l *eventLog) start(status *inspector.Status) {
	if l.settings.JSON {
		_ = l.out.json.Encode(readyLine{"ready", status.LocalURL, orNull(status.Tunnel.URL), status.MetricsURL})
	} else {
		l.record(
			time.Now(), slog.LevelInfo, "ready", slog.String("local_url", status.LocalURL),
			slog.String("metrics_url", status.MetricsURL), slog.String("db", status.DB),
		)
	}
	if status.Tunnel.URL != "" {
		l.print(inspector.Notice{At: time.Now(), Tunnel: &inspector.TunnelNotice{State: status.Tunnel}})
	}
	opening := append([]string{status.Tunnel.Reason}, status.Warnings...)
	if status.Paused {
		opening = append(opening, "the queue is paused; 'hookloupe queue resume' resumes delivery")
	}
	for _, warning := range opening {
		l.print(inspector.Notice{At: time.Now(), Warning: warning})
	}
	_ = l.out.flush()
	go l.run()
}

func (l *eventLog) run() {
	defer close(l.drained)
	for {
		select {
		case n := <-l.notices:
			l.waitingBytes.Add(-responseSize(*n))
			l.print(*n)
		case <-l.closing:
			if len(l.notices) == 0 {
				return
			}
		}
		if len(l.notices) == 0 {
			if n := l.dropped.Swap(0); n > 0 {
				l.print(
					inspector.Notice{
						At: time.Now(),
						Warning: fmt.Sprintf(
							"%d log lines were dropped, because the reader fell behind; 'hookloupe list' has every event",
							n,
						),
					},
				)
			}
			_ = l.out.flush()
			time.Sleep(logFlushInterval)
		}
	}
}

// close prints what is left. It gives up on a reader that has stopped reading.
func (l *eventLog) close(abort context.Context) {
	close(l.closing)
	select {
	case <-l.drained:
		return
	case <-abort.Done():
	case <-time.After(2 * time.Second):
	}
	select {
	case <-l.drained:
	case <-time.After(100 * time.Millisecond):
		l.abandoned = true
	}
}

func (l *eventLog) print(n inspector.Notice) {
	n = l.view().Notice(n)
	switch {
	case n.Event != nil:
		l.printEvent(n.At, *n.Event)
	case n.Delivery != nil:
		l.printDelivery(n.At, n.Delivery)
		if advice := l.advice.Once(n.Delivery); advice != "" {
			l.printWarning(n.At, advice)
		}
	case n.Tunnel != nil:
		l.printTunnel(n.At, n.Tunnel)
	case n.Target != nil && n.Target.Health == replay.Down:
		l.printWarning(n.At, fmt.Sprintf("%s is down (%s); events wait in the queue", n.Target.Name, n.Target.Reason))
	case n.Target != nil && !l.settings.JSON:
		l.record(n.At, slog.LevelInfo, "target up", slog.String("target", n.Target.Name))
	case n.Warning != "":
		l.printWarning(n.At, n.Warning)
	}
}

func (l *eventLog) printWarning(at time.Time, text string) {
	if l.settings.JSON {
		l.warn(pretty.Text(pretty.Warn, "hookloupe: "+text))
	} else {
		l.record(at, slog.LevelWarn, text)
	}
}

func (l *eventLog) printEvent(at time.Time, s event.Summary) {
	if l.settings.JSON {
		_ = l.out.json.Encode(archive.NewEventLine(&s))
		return
	}
	attrs := []slog.Attr{
		slog.Uint64("id", uint64(s.ID)), slog.String("method", s.Method), slog.String("url", s.URL),
		slog.String("provider", s.Provider), slog.String("type", s.Type), slog.String("verdict", string(s.Verdict)),
		slog.String("state", string(s.State)), slog.String("reason", s.Reason), slog.String("subject", s.Subject.Name),
	}
	if a := s.SenderAttempt; a.Number > 1 {
		attrs = append(attrs, slog.Int("sender_attempt", a.Number), slog.Float64("gap_ms", archive.Milliseconds(a.Gap)))
	}
	l.record(at, levelOf(s.State != event.Refused), "event", attrs...)
}

func (l *eventLog) printDelivery(at time.Time, n *inspector.DeliveryNotice) {
	line := newDeliveryLine(&n.Event, &n.Outcome.Delivery, "")
	line.State = n.Outcome.State
	line.RetryAt = n.Outcome.Due.UTC()
	if l.settings.JSON {
		_ = l.out.json.Encode(line)
		return
	}
	attrs := []slog.Attr{
		slog.Uint64("id", uint64(line.ID)), slog.String("target", line.Target), slog.String("trigger", string(line.Trigger)),
		slog.String("answer", replay.Answer(&n.Outcome.Delivery)),
		slog.Float64("duration_ms", line.DurationMS), slog.String("state", string(line.State)),
		slog.String("cause", string(line.Cause)), slog.String("summary", line.Summary),
	}
	if line.Resigned {
		attrs = append(attrs, slog.Bool("resigned", true))
	}
	if !line.RetryAt.IsZero() {
		attrs = append(attrs, slog.Time("retry_at", line.RetryAt))
	}
	l.record(at, levelOf(line.Cause == ""), "delivery", attrs...)
}

func (l *eventLog) printTunnel(at time.Time, n *inspector.TunnelNotice) {
	if l.settings.JSON {
		_ = l.out.json.Encode(newTunnelLine(n))
		return
	}
	l.record(at, levelOf(
		n.Phase != tunnel.Down && n.Phase != tunnel.Failed && n.PreviousURL == "",
	), "tunnel", slog.String("state", string(n.Phase)),
		slog.String("public_url", n.URL), slog.String("previous_url", n.PreviousURL), slog.String("reason", n.Reason))
}

func levelOf(ok bool) slog.Level {
	if ok {
		return slog.LevelInfo
	}
	return slog.LevelWarn
}

// record prints one key=value line, without its empty values.
func (l *eventLog) record(at time.Time, level slog.Level, message string, attrs ...slog.Attr) {
	r := slog.NewRecord(at, level, message, 0)
	r.AddAttrs(
		slices.DeleteFunc(
			attrs, func(a slog.Attr) bool { return a.Value.Kind() == slog.KindString && a.Value.String() == "" },
		)...,
	)
	_ = l.text.Handle(context.Background(), r)
}
