package tunnel

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.ngrok.com/ngrok/v2"
)

const (
	dialTimeout = 15 * time.Second
	// The wait before a new agent doubles from minBackoff up to maxBackoff.
	minBackoff = 250 * time.Millisecond
	maxBackoff = 30 * time.Second
	// lostSessionTimeout is how long ngrok may take to notice that an agent is gone.
	lostSessionTimeout = time.Minute
)

var errNotResumed = errors.New("the endpoint did not come back with the connection")

// Ngrok is a Tunnel through ngrok's service.
type Ngrok struct {
	// Token is the account's authtoken. See NgrokToken.
	Token string
	// URL is the fixed domain to ask for, with or without https://. If it is
	// empty, ngrok chooses.
	URL string
	// Options are given to the SDK. Tests point it at a stand-in with them.
	Options []ngrok.AgentOption

	// proxy, if set, is the proxy through which to reach ngrok.
	proxy *url.URL
	// warning is about a config file that was skipped.
	warning string
	// lostSessionTimeout, if set, replaces the constant.
	lostSessionTimeout time.Duration
}

// Run implements Tunnel. It calls Serve once, when it first comes online.
//
// A rejected token is always final, and until then so are most other refusals.
// Network failures are always retried, and a domain that is in use for a minute.
func (n Ngrok) Run(ctx context.Context, hooks Hooks) error {
	state := &status{report: hooks.Report}
	n.Token = strings.TrimSpace(n.Token)
	if n.Token == "" {
		return state.fail(noTokenReason)
	}
	var ok bool
	n.URL, ok = fixedOrigin(n.URL)
	if !ok {
		return state.fail("ngrok takes only a domain as its public URL; give one such as https://example.ngrok.app, without a path")
	}
	if hooks.Warn == nil {
		hooks.Warn = func(string) {}
	}
	if n.warning != "" {
		hooks.Warn(n.warning)
	}
	run := ngrokRun{config: n, serve: hooks.Serve, warn: hooks.Warn, state: state, public: newMergedListener(state.origin)}
	defer func() { _ = run.public.Close() }()

	state.connecting()
	for wait := minBackoff; ; wait = min(2*wait, maxBackoff) {
		began := time.Now()
		err := run.useAgent(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if run.isFinal(errorCode(err)) {
			return state.fail(n.finalReason(err))
		}
		state.down(n.temporaryReason(err))
		if time.Since(began) > maxBackoff {
			wait = minBackoff
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// fixedOrigin returns domain as an https origin, or "" for "". It reports
// false if domain has more than a scheme and a host, or has another scheme.
func fixedOrigin(domain string) (string, bool) {
	origin := strings.ToLower(strings.TrimSpace(domain))
	if origin == "" {
		return "", true
	}
	if !strings.Contains(origin, "://") {
		origin = "https://" + origin
	}
	origin = strings.TrimSuffix(origin, "/")
	parsed, err := url.Parse(origin)
	return origin, err == nil && parsed.Hostname() != "" && origin == "https://"+parsed.Host
}

// ngrokRun is what one call of Run keeps from one agent to the next.
type ngrokRun struct {
	config    Ngrok
	serve     func(net.Listener, func() string)
	warn      func(string)
	state     *status
	public    *mergedListener
	wasOnline bool
	// busySince is when ngrok first said that another agent holds the domain.
	busySince time.Time
}

// isFinal reports whether to give up after an error with the given code.
func (r *ngrokRun) isFinal(code string) bool {
	switch {
	case rejectsToken(code):
		return true
	case code == "" || code == codeTryLater || r.wasOnline:
		return false
	case code == codeDomainInUse:
		// The other agent may be our own, from a process that was killed or lost its network.
		if r.busySince.IsZero() {
			r.busySince = time.Now()
		}
		return time.Since(r.busySince) >= cmp.Or(r.config.lostSessionTimeout, lostSessionTimeout)
	}
	return true
}

// useAgent connects a new agent and serves its endpoint. It returns the reason
// when the agent can no longer be used.
//
// Once the endpoint is bound, lost connections are left to the SDK: only it
// holds the credentials that resume a session and keep a random URL.
func (r *ngrokRun) useAgent(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Unbuffered, so that events and the result of the bind keep their order.
	events := make(chan ngrok.Event)
	log := &sdkLog{warn: func(text string) {
		r.warn("ngrok's SDK, which is built into hookloupe, warns: " + r.config.quote(errors.New(text)))
	}}
	agent, err := r.config.newAgent(log, func(event ngrok.Event) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return err
	}
	opened := make(chan struct{})
	defer func() {
		cancel()
		<-opened // Listen can panic if Disconnect runs before it returns.
		_ = agent.Disconnect()
	}()

	bound := make(chan ngrok.EndpointListener, 1)
	ended := make(chan error, 1)
	go func() {
		defer close(opened)
		endpoint, err := agent.Listen(ctx, ngrok.WithURL(r.config.URL))
		if err != nil {
			ended <- err
			return
		}
		bound <- endpoint
	}()

	var endpoint ngrok.EndpointListener
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-ended:
			return err
		case endpoint = <-bound:
			r.online(endpoint.URL().String())
			go func() { ended <- r.public.acceptFrom(endpoint) }()
		case event := <-events:
			if err := r.handleEvent(event, endpoint, log.latest()); err != nil {
				return err
			}
		}
	}
}

// handleEvent brings the state up to date with an event of the SDK. endpoint is nil
// until it is first bound. An error means that a new agent is needed.
func (r *ngrokRun) handleEvent(event ngrok.Event, endpoint ngrok.EndpointListener, bind bindResponse) error {
	switch event := event.(type) {
	case *ngrok.EventAgentDisconnected:
		if event.Error == nil { // the SDK has stopped trying
			return net.ErrClosed
		}
		// The SDK would retry a refused request for ever.
		if endpoint == nil || errorCode(event.Error) != "" {
			return event.Error
		}
		r.state.down(r.config.temporaryReason(event.Error))
	case *ngrok.EventAgentConnectSucceeded:
		if endpoint == nil {
			return nil
		}
		// The SDK has bound again by now, but it keeps routing by the first
		// id, and would drop every request that carries another.
		if bind.ID != endpoint.ID() {
			return errNotResumed
		}
		r.online(bind.URL)
	}
	return nil
}

func (r *ngrokRun) online(origin string) {
	r.state.setOrigin(strings.TrimSuffix(origin, "/"))
	if !r.wasOnline {
		r.wasOnline = true
		r.serve(r.public, r.state.origin)
	}
	r.state.online()
}

// newAgent returns an agent that logs to log alone, whatever the Options say.
func (n Ngrok) newAgent(log slog.Handler, handle ngrok.EventHandler) (ngrok.Agent, error) {
	var dialer ngrok.Dialer = &net.Dialer{Timeout: dialTimeout}
	if n.proxy != nil {
		dialer = proxyDialer{proxy: n.proxy, direct: dialer}
	}
	return ngrok.NewAgent(slices.Concat(
		[]ngrok.AgentOption{ngrok.WithDialer(dialer)},
		n.Options,
		[]ngrok.AgentOption{
			ngrok.WithAuthtoken(n.Token),
			ngrok.WithLogger(slog.New(log)),
			ngrok.WithEventHandler(handle),
		},
	)...)
}
