package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Demo runs the video service, an inspector with a database of its own, and
// a handler. It is safe for concurrent use.
type Demo struct {
	// Inspector holds the demo's own events.
	Inspector *inspector.Inspector

	service        videoService
	serviceURL     string
	tunnel         *switchableTunnel
	signer, forger *verify.Verifier
	observe        func(Mark)
	closers        []func() error

	// failed is canceled, with the cause, when one of the servers stops. Every run then ends.
	failed context.Context
	fail   context.CancelCauseFunc

	restarting sync.Mutex
	nextVideo  int
	current    atomic.Pointer[run]
}

// Start starts the servers and begins a run. observe, if set, is called with each Mark.
func Start(settings Settings, observe func(Mark)) (*Demo, error) {
	if err := settings.Check(); err != nil {
		return nil, err
	}
	d := &Demo{observe: observe, nextVideo: 123}
	d.failed, d.fail = context.WithCancelCause(context.Background())
	if err := d.build(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.Restart(settings)
	return d, nil
}

func (d *Demo) build() error {
	dir, err := os.MkdirTemp("", "hookloupe-demo")
	if err != nil {
		return err
	}
	d.closers = append(d.closers, func() error { return os.RemoveAll(dir) })
	d.serviceURL, err = d.serve("the demo's video service", d.service.routes())
	if err != nil {
		return err
	}
	handlerURL, err := d.serve("the demo's handler", http.HandlerFunc(d.handle))
	if err != nil {
		return err
	}
	public, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d.tunnel = &switchableTunnel{Listener: public, changed: make(chan struct{}, 1)}
	d.closers = append(d.closers, func() error {
		_ = public.Close() // its server has usually closed it
		return nil
	})

	shared := randomSecret()
	if d.signer, err = verify.New(shared); err != nil {
		return err
	}
	if d.forger, err = verify.New(randomSecret()); err != nil {
		return err
	}
	d.Inspector, err = inspector.Open(inspector.Config{
		DB: filepath.Join(dir, "events.db"), Addr: "127.0.0.1:0", Tunnel: d.tunnel, Notify: d.countNotice,
		Endpoints: []capture.Endpoint{{Route: replay.Route{
			Verify: shared, Targets: []string{handlerURL},
			Options: replay.Options{MaxAttempts: 8, RetryBase: time.Second, Concurrency: 8},
		}}},
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		err := d.Inspector.Run(ctx, ctx)
		if err != nil {
			d.fail(err)
		}
		stopped <- err
	}()
	d.closers = append(d.closers, func() error {
		stop()
		return errors.Join(<-stopped, d.Inspector.Close())
	})
	return nil
}

func randomSecret() verify.Config {
	random := verify.Secret{Source: "the demo's own, shared with the video service", Value: rand.Text()}
	return verify.Config{Provider: "generic", Secrets: []verify.Secret{random}}
}

// handle is the demo's handler, which the queue delivers to.
func (d *Demo) handle(w http.ResponseWriter, req *http.Request) {
	var payload struct{ VideoID int }
	if json.NewDecoder(req.Body).Decode(&payload) != nil {
		http.Error(w, "not a video's webhook", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"published":true}`)
	r := d.current.Load()
	// A replay by the user does not count in the figures.
	if r == nil || req.Header.Get("Hookloupe-Attempt") != "1" || req.Header.Get("Hookloupe-Verdict") != string(verify.Valid) {
		return
	}
	if i := payload.VideoID - r.jobs[0].video; i >= 0 && i < len(r.jobs) {
		r.update(func(s *Snapshot) { s.Hooks.Informed++ })
		select {
		case r.jobs[i].handled <- time.Now():
		default:
		}
	}
}

func (d *Demo) countNotice(n inspector.Notice) {
	if r := d.current.Load(); r != nil && n.Event != nil {
		r.update(func(s *Snapshot) {
			switch n.Event.State {
			case event.Duplicate:
				s.Duplicates++
			case event.Refused:
				s.Refused++
			}
		})
	}
}

// Restart ends the run and begins another. The settings must pass Check.
func (d *Demo) Restart(settings Settings) {
	d.restarting.Lock()
	defer d.restarting.Unlock()
	d.endRun()
	d.service.reset()
	ctx, stop := context.WithCancel(d.failed)
	r := d.newRun(settings)
	r.stop = stop
	d.current.Store(r)
	go r.play(ctx)
}

func (d *Demo) endRun() {
	if r := d.current.Load(); r != nil {
		r.stop()
		<-r.done
	}
}

// Done is closed when the current run has ended.
func (d *Demo) Done() <-chan struct{} { return d.current.Load().done }

// Snapshot returns the present state of the current run.
func (d *Demo) Snapshot() Snapshot {
	s := d.current.Load().snapshot()
	s.Service = d.service.counts()
	s.Down = d.tunnel.down.Load()
	if errors.Is(s.Err, context.Canceled) { // Restart is replacing this run
		s.Finished = false
		s.Err = nil
	}
	return s
}

// Adjust changes the settings that can change in the middle of a run.
func (d *Demo) Adjust(speed float64, paused bool, push Push) {
	r := d.current.Load()
	r.update(func(s *Snapshot) {
		s.Speed = speed
		s.Paused = paused
		s.Push = push
		if paused || s.Finished {
			speed = 0
		}
		r.clock.setSpeed(speed)
	})
}

// SetDown takes the receiver down, or brings it back.
func (d *Demo) SetDown(down bool) { d.tunnel.setDown(down) }

// Close ends the run, and removes all that the demo made.
func (d *Demo) Close() error {
	d.restarting.Lock()
	defer d.restarting.Unlock()
	d.endRun()
	var errs []error
	for _, closer := range slices.Backward(d.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
