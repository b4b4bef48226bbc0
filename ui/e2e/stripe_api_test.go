package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	stripeKey  = "sk_test_standin"
	stripePoll = "GET /v1/events"
)

// stripeAPI stands in for Stripe's API for events and webhook endpoints.
type stripeAPI struct {
	providerAPI
	events       []stripeListed // oldest first
	hooksCreated int
}

type stripeListed struct {
	id, kind string
	n        int
	created  int64
}

// body differs between a pushed and a listed event, as Stripe's does.
func (e stripeListed) body(pending int) string {
	return fmt.Sprintf(`{"id":%q,"object":"event","type":%q,"created":%d,"pending_webhooks":%d,"n":%d,"data":{"object":{"id":"in_%d"}}}`,
		e.id, e.kind, e.created, pending, e.n, e.n)
}

type stripeList[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

type stripeEndpoint struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	Status string `json:"status"`
	Secret string `json:"secret,omitempty"`
}

func newStripeAPI(u *user) *stripeAPI {
	s := &stripeAPI{}
	api := http.NewServeMux()
	api.HandleFunc("GET /v1/events", s.listEvents)
	api.HandleFunc("GET /v1/webhook_endpoints", s.listHooks)
	api.HandleFunc("POST /v1/webhook_endpoints", s.createHook)
	api.HandleFunc("POST /v1/webhook_endpoints/{hook}", func(w http.ResponseWriter, r *http.Request) {
		if h := s.hook(w, r); h != nil {
			h.url = r.FormValue("url")
		}
	})
	api.HandleFunc("DELETE /v1/webhook_endpoints/{hook}", s.deleteHook)
	s.start(u.t, stripeKey, api)
	u.env = append(u.env, "STRIPE_API_KEY="+stripeKey)
	return s
}

func (s *stripeAPI) address() string { return "stripe://" + s.parameters() }

func (s *stripeAPI) listEvents(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	floor, _ := strconv.ParseInt(query.Get("created[gte]"), 10, 64)
	limit, _ := strconv.Atoi(cmp.Or(query.Get("limit"), "10"))
	events, cursor := slices.Clone(s.events), query.Get("starting_after")+query.Get("ending_before")
	at := slices.IndexFunc(events, func(e stripeListed) bool { return e.id == cursor })
	switch {
	case limit > 100 || cursor != "" && at < 0:
		http.Error(w, `{"error":{"type":"invalid_request_error","message":"bad limit or cursor"}}`, http.StatusBadRequest)
		return
	case query.Has("starting_after"):
		events = events[:at]
	case query.Has("ending_before"):
		events = events[at+1:]
	}
	events = slices.DeleteFunc(events, func(e stripeListed) bool { return e.created < floor })
	page := stripeList[json.RawMessage]{Data: []json.RawMessage{}, HasMore: len(events) > limit}
	if query.Has("ending_before") {
		events = events[:min(limit, len(events))]
	}
	for _, e := range slices.Backward(events[max(0, len(events)-limit):]) {
		page.Data = append(page.Data, json.RawMessage(e.body(0)))
	}
	respondJSON(w, page)
}

func (s *stripeAPI) listHooks(w http.ResponseWriter, _ *http.Request) {
	page := stripeList[stripeEndpoint]{Data: []stripeEndpoint{}}
	for _, h := range s.hooks {
		page.Data = append(page.Data, stripeEndpoint{ID: h.id, URL: h.url, Status: "enabled"})
	}
	respondJSON(w, page)
}

func (s *stripeAPI) createHook(w http.ResponseWriter, r *http.Request) {
	s.hooksCreated++
	h := &providerHook{id: fmt.Sprint("we_", s.hooksCreated), url: r.FormValue("url"), secret: fmt.Sprint("whsec_madebystripe", s.hooksCreated)}
	h.types = r.Form["enabled_events[]"]
	s.hooks = append(s.hooks, h)
	respondJSON(w, stripeEndpoint{h.id, h.url, "enabled", h.secret})
}

// list adds an event to the list, so long before the newest. Its id has no order.
func (s *stripeAPI) list(before time.Duration) (e stripeListed) {
	s.locked(func() {
		n, at := s.next()
		e = stripeListed{fmt.Sprintf("evt_%08x", crc32.ChecksumIEEE(fmt.Append(nil, n))), "invoice.paid", n, at.Add(-before).Unix()}
		s.events = append(s.events, e)
		slices.SortStableFunc(s.events, func(a, b stripeListed) int { return cmp.Compare(a.created, b.created) })
	})
	return e
}

// happen makes events, and pushes them to every webhook.
func (s *stripeAPI) happen(count int) {
	for range count {
		e := s.list(0)
		for _, h := range s.webhooks() {
			s.push(h, stripeEvent(h.secret, e.body(1), time.Now()))
		}
	}
}
