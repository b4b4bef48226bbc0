package ops

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/replay/sample"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// placeholderSecret fills the signature header for a listener that has no secret, and
// that recognises the provider only by that header. Every scheme accepts its form.
const placeholderSecret = "00000000000000000000000000000000"

// ListenerOptions says how to send to the listener. The zero value uses the
// endpoint that suits the provider, and that endpoint's secret.
type ListenerOptions struct {
	// Path is the path to send to.
	Path string
	// OwnSecret and OwnHeaders use the session's secrets and headers. Set them only
	// for what the user gave for this run: configured headers belong to the handlers.
	OwnSecret, OwnHeaders bool
}

// SendSample sends the running listener one sample that suits its settings. If it has
// no secret the sample goes unsigned, and the caller should say so: see Sent.Signed.
// The error wraps inspector.ErrNotListening if the project has no listener.
func (s *Session) SendSample(ctx context.Context) (sent *Sent, err error) {
	err = s.SendToListener(ctx, SendOptions{Sent: func(result *Sent) { sent = result }}, ListenerOptions{})
	return sent, err
}

// SendToListener sends sample events to the project's listener as their provider
// would, and reports each as it was stored. The error wraps
// inspector.ErrNotListening if the project has no listener.
func (s *Session) SendToListener(ctx context.Context, options SendOptions, how ListenerOptions) error {
	route, listener, err := s.routeToListener(ctx, options, how)
	if err != nil {
		return err
	}
	signed := len(route.Verify.Secrets) > 0 || route.Verify.SignSecret.Value != ""
	if !signed {
		route.Verify.Secrets = []verify.Secret{{Value: placeholderSecret}}
	}
	sender, err := replay.NewSender(route)
	if err != nil {
		return err
	}
	defer sender.Close()
	events, err := sampleEvents(sender, options, func(r *verify.Request) bool {
		provider := route.Verify.Provider
		return !signed && (provider == "generic" || strings.EqualFold(listener.Detect(r).Name, provider))
	})
	if err != nil {
		return err
	}
	if !signed && options.Warn != nil {
		options.Warn("the listener has no secret, so this goes unsigned; if your handler verifies signatures, pass its --secret")
	}
	newest, err := s.service.Page(ctx, storage.Query{Backward: true, Limit: 1})
	if err != nil {
		return err
	}
	var after event.ID
	if len(newest.Events) > 0 {
		after = newest.Events[0].ID
	}
	return s.sendSamples(ctx, sender, events, options, func(e *event.Event, sent *Sent) error {
		sent.Signed = signed
		// A reply comes only after the commit, and carries no id.
		for stored, err := range inspector.Events(ctx, s.service, storage.Query{From: after + 1, Whole: true}) {
			if err != nil {
				return err
			}
			if bytes.Equal(stored.Body, e.Body) {
				sent.Event, after = s.view.summary(stored.Summary), stored.ID
				break
			}
		}
		return nil
	})
}

// routeToListener returns a route whose one target is an endpoint of the listener,
// and a verifier like that endpoint's.
func (s *Session) routeToListener(
	ctx context.Context, options SendOptions, how ListenerOptions,
) (route replay.Route, listener *verify.Verifier, err error) {
	const otherwise = "start one with 'hookloupe', or name your handler, as in 'hookloupe send localhost:3000/webhooks --secret S'"
	status, err := s.service.Status(ctx)
	if err != nil {
		return route, nil, err
	}
	running, err := s.service.Endpoints(ctx)
	if err != nil {
		return route, nil, err
	}
	if !status.Listening || len(running) == 0 {
		return route, nil, fmt.Errorf("%w; %s", inspector.ErrNotListening, otherwise)
	}
	if s.ownsListener != nil && !s.ownsListener(status.Project) {
		return route, nil, fmt.Errorf("%w for this project: the listener at %s is another project's; %s",
			inspector.ErrNotListening, status.LocalURL, otherwise)
	}
	endpoint, err := chooseEndpoint(capture.Routes(running), options, how.Path)
	if err != nil {
		return route, nil, err
	}
	path := cmp.Or(how.Path, "/"+strings.TrimPrefix(endpoint.Path, "/"))
	route = replay.Route{Verify: endpoint.Verify, Targets: []string{status.LocalURL + path}}

	own, err := s.routes(ctx)
	if err != nil {
		return route, nil, err
	}
	if settings := routeFor(own, path); settings != nil {
		route.Options.Timeout = settings.Options.Timeout
		route.Verify.SignURL = cmp.Or(settings.Verify.SignURL, route.Verify.SignURL)
		route.Verify.SignSecret = cmp.Or(settings.Verify.SignSecret, route.Verify.SignSecret)
		if how.OwnSecret {
			route.Verify.Secrets = settings.Verify.Secrets
		}
		if how.OwnHeaders {
			route.Options.Headers = settings.HeadersFor(route.Targets[0])
		}
	}
	// A listener with a secret verifies under it, and then signs for the handler itself.
	// One without a secret passes the signature on, so the handler's own is the one to use.
	if len(route.Verify.Secrets) > 0 {
		route.Verify.SignSecret = verify.Secret{}
	}
	if status.Tunnel.Phase == tunnel.Off { // behind the user's own proxy, local requests count as sent to its URL
		route.Verify.SignURL = cmp.Or(route.Verify.SignURL, status.Tunnel.URL)
	}
	route.Verify.Provider = cmp.Or(options.Provider, route.Verify.Provider, guessProvider(&route.Verify, options.Type))
	listener, err = verify.New(endpoint.Verify)
	return route, listener, err
}

// routeFor returns the route that takes a path, or nil.
func routeFor(routes []replay.Route, path string) *replay.Route {
	if i := replay.Match(pathsOf(routes), path); i >= 0 {
		return &routes[i]
	}
	return nil
}

func pathsOf(routes []replay.Route) (paths []string) {
	for _, route := range routes {
		paths = append(paths, cmp.Or(route.Path, "/"))
	}
	return paths
}

// chooseEndpoint returns the endpoint for a path or, without one, the endpoint that suits the events best.
func chooseEndpoint(endpoints []replay.Route, options SendOptions, path string) (*replay.Route, error) {
	paths := strings.Join(pathsOf(endpoints), ", ")
	if path != "" {
		if endpoint := routeFor(endpoints, path); endpoint != nil {
			return endpoint, nil
		}
		return nil, fmt.Errorf("the listener has no endpoint for %s; it has %s", path, paths)
	}
	wanted := providersOfType(options.Type)
	if options.Provider != "" {
		wanted = []string{options.Provider}
	}
	isFor := func(e replay.Route) bool {
		return slices.ContainsFunc(wanted, func(name string) bool { return strings.EqualFold(e.Verify.Provider, name) })
	}
	isNamedAfter := func(e replay.Route) bool {
		return e.Verify.Provider == "" &&
			slices.ContainsFunc(wanted, func(name string) bool { return strings.Contains(strings.ToLower(e.Path), name) })
	}
	hasSamples := func(e replay.Route) bool {
		return len(wanted) == 0 && len(sample.Types(strings.ToLower(e.Verify.Provider))) > 0
	}
	takesAny := func(e replay.Route) bool { return e.Verify.Provider == "" }
	isLeft := func(replay.Route) bool { return options.Provider == "" }
	for _, suits := range []func(replay.Route) bool{isFor, isNamedAfter, hasSamples, takesAny, isLeft} {
		if i := slices.IndexFunc(endpoints, suits); i >= 0 {
			return &endpoints[i], nil
		}
	}
	return nil, fmt.Errorf("the listener's endpoints (%s) are for other providers than %s; add an [[endpoint]] for it, or name a target",
		paths, options.Provider)
}

// guessProvider chooses a provider for an endpoint that names none.
func guessProvider(config *verify.Config, kind string) string {
	owners := providersOfType(kind)
	secret := config.SignSecret
	if len(config.Secrets) > 0 {
		secret = config.Secrets[0]
	}
	looksLikeStripe := strings.HasPrefix(secret.Value, "whsec_")
	switch {
	case looksLikeStripe && (len(owners) == 0 || slices.Contains(owners, "stripe")):
		return "stripe"
	case slices.Contains(owners, "github"): // before the providers that imitate it
		return "github"
	case len(owners) > 0:
		return owners[0]
	}
	return "generic"
}
