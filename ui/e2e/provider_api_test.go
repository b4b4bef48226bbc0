package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// providerAPI is what the stand-ins for Stripe's and GitHub's APIs share. Their handlers run one
// at a time, with mu held.
type providerAPI struct {
	*httptest.Server
	t *testing.T

	mu    sync.Mutex
	calls []string
	// trap may respond in the API's place, and then returns true. It runs without mu.
	trap  func(http.ResponseWriter, *http.Request) bool
	hooks []*providerHook
	// routes maps the host of a public URL to the loopback address that it leads to.
	routes map[string]string
	// made counts the events, and clock is the time of the next.
	made  int
	clock time.Time
}

// providerHook is a webhook at a provider.
type providerHook struct {
	id, url, secret string
	types           []string
}

func (a *providerAPI) start(t *testing.T, key string, api http.Handler) {
	a.t, a.routes, a.clock = t, map[string]string{}, time.Now().Truncate(time.Second)
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		a.calls = append(a.calls, r.Method+" "+r.URL.Path)
		trap := a.trap
		a.mu.Unlock()
		if trap != nil && trap(w, r) {
			return
		}
		if got := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); got != key {
			http.Error(w, fmt.Sprintf(`{"message":"Bad credentials: %s"}`, got), http.StatusUnauthorized)
			return
		}
		a.locked(func() { api.ServeHTTP(w, r) })
	}))
	t.Cleanup(a.Close)
}

func (a *providerAPI) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *providerAPI) setTrap(trap func(http.ResponseWriter, *http.Request) bool) {
	a.locked(func() { a.trap = trap })
}

// parameters returns the query of an address that reaches this API.
func (a *providerAPI) parameters() string { return "?interval=20ms&endpoint=" + a.URL }

// called counts the calls whose method and path start so.
func (a *providerAPI) called(prefix string) (n int) {
	a.locked(func() {
		for _, call := range a.calls {
			if strings.HasPrefix(call, prefix) {
				n++
			}
		}
	})
	return n
}

// awaitPolls waits until a listener has polled twice more, so that one whole poll has passed.
func (a *providerAPI) awaitPolls(prefix string) {
	a.t.Helper()
	want := a.called(prefix) + 3
	require.Eventually(a.t, func() bool { return a.called(prefix) >= want }, waitTimeout, pollInterval)
}

func (a *providerAPI) webhooks() (hooks []providerHook) {
	a.locked(func() {
		for _, h := range a.hooks {
			hooks = append(hooks, *h)
		}
	})
	return hooks
}

// awaitWebhooks waits until the webhooks have exactly these URLs.
func (a *providerAPI) awaitWebhooks(urls ...string) []providerHook {
	a.t.Helper()
	var hooks []providerHook
	require.Eventually(a.t, func() bool {
		hooks = a.webhooks()
		return slices.EqualFunc(hooks, urls, func(h providerHook, url string) bool { return h.url == url })
	}, waitTimeout, pollInterval, "webhooks at %v", urls)
	return hooks
}

// hook returns the webhook that a call names, or responds 404.
func (a *providerAPI) hook(w http.ResponseWriter, r *http.Request) *providerHook {
	i := slices.IndexFunc(a.hooks, func(h *providerHook) bool { return h.id == r.PathValue("hook") })
	if i < 0 {
		http.Error(w, `{"message":"Not Found"}`, http.StatusNotFound)
		return nil
	}
	return a.hooks[i]
}

func (a *providerAPI) deleteHook(w http.ResponseWriter, r *http.Request) {
	gone := a.hook(w, r)
	a.hooks = slices.DeleteFunc(a.hooks, func(h *providerHook) bool { return h == gone })
}

// route makes the host of a public URL lead to a listener.
func (a *providerAPI) route(publicURL, address string) {
	a.locked(func() { a.routes[strings.TrimPrefix(publicURL, "https://")] = address })
}

// push sends a request to a webhook. The status is 0 if its URL leads nowhere.
func (a *providerAPI) push(h providerHook, r request) (status int) {
	u, err := url.Parse(h.url)
	require.NoError(a.t, err)
	var address string
	a.locked(func() { address = a.routes[u.Host] })
	if r.URL = u.RequestURI(); address != "" {
		status, _ = trySend(address, r) // a provider only notes that a delivery failed
	}
	return status
}

// next numbers a new event. Seventy share each second, so that ties straddle the pages.
func (a *providerAPI) next() (n int, at time.Time) {
	if a.made++; a.made%70 == 0 {
		a.clock = a.clock.Add(time.Second)
	}
	return a.made, a.clock
}

func respondJSON[T any](w http.ResponseWriter, value T) {
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // the caller may have been killed
}

// numbers returns the field "n" of each body.
func numbers(t *testing.T, requests []request) []int {
	found := make([]int, len(requests))
	for i, r := range requests {
		var body struct{ N int }
		require.NoError(t, json.Unmarshal([]byte(r.Body), &body))
		found[i] = body.N
	}
	return found
}

func numbersFrom(first, count int) []int {
	want := make([]int, count)
	for i := range want {
		want[i] = first + i
	}
	return want
}
