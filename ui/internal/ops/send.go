package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hookloupe/replay"
	"hookloupe/replay/sample"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// SendOptions describes an event to make up.
type SendOptions struct {
	// Type is the event's type. Empty takes the provider's first sample.
	Type string
	// Body replaces the sample's body, unless it is nil.
	Body []byte
	// Warn, if set, is called with each warning about the settings.
	Warn func(warning string)
}

// Sent is an event that was made up, and its delivery.
type Sent struct {
	Event event.Summary
	replay.Result
}

// Send signs a sample event and sends it to the session's first target, under
// the settings of the endpoint for that target's path. Nothing is stored.
func (s *Session) Send(ctx context.Context, options SendOptions) (*Sent, error) {
	routes, err := s.routes(ctx)
	if err != nil {
		return nil, err
	}
	for i := range routes {
		routes[i].Verify.Provider = cmp.Or(routes[i].Verify.Provider, "generic")
	}
	senders, err := replay.NewSenders(routes)
	if err != nil {
		return nil, err
	}
	defer senders.Close()
	sender := senders.For(handlerURL(senders[0].Targets[0]))
	s.warn(replay.Senders{sender}, options.Warn)
	e, err := signedSample(sender, options)
	if err != nil {
		return nil, err
	}
	result := sender.Replay(ctx, sender.Targets[0], replay.Job{Event: e, Signing: replay.Verbatim})
	return &Sent{s.view.summary(e.Summary), s.view.result(e, result)}, nil
}

// handlerURL is the URL that a target's handler sees.
func handlerURL(target *replay.Target) string {
	u := verify.SplitURL(target.Name)
	if u.Scheme() != "http" && u.Scheme() != "https" {
		return "http://localhost/"
	}
	return u.Scheme() + "://" + u.Host() + cmp.Or(u.Path, "/") + u.Query
}

func signedSample(sender *replay.Sender, options SendOptions) (*event.Event, error) {
	verifier, target := sender.Verifier(), sender.Targets[0]
	scheme := verifier.Scheme(sender.Route.Verify.Provider)
	if !scheme.CanSign() {
		return nil, fmt.Errorf("%s signs with a private key that only it has; replay one of its real events instead", scheme.Name)
	}
	if !verifier.HasSecret() {
		return nil, errors.New("send signs what it sends; give the handler's secret with --secret")
	}
	now := time.Now()
	request, err := sample.New(scheme.Name, options.Type, handlerURL(target), options.Body, now)
	if err != nil {
		return nil, err
	}
	for _, h := range sender.Route.HeadersFor(target.Name) { // some of them may be signed
		request.Headers.Set(h.Name, h.Value)
	}
	if host := request.Headers.Get("Host"); host != "" {
		u := verify.SplitURL(request.URL)
		request.URL = u.Scheme() + "://" + host + u.Path + u.Query
	}
	if request, err = verifier.Sign(request, now); err != nil {
		return nil, err
	}
	e := &event.Event{Summary: event.Summary{Provider: scheme.Name, Type: scheme.Identify(&request).Type, Verdict: verify.Valid}}
	e.SetRequest(request)
	return e, nil
}
