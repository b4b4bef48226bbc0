package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hookloupe/ui/pretty"
)

// lifetime turns the first interrupt into stop and the second into abort.
type lifetime struct {
	app                *app
	stop, abort        context.Context
	requestStop, force context.CancelFunc
	signals            chan os.Signal
}

func (a *app) untilInterrupted(ctx context.Context) *lifetime {
	l := &lifetime{app: a, signals: make(chan os.Signal, 2)}
	l.abort, l.force = context.WithCancel(ctx)
	l.stop, l.requestStop = context.WithCancel(l.abort)
	signal.Notify(l.signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		for range l.signals {
			if l.stop.Err() != nil {
				l.force()
			}
			l.requestStop()
		}
	}()
	return l
}

// await waits for the work to finish, and says so if that takes a moment.
func (l *lifetime) await(finished <-chan error) error {
	select {
	case err := <-finished:
		return err
	case <-time.After(300 * time.Millisecond):
		l.app.warn(pretty.Text(pretty.Warn, "finishing what is in flight; Ctrl-C again quits at once, and it stays queued"))
		return <-finished
	}
}

func (l *lifetime) end() {
	signal.Stop(l.signals)
	close(l.signals)
	l.force()
}
