package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Options is what a source needs besides its address.
type Options struct {
	// Endpoints are the listener's. Opening a source marks the one that it feeds.
	Endpoints []capture.Endpoint
	// Key returns the first of the variables that is set.
	Key func(variables ...string) (verify.Secret, error)
	// FromFoundConfig is set if the address is from a config file that the user did not name.
	FromFoundConfig bool
}

// IsProvider reports whether an address names a provider's API.
func IsProvider(text string) bool {
	scheme, _, _ := strings.Cut(text, ":")
	_, known := kinds[strings.ToLower(scheme)]
	return known
}

// address is a provider's address, such as stripe://?since=2h, with its API ready to call.
type address struct {
	kind
	provider provider
	scheme   string
	// resource is what follows the scheme, such as OWNER/REPO.
	resource string
	query    url.Values
	server   *url.URL
	// path is where the events arrive, and endpoint the one that takes that path.
	path            string
	endpoint        *capture.Endpoint
	since, interval time.Duration
}

// Name implements Source.
func (a *address) Name() string { return a.scheme + "://" + a.resource }

// bookmarkName names one of the source's bookmarks.
func (a *address) bookmarkName(role string) string {
	return role + " " + strings.ToLower(a.Name()) + " " + a.server.Hostname()
}

// minInterval keeps a typo from using up a rate limit.
const minInterval = 10 * time.Millisecond

func openAddress(text string, options Options) (*address, error) {
	u, err := url.Parse(text)
	if err != nil || !IsProvider(text) || u.Opaque != "" {
		return nil, errors.New("write it as stripe:// or github://OWNER/REPO")
	}
	a := &address{kind: kinds[u.Scheme], scheme: u.Scheme, resource: strings.Trim(u.Host+u.Path, "/")}
	if u.User != nil {
		return nil, fmt.Errorf("a key does not belong in the address; set %s", a.variables[0])
	}
	if a.query, err = url.ParseQuery(u.RawQuery); err != nil {
		return nil, fmt.Errorf("its query cannot be read: %w", err)
	}
	known := append([]string{"since", "path", "interval", "endpoint"}, a.parameters...)
	for _, name := range slices.Sorted(maps.Keys(a.query)) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s takes no ?%s; it takes %s", a.usage, name, strings.Join(known, ", "))
		}
	}
	if a.since, err = a.duration("since", time.Second); err != nil {
		return nil, err
	}
	if a.interval, err = a.duration("interval", minInterval); err != nil {
		return nil, err
	}
	if err := cmp.Or(a.chooseServer(options.FromFoundConfig), a.chooseEndpoint(options.Endpoints)); err != nil {
		return nil, err
	}
	key, err := options.Key(a.variables...)
	if err != nil {
		return nil, err
	}
	a.provider, err = a.open(a, newAPI(a.server, key))
	return a, err
}

func (a *address) duration(name string, least time.Duration) (time.Duration, error) {
	if !a.query.Has(name) {
		return 0, nil
	}
	d, err := event.ParseSpan(a.query.Get(name))
	if err != nil || d < least {
		return 0, fmt.Errorf("?%s must be a duration of at least %s, such as 30s, 2h or 3d", name, least)
	}
	return d, nil
}

func (a *address) chooseServer(fromFoundConfig bool) (err error) {
	a.server, err = url.Parse(strings.TrimSuffix(cmp.Or(a.query.Get("endpoint"), a.kind.server), "/"))
	switch {
	case err != nil || a.server.Host == "" || a.server.User != nil || a.server.Scheme != "https" && a.server.Scheme != "http":
		return fmt.Errorf("?endpoint must be the URL of an API, such as %s", a.kind.server)
	case a.server.String() == a.kind.server || a.server.Hostname() == "localhost" || net.ParseIP(a.server.Hostname()).IsLoopback():
		return nil
	case a.server.Scheme != "https":
		return fmt.Errorf("?endpoint would send your key to %s in the clear; use https://", a.server.Host)
	case fromFoundConfig:
		return fmt.Errorf("?endpoint would send your key to %s, and is from a config file that was only found; "+
			"if you trust that server, name the file with --config", a.server.Host)
	}
	return nil
}

// chooseEndpoint picks the endpoint that the events arrive at: the one for ?path, or else the
// only one that names the provider, or else the only one that names none.
func (a *address) chooseEndpoint(endpoints []capture.Endpoint) error {
	var paths []string
	byProvider := map[string][]int{}
	for i, e := range endpoints {
		paths = append(paths, e.Path)
		provider := strings.ToLower(e.Verify.Provider)
		byProvider[provider] = append(byProvider[provider], i)
	}
	candidates := byProvider[a.scheme]
	if len(candidates) == 0 {
		candidates = byProvider[""]
	}
	if a.query.Has("path") {
		a.path = "/" + strings.TrimPrefix(a.query.Get("path"), "/")
		if _, err := url.ParseRequestURI(a.path); err != nil || strings.ContainsAny(a.path, " #") || replay.Climbs(a.path) {
			return errors.New("?path must be the path of a URL, such as /webhooks")
		}
		i := replay.Match(paths, a.path)
		if !slices.Contains(byProvider[a.scheme], i) && !slices.Contains(byProvider[""], i) {
			return fmt.Errorf("no endpoint takes the events of %s at %s; change ?path, or add an [[endpoint]]", a.scheme, a.path)
		}
		a.endpoint = &endpoints[i]
		return nil
	}
	switch len(candidates) {
	case 0:
		return fmt.Errorf("every endpoint is for another provider; add an [[endpoint]] for %s", a.scheme)
	case 1:
		a.endpoint = &endpoints[candidates[0]]
		a.path = "/" + strings.TrimPrefix(a.endpoint.Path, "/")
		return nil
	default:
		return fmt.Errorf("several endpoints could take its events; choose one, as in %s?path=%s", a.Name(), paths[candidates[0]])
	}
}
