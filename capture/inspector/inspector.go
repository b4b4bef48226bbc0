package inspector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/source"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/syserr"
	"hookloupe/verify"
)

// Config is what a listener runs with.
type Config struct {
	DB        string
	Addr      string
	Endpoints []capture.Endpoint
	Project   Project
	// Tunnel is nil to stay local; TunnelNote then says why, if there is a reason to show.
	// With a Tunnel, TunnelNote is a warning.
	Tunnel     tunnel.Tunnel
	TunnelNote string
	// NeedTunnel ends the run when the tunnel fails before it was ever online.
	NeedTunnel bool
	// QuickTunnel returns a tunnel for OpenQuickTunnel and the third parties that it may
	// use, or why these endpoints get none. It must contact nobody, and may be nil.
	QuickTunnel func([]capture.Endpoint) (tunnel.Tunnel, []string, error)
	// PublicURL is the public origin of the user's own proxy, which forwards to Addr.
	PublicURL string
	// From lists the brokers to take events from.
	From []string
	// Sources are the other places that events come from.
	Sources []source.Source
	// MetricsAddr, if set, is where metrics and the health check are served.
	MetricsAddr string
	// Retain is the age at which events are deleted; zero keeps them all.
	Retain time.Duration
	// Reload reads the settings again. Only their secrets are used.
	Reload func() ([]capture.Endpoint, error)
	// Notify is called with every Notice, and must not block. It may be nil.
	Notify func(Notice)
}

// Inspector is a running listener. It is the Service of its database.
type Inspector struct {
	config     Config
	store      *storage.Store
	senders    replay.Senders
	dispatcher *replay.Dispatcher
	handler    *capture.Handler
	listener   net.Listener
	monitor    *monitor
	tunnels    tunnelRunner
	sources    []*runningSource
	metrics    *metrics
	// metricsListener is nil unless metrics are wanted.
	metricsListener net.Listener
	// senderCap is shared by the local address and the tunnel.
	senderCap, metricsCap *connectionCap

	// rescue is set once the store has had to move to a new file.
	rescue atomic.Pointer[storage.Rescue]
	// rescuedEarlier warns of the files that earlier listeners have moved to.
	rescuedEarlier []string

	// failed receives the first error that must end Run.
	failed chan error

	// noSocket is the warning that there is no control socket, or "". It is nil before the first report.
	noSocket atomic.Pointer[string]

	// rekeying lets one change of secrets happen at a time.
	rekeying sync.Mutex

	mu      sync.Mutex
	servers map[*http.Server]bool // the capture servers; nil once Run is stopping
}

// Open opens the database and binds the address. Nothing is served before Run.
func Open(config Config) (_ *Inspector, err error) {
	in := &Inspector{config: config, monitor: newMonitor(config), servers: map[*http.Server]bool{}, failed: make(chan error, 1)}
	in.tunnels.next = make(chan tunnel.Tunnel, 1)
	in.capConnections()
	if config.MetricsAddr != "" {
		in.metrics = newMetrics(in)
		in.monitor.subscribers = append(in.monitor.subscribers, in.metrics.notice)
	}
	for _, endpoint := range config.Endpoints {
		if err := endpoint.Check(); err != nil {
			return nil, err
		}
	}
	if in.senders, err = replay.NewSenders(capture.Routes(config.Endpoints)); err != nil {
		return nil, err
	}
	in.rescuedEarlier = rescuedFileWarnings(config.DB)
	options := storage.Options{Committed: in.monitor.arrived, Damaged: in.monitor.foundDamage, Rescued: in.rescued, Owner: config.Project.Owner()}
	if len(in.senders) > 0 {
		options.Schemes = in.senders[0].Verifier() // every endpoint has the same schemes
	}
	if in.store, err = storage.Open(config.DB, options); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = in.store.Close()
		}
	}()
	in.dispatcher, err = replay.NewDispatcher(in.store, in.senders, replay.Hooks{
		Attempted: in.attempted, Health: in.monitor.targetChanged, Fault: in.monitor.deliveryError,
	})
	if err != nil {
		return nil, err
	}
	in.handler = capture.NewHandler(in.store, in.dispatcher, config.Endpoints, in.senders, in.monitor.rejected)
	in.handler.OnWarning(func(warning string) { in.monitor.warnOncePerSecond(warning, warning) })
	if err = in.openSources(); err != nil {
		return nil, err
	}
	if in.listener, err = listen(config.Addr, "--addr"); err != nil {
		return nil, err
	}
	err = in.checkLoops()
	if err == nil && in.metrics != nil {
		in.metricsListener, err = listen(config.MetricsAddr, "--metrics-addr")
	}
	if err != nil {
		_ = in.listener.Close()
		return nil, err
	}
	return in, nil
}

func listen(address, flag string) (net.Listener, error) {
	l, err := net.Listen("tcp", address)
	if syserr.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use by another program; stop that, or choose another address with %s", address, flag)
	} else if err != nil {
		return nil, fmt.Errorf("cannot listen: %w; give %s as HOST:PORT", err, flag)
	}
	return l, nil
}

// checkLoops returns an error if a target is this listener itself.
func (in *Inspector) checkLoops() error {
	own, _ := url.Parse(in.LocalURL()) // it was just built from an address
	for _, target := range in.dispatcher.Targets() {
		address, err := url.Parse(verify.SplitURL(target.Name).Origin)
		if err != nil || address.Scheme != "http" || address.Port() != own.Port() {
			continue
		}
		if address.Host == own.Host || replay.IsLocalhost(address.Hostname()) {
			return fmt.Errorf("the target %s is hookloupe's own address; give -f your handler's address", target.Name)
		}
	}
	return nil
}

// LocalURL is the local listener's address.
func (in *Inspector) LocalURL() string {
	addr := *in.listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String()
}

// Run serves until stop ends, then finishes the requests and deliveries in
// flight. Ending abort cancels those. Run also stops, and returns the cause, if
// one of its servers can no longer accept connections or a needed tunnel fails.
func (in *Inspector) Run(stop, abort context.Context) error {
	stop, cancel := context.WithCancel(stop)
	defer cancel()
	var work, tunnelling sync.WaitGroup
	work.Go(func() { in.dispatcher.Run(stop, abort) })
	work.Go(func() { in.indexSubjects(stop) })
	if in.config.Retain > 0 {
		work.Go(func() { in.deleteExpired(stop) })
	}
	for _, s := range in.sources {
		work.Go(func() { s.run(stop, abort) })
	}
	if in.metrics != nil {
		server := in.metrics.server()
		defer server.Close()
		in.supervise("the metrics server", server, in.metricsListener, in.metricsCap.Serve)
	}
	in.serveLocal()

	// The tunnel outlives stop: replies in flight still travel through it.
	tunnelCtx, closeTunnel := context.WithCancel(context.WithoutCancel(stop))
	tunnelling.Go(func() { in.runTunnels(tunnelCtx) })
	var failure error
	select {
	case <-stop.Done():
	case failure = <-in.failed:
		cancel()
	}
	for _, server := range in.takeServers() {
		work.Go(func() {
			if server.Shutdown(abort) != nil {
				_ = server.Close()
			}
		})
	}
	work.Wait()
	in.dispatcher.WaitForDirect()
	closeTunnel()
	tunnelling.Wait()
	return failure
}

// Close releases the database and the address, after Run or in place of it. It returns
// an error if the events are no longer in the configured database.
func (in *Inspector) Close() error {
	_ = in.listener.Close() // Run has usually closed it
	if in.metricsListener != nil {
		_ = in.metricsListener.Close()
	}
	in.senders.Close()
	err := in.store.Close()
	if warning := in.rescueWarning(); warning != "" {
		err = errors.Join(errors.New(warning), err)
	}
	return err
}

// Status implements Service.
func (in *Inspector) Status(context.Context) (Status, error) {
	stats, err := in.store.Stats()
	_, sendingRevision := in.dispatcher.Sending()
	stats.Revision += sendingRevision
	status := Status{DB: in.config.DB, Project: in.config.Project, Stats: stats, Listening: true, LocalURL: in.LocalURL()}
	status.Targets = withBacklog(in.dispatcher.Targets(), stats.Queued)
	if in.metricsListener != nil {
		status.MetricsURL = "http://" + in.metricsListener.Addr().String() + "/metrics"
	}
	for _, s := range in.sources {
		status.Sources = append(status.Sources, *s.state.Load())
	}
	in.monitor.fillStatus(&status)
	status.Warnings = append(status.Warnings, in.persistentWarnings(&status)...)
	status.Warnings = append(status.Warnings, in.rescuedEarlier...)
	if warning := in.rescueWarning(); warning != "" {
		status.Trouble = cmp.Or(status.Trouble, warning)
		status.Warnings = slices.Insert(status.Warnings, 0, warning)
	}
	return status, err
}

// Page implements Service.
func (in *Inspector) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	page, err := readPage(ctx, in.store, q)
	sending, _ := in.dispatcher.Sending()
	for i := range page.Events {
		page.Events[i].SendingSince = sending[page.Events[i].ID]
	}
	return page, err
}

// NextCommit returns a channel that is closed at the database's next commit.
func (in *Inspector) NextCommit() <-chan struct{} { return in.store.NextCommit() }

// Record implements Service.
func (in *Inspector) Record(_ context.Context, o storage.Outcome) error {
	err := record(in.store, o)
	if err == nil {
		in.monitor.attempted(event.Summary{ID: o.ID}, o)
	}
	return err
}

// Import implements Service.
func (in *Inspector) Import(_ context.Context, events []storage.Imported) (event.ID, error) {
	return in.store.Import(events)
}

// Do implements Service.
func (in *Inspector) Do(ctx context.Context, o Order) (int, error) {
	switch o.Action {
	case Reload:
		return in.reload(ctx)
	case Admit:
		return in.acceptRefused(ctx, o)
	case Backup:
		return in.store.Backup(ctx, o.File)
	}
	if o.Action == Pause || o.Action == Resume {
		// First, so that the queue can be paused and resumed even when the disk is full.
		in.dispatcher.SetPaused(o.Action == Pause)
	}
	changed, err := apply(ctx, in.store, o, in.config.Project)
	switch o.Action {
	case Step:
		in.dispatcher.Step()
	case Retry, Move, Drop:
		in.dispatcher.Rescan()
	}
	return changed, err
}
