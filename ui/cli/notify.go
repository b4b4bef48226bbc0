package cli

import (
	"context"
	"os"

	"hookloupe/capture/inspector"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// withBell returns a receiver of notices that passes each to the bell, and to next unless that is nil.
func withBell(bell *report.Bell, next func(inspector.Notice)) func(inspector.Notice) {
	return func(n inspector.Notice) {
		bell.Notify(n)
		if next != nil {
			next(n)
		}
	}
}

// ringBesideLog rings for each failure until ctx ends. The codes go straight to the
// terminal, so a log that is piped or saved never has them.
func (a *app) ringBesideLog(ctx context.Context, bell *report.Bell) {
	terminal := os.Stderr
	if !isTerminal(terminal) {
		var err error
		if terminal, err = os.OpenFile("/dev/tty", os.O_WRONLY, 0); err != nil {
			a.say(pretty.Warn, "--notify has no effect, since there is no terminal to ring")
			return
		}
		context.AfterFunc(ctx, func() { _ = terminal.Close() })
	}
	go func() {
		for n, ok := bell.Next(ctx); ok; n, ok = bell.Next(ctx) {
			_, _ = terminal.WriteString(report.Ring(a.view().Notice(n)))
		}
	}()
}
