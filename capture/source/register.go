package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/storage"
	"hookloupe/verify"
)

const (
	catchUpInterval = 30 * time.Second
	// urlCheckInterval is how often the listener is asked for its public URL.
	urlCheckInterval = 100 * time.Millisecond
	headStart        = 2 * time.Second
)

// Register returns a source that keeps a webhook of our own at the listener's public
// URL, and fetches the events that did not arrive there. It connects to nothing.
func Register(text string, options Options) (Source, error) {
	a, err := openAddress(text, options)
	if err != nil {
		return nil, err
	}
	if a.query.Has("hook") {
		return nil, errors.New("it makes a webhook of its own, so ?hook has no use; to read an existing one, use --from")
	}
	r := &registration{address: a, pollers: map[string]*poller{}}
	if r.types, err = a.provider.types(a.endpoint.Events); err != nil {
		return nil, err
	}
	a.endpoint.Registered++
	return r, nil
}

type registration struct {
	*address
	types []string
	// current is the webhook that this process made, whose secret it knows.
	current hook
	// pollers has one for each webhook, or only one if the provider has one list of events.
	pollers map[string]*poller
}

// owned is the stored record of the webhooks that this database made. No other is ever changed.
type owned struct {
	IDs []string `json:"ids"`
	// Creating is stored before a webhook is made, since a kill can come before its id is known.
	Creating *creating `json:"creating,omitempty"`
}

type creating struct {
	URL string `json:"url"`
	// Others are the webhooks that existed before.
	Others []string `json:"others"`
}

// Run implements Source.
func (r *registration) Run(ctx context.Context, l Listener) error {
	var due time.Time
	for {
		var caughtUp error
		url := l.PublicURL() + r.path
		moved := url != r.path && url != r.current.url
		// Before registering, so that the missed events come before the new ones.
		if time.Now().After(due) || moved {
			due = time.Now().Add(r.intervalOr(catchUpInterval))
			caughtUp = r.catchUp(ctx, l)
		}
		if moved {
			if err := r.pointAt(ctx, l, url); err != nil {
				return err
			}
			due = time.Time{} // for what was sent to the old URL meanwhile
		}
		if caughtUp != nil {
			return caughtUp
		}
		if r.current.id != "" {
			l.Up()
		}
		if err := sleep(ctx, urlCheckInterval); err != nil {
			return err
		}
	}
}

// Stop implements Source.
func (r *registration) Stop(ctx context.Context, l Listener) error {
	r.current = hook{}
	if err := r.removeOld(ctx, l); err != nil {
		return fmt.Errorf("its webhook was not removed (%w); the next start with --register removes it", err)
	}
	return nil
}

// owned reads the record, and settles a creation that was cut short.
func (r *registration) owned(ctx context.Context, l Listener) (owned, error) {
	record, _, err := load[owned](l, r.bookmarkName("webhooks"))
	if err != nil || record.Creating == nil {
		return record, err
	}
	hooks, err := r.provider.hooks(ctx)
	if err != nil {
		return record, err
	}
	for _, h := range hooks {
		if h.url == record.Creating.URL && !slices.Contains(record.Creating.Others, h.id) {
			record.IDs = append(record.IDs, h.id)
		}
	}
	record.Creating = nil
	return record, r.save(l, record)
}

func (r *registration) save(l Listener, record owned) error {
	return commit(l, r.bookmarkName("webhooks"), record)
}

// catchUp fetches what the webhooks missed, and removes those of earlier runs once they are replaced.
func (r *registration) catchUp(ctx context.Context, l Listener) error {
	record, err := r.owned(ctx, l)
	if err != nil {
		return err
	}
	if r.current.id != "" && len(record.IDs) > 1 {
		if err := r.removeOld(ctx, l); err != nil {
			return err
		}
		record.IDs = []string{r.current.id}
	}
	if !r.perHook {
		return r.poll(ctx, l, "")
	}
	for _, id := range record.IDs {
		if err := r.poll(ctx, l, id); err != nil {
			return err
		}
	}
	return nil
}

func (r *registration) cursorName(hook string) string { return r.bookmarkName("register " + hook) }

func (r *registration) poll(ctx context.Context, l Listener, id string) error {
	if r.pollers[id] == nil {
		r.pollers[id] = &poller{address: r.address, hook: id, bookmark: r.cursorName(id), everything: r.perHook}
	}
	p := r.pollers[id]
	if p.headStart = 0; r.current.id != "" && !r.perHook { // a delivery is listed only after its attempt
		p.headStart = min(headStart, r.intervalOr(headStart))
	}
	err := p.poll(ctx, l)
	if !r.perHook || !errors.Is(err, errNoHook) {
		return err
	}
	if id == r.current.id {
		r.current = hook{} // the user deleted it, so another is made
	}
	return r.forget(ctx, l, id)
}

// pointAt makes our webhook send to url, and creates it if need be.
func (r *registration) pointAt(ctx context.Context, l Listener, url string) error {
	if r.current.id != "" {
		err := r.provider.move(ctx, r.current.id, url)
		if err == nil {
			r.current.url = url
			l.Announce(fmt.Sprintf("the webhook at %s now sends to %s", r.Name(), url))
		}
		if !hasStatus(err, http.StatusNotFound) {
			return err
		}
		r.current = hook{}
	}
	if err := r.create(ctx, l, url); err != nil {
		return fmt.Errorf("cannot register a webhook: %w", err)
	}
	l.Announce(fmt.Sprintf("registered a webhook at %s for %s; it sends to %s, and is removed on exit", r.Name(), describe(r.types), url))
	return nil
}

func describe(types []string) string {
	switch {
	case slices.Contains(types, "*"):
		return "all events"
	case len(types) > 3:
		return fmt.Sprintf("%d types of event", len(types))
	default:
		return strings.Join(types, ", ")
	}
}

func (r *registration) create(ctx context.Context, l Listener, url string) error {
	record, err := r.owned(ctx, l)
	if err != nil {
		return err
	}
	hooks, err := r.provider.hooks(ctx)
	if err != nil {
		return err
	}
	// An old webhook of ours usually stays until the new one exists, so that no event falls
	// between them. But GitHub allows only one for a URL, and Stripe keeps events without any.
	inTheWay := func(h hook) bool { return slices.Contains(record.IDs, h.id) && (h.url == url || !r.perHook) }
	if slices.ContainsFunc(hooks, inTheWay) {
		if err := r.removeOld(ctx, l); err != nil {
			return err
		}
		record.IDs = nil
	}
	record.Creating = &creating{URL: url}
	for _, h := range hooks {
		record.Creating.Others = append(record.Creating.Others, h.id)
	}
	if err := r.save(l, record); err != nil {
		return err
	}
	id, err := r.provider.create(ctx, url, r.types, func(secret string) error {
		return l.AddSecret(r.path, verify.Secret{Source: capture.RegisteredSecret + r.Name(), Value: secret})
	})
	if err != nil {
		return err
	}
	if err := r.save(l, owned{IDs: append(record.IDs, id)}); err != nil {
		return err
	}
	r.current = hook{id: id, url: url}
	return nil
}

// removeOld removes every webhook of ours but the current one, after fetching what it missed.
func (r *registration) removeOld(ctx context.Context, l Listener) error {
	record, err := r.owned(ctx, l)
	if err != nil {
		return err
	}
	for _, id := range record.IDs {
		if id == r.current.id {
			continue
		}
		if r.perHook {
			if err := r.poll(ctx, l, id); err != nil {
				return err
			}
		}
		if err := r.provider.remove(ctx, id); err != nil && !hasStatus(err, http.StatusNotFound) {
			return err
		}
		if err := r.forget(ctx, l, id); err != nil {
			return err
		}
	}
	return nil
}

// forget drops a webhook that is gone from the record, with its cursor.
func (r *registration) forget(ctx context.Context, l Listener, id string) error {
	record, err := r.owned(ctx, l)
	if err != nil {
		return err
	}
	record.IDs = slices.DeleteFunc(record.IDs, func(other string) bool { return other == id })
	delete(r.pollers, id)
	return errors.Join(r.save(l, record), l.Commit(nil, storage.Bookmark{Name: r.cursorName(id)}))
}
