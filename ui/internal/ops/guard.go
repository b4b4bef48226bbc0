package ops

import (
	"context"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// Guard makes sessions for a caller that the user does not trust with credentials, such as
// a model that reads strangers' text. Whatever the view and the options, such a session
//   - masks the configured secrets and an event's own credentials wherever they occur,
//   - matches filters against the masked event, and compares masked events,
//   - never signs an event that does not verify, and edits only bodies,
//   - and sends only to the configured targets and to the project's listener.
type Guard struct {
	base    *Session
	secrets *secretSet
}

// NewGuard returns a Guard for a session that has a database.
func NewGuard(base *Session) *Guard { return &Guard{base: base, secrets: new(secretSet)} }

// Session returns a session for one piece of work. It fails if a secret cannot be read,
// since that could then not be masked.
func (g *Guard) Session(ctx context.Context) (*Session, error) {
	routes, err := g.base.routes(ctx)
	if err != nil {
		return nil, err
	}
	g.secrets.learn(routes)
	session := g.base.As(View{secrets: g.secrets})
	session.setService(g.base.direct)
	service := guardedService{Service: session.service, view: session.view}
	session.service, session.causes = service, new(causeCache)
	return session, service.learnListenersSecrets(ctx)
}

// Text masks a message, with the secrets that are known so far.
func (g *Guard) Text(text string) string { return View{secrets: g.secrets}.Text(text) }

// guardedService returns stored events, but chooses them by their masked form. It matches
// in this process, so it depends on no listener's version.
type guardedService struct {
	inspector.Service
	view View
}

func (s guardedService) learnListenersSecrets(ctx context.Context) error {
	running, err := s.Endpoints(ctx)
	s.view.secrets.learn(capture.Routes(running))
	return err
}

// Status implements inspector.Service. A wait calls it before each read, and so learns
// the secrets of a listener that has started since.
func (s guardedService) Status(ctx context.Context) (inspector.Status, error) {
	status, err := s.Service.Status(ctx)
	if err == nil && status.Listening {
		err = s.learnListenersSecrets(ctx)
	}
	return status, err
}

// Page implements inspector.Service.
func (s guardedService) Page(ctx context.Context, q storage.Query) (storage.Page, error) {
	if q.Now.IsZero() {
		q.Now = time.Now()
	}
	f, err := filter.Parse(q.Filter, q.Now)
	if err != nil {
		return storage.Page{}, err
	}
	wider := q
	var complete bool
	if wider.Filter, complete = unmaskedTerms(f); complete {
		return s.Service.Page(ctx, q)
	}
	wider.Whole, wider.Limit = true, 0
	page, err := s.Service.Page(ctx, wider)
	page.Events = slices.DeleteFunc(page.Events, func(e event.Event) bool {
		e.Deliveries, e.Reply = nil, nil // no filter reads them
		if err != nil {
			return true
		}
		var matches bool
		matches, err = f.MatchContext(ctx, s.view.event(&e))
		return !matches
	})
	if q.Limit > 0 && len(page.Events) >= q.Limit {
		return storage.Page{Events: page.Events[:q.Limit], Damaged: page.Damaged}, err
	}
	page.Rest.Filter, page.Rest.Whole, page.Rest.Limit = q.Filter, q.Whole, max(q.Limit-len(page.Events), 0)
	return page, err
}

// unmaskedKeys are the keys of a filter whose values masking never changes.
var unmaskedKeys = []string{"provider", "method", "type", "state", "verdict", "status", "id", "size", "since", "until"}

// unmaskedTerms returns a filter of those terms of f that may be matched against a stored
// event. It matches all that f does. complete is set if no term was left out.
func unmaskedTerms(f *filter.Filter) (text string, complete bool) {
	var sides []string
	complete = true
	for _, side := range f.Alternatives() {
		terms := slices.DeleteFunc(side.Terms(), func(term string) bool {
			key, _, _ := strings.Cut(strings.TrimPrefix(term, "-"), ":")
			alone, err := filter.Parse(term, time.Time{})
			return err != nil || alone.NeedsRequest() || !slices.Contains(unmaskedKeys, strings.ToLower(key))
		})
		complete = complete && len(terms) == len(side.Terms())
		sides = append(sides, strings.Join(terms, " "))
	}
	if slices.Contains(sides, "") {
		return "", complete
	}
	return strings.Join(sides, " OR "), complete
}

// searchTime bounds one call of Newest.
const searchTime = 10 * time.Second

// Newest returns the summaries of up to limit events that match a filter and have ids below
// before, newest first. A before of 0 is no bound. next continues the list as before, and is
// 0 at its end. A long search stops early, so a short list can have a next too.
func (s *Session) Newest(ctx context.Context, filterText string, before event.ID, limit int) (rows []event.Summary, next event.ID, err error) {
	if _, err := CheckFilter(filterText); err != nil || before == 1 {
		return nil, 0, err
	}
	// Only the whole event says which of a summary's texts are credentials.
	q := storage.Query{Filter: filterText, To: max(before, 1) - 1, Backward: true, Whole: true, Limit: limit + 1}
	for deadline := time.Now().Add(searchTime); ctx.Err() == nil; {
		page, err := s.service.Page(ctx, q)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range page.Events {
			if len(rows) == limit {
				return rows, e.ID + 1, nil
			}
			e.Deliveries, e.Reply = nil, nil
			if e.FindCredentials(s.schemes); len(e.Credentials) == 0 {
				e.Body = nil
			}
			rows = append(rows, s.view.event(&e).Summary)
		}
		if q = page.Rest; !page.More {
			return rows, 0, nil
		}
		if time.Now().After(deadline) {
			return rows, q.To + 1, nil
		}
	}
	return nil, 0, ctx.Err()
}
