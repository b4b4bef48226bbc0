package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui"
	"hookloupe/ui/config"
	"hookloupe/ui/control"
	"hookloupe/ui/pretty"
)

func (a *app) listenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "listen", Short: "Capture, verify, queue and deliver webhooks, and show the inspector", Args: takes(0, 0),
		Example: "  hookloupe -f localhost:3000/webhooks\n  hookloupe -f 3000 --secret env:STRIPE_WEBHOOK_SECRET\n  hookloupe --tunnel none --headless --json",
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.listen(cmd.Context()) },
	}
	cmd.Flags().SortFlags = false
	config.AddFlags(cmd.Flags(), "forward-to", "addr", "tunnel", "public-url", "from", "metrics-addr", "headless", "retain")
	config.AddFlags(cmd.Flags(), sendingFlags...)
	config.AddFlags(cmd.Flags(), "verify-token", "accept-invalid", "events", "dedup-key", "max-attempts", "retry-base", "concurrency",
		"relay", "reply-status", "reply-body", "reply-header", "reply-delay")
	return cmd
}

// headless reports whether log lines take the place of the screen.
func (a *app) headless() bool { return a.settings.Headless || a.settings.JSON || !a.out.terminal }

func (a *app) listen(ctx context.Context) error {
	// All replies wait for the writer. With a slot to spare, it need not queue
	// behind the requests each time it returns from a sync.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	endpoints, err := a.settings.Endpoints(nil)
	if err != nil {
		return err
	}
	config := inspector.Config{DB: a.settings.DB, Addr: a.settings.Addr, Endpoints: endpoints, Retain: a.settings.Retain, From: a.settings.From, MetricsAddr: a.settings.MetricsAddr}
	config.Reload = func() ([]capture.Endpoint, error) {
		settings, err := a.load()
		if err != nil {
			return nil, err
		}
		return settings.Endpoints(nil)
	}
	if err := chooseTunnel(&config, a.settings); err != nil {
		return err
	}
	var log *eventLog
	if a.headless() {
		log = newEventLog(a)
		config.Notify = log.notify
	}
	socket, err := control.Claim(config.DB)
	if err != nil {
		return err
	}
	in, err := inspector.Open(config)
	if err != nil {
		return errors.Join(err, socket.Close())
	}
	socket.Serve(in)

	life := a.untilInterrupted(ctx)
	defer life.end()
	a.reloadOnHangUp(life, in)
	if log != nil {
		status, _ := in.Status(ctx) // all that start prints is there even if the counts are not
		log.start(&status)
	}
	finished := make(chan error, 1)
	go func() {
		finished <- in.Run(life.stop, life.abort)
		life.requestStop()
	}()
	var screenErr error
	if log == nil {
		screenErr = a.inspect(life.stop, in, config.DB)
		life.requestStop()
	}
	<-life.stop.Done()
	runErr := life.await(finished)
	closeErr := errors.Join(socket.Close(), in.Close())
	if log != nil {
		log.close(life.abort)
	}
	return cmp.Or(runErr, screenErr, closeErr)
}

// reloadOnHangUp reads the secrets again on SIGHUP, unless that means what it
// says: the terminal is gone.
func (a *app) reloadOnHangUp(life *lifetime, in *inspector.Inspector) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	go func() {
		for range hangUps {
			if a.out.terminal && !isTerminal(os.Stdout) {
				life.requestStop()
			} else {
				_, _ = in.Do(life.stop, inspector.Order{Action: inspector.Reload}) // it announces its result
			}
		}
	}()
}

// inspect shows the screen on service until the user leaves or ctx ends.
func (a *app) inspect(ctx context.Context, service inspector.Service, name string) error {
	return ui.Run(ctx, ui.Options{
		Service: service, Reveal: a.reveal, Name: name,
		Routes: func(ctx context.Context) ([]replay.Route, error) {
			held, err := service.Endpoints(ctx)
			if err != nil {
				return nil, err
			}
			return a.settings.Routes(held)
		},
	})
}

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
		l.app.warn(pretty.Text(pretty.Warn, "finishing what is in flight; Ctrl-C again leaves at once, and it stays queued"))
		return <-finished
	}
}

func (l *lifetime) end() {
	signal.Stop(l.signals)
	close(l.signals)
	l.force()
}
