package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
)

const (
	fetchInterval = 3 * time.Second
	// liveInterval is slower, since Stripe rations the reads of a live account.
	liveInterval = 5 * time.Minute
)

// Fetch returns the source for an address such as stripe:// or github://OWNER/REPO.
// It connects to nothing.
func Fetch(text string, options Options) (Source, error) {
	a, err := openAddress(text, options)
	if err != nil {
		return nil, err
	}
	if !a.query.Has("path") {
		a.endpoint.Fetches = append(a.endpoint.Fetches, a.scheme)
	}
	return &fetchSource{address: a}, nil
}

type fetchSource struct{ *address }

// Run implements Source.
func (s *fetchSource) Run(ctx context.Context, l Listener) error {
	hook, err := s.chooseHook(ctx)
	if err != nil {
		return err
	}
	p := &poller{address: s.address, hook: hook, bookmark: s.bookmarkName("from " + hook)}
	for {
		if err := p.poll(ctx, l); err != nil {
			return err
		}
		l.Up()
		if err := sleep(ctx, s.intervalOr(fetchInterval)); err != nil {
			return err
		}
	}
}

// Stop implements Source.
func (*fetchSource) Stop(context.Context, Listener) error { return nil }

func (a *address) intervalOr(usual time.Duration) time.Duration {
	if a.live() {
		usual = liveInterval
	}
	return cmp.Or(a.interval, usual)
}

// chooseHook returns the webhook whose deliveries to fetch, if the provider keeps them that way.
func (s *fetchSource) chooseHook(ctx context.Context) (string, error) {
	if !s.perHook || s.query.Has("hook") {
		return s.query.Get("hook"), nil
	}
	hooks, err := s.provider.hooks(ctx)
	hooks = slices.DeleteFunc(hooks, func(h hook) bool { return !h.active })
	switch {
	case err != nil:
		return "", err
	case len(hooks) == 0:
		return "", errors.New("it has no active webhook, and events are kept only for one; add a webhook with any URL, or use --register")
	case len(hooks) == 1:
		return hooks[0].id, nil
	}
	var choices []string
	for _, h := range hooks {
		if u, err := url.Parse(h.url); err == nil { // the rest of the URL may be a credential
			choices = append(choices, fmt.Sprintf("?hook=%s (%s)", h.id, u.Host))
		}
	}
	return "", fmt.Errorf("it has several webhooks; choose one with %s", strings.Join(choices, " or "))
}

// poller fetches one list of events, from its stored cursor.
type poller struct {
	*address
	hook, bookmark string
	// everything starts with the oldest event, not after the newest.
	everything bool
	// headStart is how long new events wait before they are stored, so that their pushed
	// twins, which have a signature, arrive first.
	headStart time.Duration
	// lastNews is when the last new event came, or else the first poll.
	lastNews time.Time
}

func (p *poller) poll(ctx context.Context, l Listener) error {
	at, found, err := load[cursor](l, p.bookmark)
	if err == nil && !found {
		if at, err = p.start(ctx); err == nil {
			err = commit(l, p.bookmark, at)
		}
	}
	if err != nil {
		return err
	}
	if p.lastNews.IsZero() {
		p.lastNews = time.Now()
		if p.since > at.Since && !p.everything {
			l.Announce(p.Name() + " continues where it stopped, so ?since has no effect; to fetch earlier events, use a new --db")
		}
	}
	wait := p.headStart
	err = p.provider.fetch(ctx, p.hook, at, func(batch []fetchedItem) error {
		if len(batch) == 0 {
			return nil
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
		wait, p.lastNews = 0, time.Now()
		items, events := make([]item, len(batch)), make([]capture.Fetched, len(batch))
		for i, fetched := range batch {
			items[i], events[i] = fetched.item, fetched.Fetched
			events[i].Trusted, events[i].UnlessKnown = true, true
			e := events[i].Event
			e.Provider, e.URL, e.Remote = p.scheme, l.LocalURL()+p.path, p.Name()
		}
		at = at.with(items...)
		return commit(l, p.bookmark, at, events...)
	})
	// Once no late event can follow, stop reading the same ones at every poll.
	if narrowed := at.narrowed(0); err == nil && time.Since(p.lastNews) > overlap && len(narrowed.Seen) < len(at.Seen) {
		return commit(l, p.bookmark, narrowed)
	}
	return err
}

// start returns the first cursor: ?since before now, or else after what exists now.
func (p *poller) start(ctx context.Context) (cursor, error) {
	if p.everything {
		return cursor{}, nil
	}
	if p.since > 0 {
		return cursor{Floor: time.Now().Add(-p.since).Unix(), Since: p.since}, nil
	}
	items, err := p.provider.newest(ctx, p.hook)
	return cursor{}.with(items...), err
}
