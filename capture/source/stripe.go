package source

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

type stripe struct{ api *api }

func (a *address) live() bool {
	live, _ := strconv.ParseBool(a.query.Get("live")) // anything else is not a yes
	return live
}

func openStripe(a *address, api *api) (provider, error) {
	switch key := api.key; {
	case a.resource != "":
		return nil, errors.New("the key chooses the account, so write just stripe://, or stripe://?path=/PATH")
	case strings.HasPrefix(key.Value, "pk_"), strings.HasPrefix(key.Value, "whsec_"):
		return nil, fmt.Errorf("%s holds a publishable key or a signing secret; it needs an API key, sk_test_… or rk_test_…", key.Source)
	case strings.Contains(key.Value, "_live_") && !a.live():
		return nil, fmt.Errorf("%s holds a live key, so real customers' events would reach your handler; "+
			"use a test key, or write stripe://?live=1", key.Source)
	}
	return stripe{api}, nil
}

// stripePage is a page of a list. Its items are newest first, whichever way the list is read.
type stripePage[T any] struct {
	Data    []T  `json:"data"`
	HasMore bool `json:"has_more"`
}

// stripeEvent keeps the bytes of an event.
type stripeEvent struct {
	item
	body []byte
}

func (e *stripeEvent) UnmarshalJSON(text []byte) error {
	var head struct {
		ID      string
		Created int64
	}
	err := json.Unmarshal(text, &head)
	*e = stripeEvent{item{head.ID, time.Unix(head.Created, 0)}, slices.Clone(text)}
	return err
}

// events lists those from the floor on. side is "starting_after" for the page that is older
// than the event id, or "ending_before" for the one that is newer.
func (s stripe) events(ctx context.Context, floor int64, side, id string) (stripePage[stripeEvent], error) {
	query := url.Values{"limit": {"100"}}
	if floor > 0 {
		query.Set("created[gte]", strconv.FormatInt(floor, 10))
	}
	if id != "" {
		query.Set(side, id)
	}
	page, _, err := read[stripePage[stripeEvent]](ctx, s.api, get("/v1/events", query))
	page.HasMore = page.HasMore && len(page.Data) > 0
	return page, err
}

func (s stripe) newest(ctx context.Context, _ string) (items []item, _ error) {
	for floor, after := int64(0), ""; ; {
		page, err := s.events(ctx, floor, "starting_after", after)
		for _, e := range page.Data {
			items = append(items, e.item)
		}
		if err != nil || !page.HasMore {
			return items, err
		}
		floor, after = items[0].at.Add(-overlap).Unix(), items[len(items)-1].id
	}
}

// fetch walks back to the oldest page, and then forward, so that it holds one page at a time.
func (s stripe) fetch(ctx context.Context, _ string, at cursor, take func([]fetchedItem) error) error {
	page, err := s.events(ctx, at.Floor, "", "")
	newer := page.HasMore
	for err == nil && page.HasMore {
		last := page.Data
		if page, err = s.events(ctx, at.Floor, "starting_after", last[len(last)-1].id); len(page.Data) == 0 {
			page.Data = last
		}
	}
	for err == nil && len(page.Data) > 0 {
		var batch []fetchedItem
		for _, e := range slices.Backward(page.Data) {
			if !at.covers(e.item) {
				batch = append(batch, e.fetched())
			}
		}
		if err := take(batch); err != nil || !newer {
			return err
		}
		page, err = s.events(ctx, at.Floor, "ending_before", page.Data[0].id)
		newer = page.HasMore
	}
	return err
}

func (e *stripeEvent) fetched() fetchedItem {
	fetched := fetchedItem{item: e.item}
	fetched.Event = &event.Event{}
	fetched.Event.SetRequest(verify.Request{Method: http.MethodPost, Body: e.body, Headers: verify.Headers{
		{Name: "Content-Type", Value: "application/json; charset=utf-8"},
		// Stripe's own begins the same way, which is how the provider is detected without a signature.
		{Name: "User-Agent", Value: "Stripe/1.0 (fetched by hookloupe)"},
	}})
	return fetched
}

const stripeHooks = "/v1/webhook_endpoints"

type stripeHook struct{ ID, URL, Status, Secret string }

func (s stripe) hooks(ctx context.Context) (hooks []hook, _ error) {
	query := url.Values{"limit": {"100"}}
	for {
		page, _, err := read[stripePage[stripeHook]](ctx, s.api, get(stripeHooks, query))
		for _, h := range page.Data {
			hooks = append(hooks, hook{h.ID, h.URL, h.Status == "enabled"})
			query.Set("starting_after", h.ID)
		}
		if err != nil || !page.HasMore || len(page.Data) == 0 {
			return hooks, err
		}
	}
}

// stripeTypes lists the types that a webhook can enable, since Stripe takes no pattern but "*".
//
//go:embed stripe_types.txt
var stripeTypes string

func (stripe) types(globs []string) ([]string, error) {
	return coveringTypes(globs, func(glob string) []string {
		types := slices.DeleteFunc(strings.Fields(stripeTypes), func(t string) bool { return !(&event.Summary{Type: t}).HasType(glob) })
		if len(types) == 0 && strings.Contains(glob, ".") && !strings.Contains(glob, "*") {
			return []string{glob} // it may be newer than the list
		}
		return types
	})
}

func postForm(path string, form url.Values) call {
	return call{method: http.MethodPost, path: path, contentType: "application/x-www-form-urlencoded", body: []byte(form.Encode())}
}

func (s stripe) create(ctx context.Context, address string, types []string, useSecret func(string) error) (string, error) {
	created, _, err := read[stripeHook](ctx, s.api, postForm(stripeHooks, url.Values{
		"url": {address}, "enabled_events[]": types,
		"description": {"Made by hookloupe --register, and removed when it stops"}, "metadata[hookloupe]": {"register"},
	}))
	if err != nil {
		return "", err
	}
	return created.ID, useSecret(created.Secret)
}

func (s stripe) move(ctx context.Context, id, address string) error {
	_, _, err := s.api.do(ctx, postForm(stripeHooks+"/"+url.PathEscape(id), url.Values{"url": {address}}))
	return err
}

func (s stripe) remove(ctx context.Context, id string) error {
	_, _, err := s.api.do(ctx, call{method: http.MethodDelete, path: stripeHooks + "/" + url.PathEscape(id)})
	return err
}
