package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const (
	// MaxAnswer is how much of a body is read.
	MaxAnswer    = 1 << 20
	maxRedirects = 10
	// requestTimeout ends a request on a dead connection. It is long enough for a
	// server that delays its response on purpose (long polling).
	requestTimeout = 2 * time.Minute
)

// errPermanent marks a failure that another request cannot fix.
var errPermanent = errors.New("cannot continue")

var errRedirectLoop = fmt.Errorf("%w: more than %d redirects in a row; check the URL", errPermanent, maxRedirects)

// client fetches the status, and remembers its current URL and its ETag.
type client struct {
	// initial is the URL of the first request. Neither it nor current has a user.
	initial, current *url.URL
	// named are the URLs that the user gave. Only their origins get headers, and
	// each one's user goes to its own origin.
	named   []*url.URL
	headers verify.Headers
	// originTransport is for the named origins, and takes its TLS server name
	// from a Host header. otherTransport is for every other origin.
	originTransport, otherTransport *http.Transport
	// cached is the last response, if it had an ETag.
	cached pollResult
}

// pollResult is the result of one poll.
type pollResult struct {
	url          *url.URL
	status, size int
	truncated    bool
	header       http.Header
	// response is the cached response if the status is 304.
	response *event.Delivery
	// location is the new URL that a 202 named, if any.
	location  *url.URL
	redirects []Redirect
}

// step describes the result of a request that was sent at the given time.
func (r pollResult) step(at time.Time) Step {
	step := Step{At: at, Took: time.Since(at), URL: r.url.String(), Status: r.status, Size: r.size, Truncated: r.truncated}
	step.RateLimited = isRateLimit(r.status, r.header)
	if len(r.redirects) > 0 {
		step.Redirects = &r.redirects
	}
	return step
}

func (r pollResult) describe() string {
	return strings.TrimSpace(fmt.Sprintf("%s responded with %d %s", r.url.Host, r.status, http.StatusText(r.status)))
}

func newClient(address string, o replay.Options) (c *client, err error) {
	c = &client{headers: o.Headers}
	if c.initial, err = ParseURL(address); err != nil {
		return nil, err
	}
	c.named = []*url.URL{new(*c.initial)}
	c.initial.User = nil
	c.current = c.initial
	if c.originTransport, err = replay.NewWire(o); err != nil {
		return nil, err
	}
	o.Headers = nil
	c.otherTransport, err = replay.NewWire(o)
	return c, err
}

// headerFlag finds a header that was quoted together with the URL.
var headerFlag = regexp.MustCompile(`\s(-H|--header)`)

// ParseURL reads a status URL. Without a scheme it is http on this machine and
// https elsewhere. No error quotes it, since it may hold a credential.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if headerFlag.MatchString(text) {
		return nil, errors.New("the URL contains -H; give the header as an argument of its own, outside the URL's quotes")
	}
	scheme, _, found := strings.Cut(text, "://")
	bare := !found || strings.ContainsAny(scheme, "/?")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || !isHTTP(u) {
		return nil, errors.New("that is not an http or https URL; write it as https://api.example.com/jobs/1")
	}
	host := u.Hostname()
	if bare && replay.IsLoopback(host) {
		u.Scheme = "http"
	}
	normalize(u)
	return u, nil
}

// normalize drops the fragment, and escapes the spaces that url.Parse leaves in a query.
func normalize(u *url.URL) {
	u.Fragment = ""
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
}

func isHTTP(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func (c *client) isNamed(to *url.URL) bool {
	return slices.ContainsFunc(c.named, func(u *url.URL) bool { return sameOrigin(u, to) })
}

// withholds reports whether the user gave headers or a password that a request to this URL goes without.
func (c *client) withholds(to *url.URL) bool {
	return !c.isNamed(to) && (len(c.headers) > 0 || slices.ContainsFunc(c.named, func(u *url.URL) bool { return u.User != nil }))
}

// resolve reads a URL that a response named, and drops any user and password in it.
func resolve(base *url.URL, reference string) (*url.URL, error) {
	to, err := base.Parse(reference)
	if reference == "" || err != nil || !isHTTP(to) {
		return nil, fmt.Errorf("%w: the response's Location is not an http or https URL", errPermanent)
	}
	to.User = nil
	normalize(to)
	return to, nil
}

func (c *client) close() {
	c.originTransport.CloseIdleConnections()
	c.otherTransport.CloseIdleConnections()
}

// get makes one poll. A redirect applies only to this poll, and a 202's Location
// applies to all later ones.
func (c *client) get(ctx context.Context) (r pollResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	to := c.current
	size := 0
	var trail []Redirect
	for range maxRedirects + 1 {
		r, err = c.fetch(ctx, newRequest(http.MethodGet, to))
		r.redirects = trail
		size += r.size
		r.size = size
		if err != nil || r.header.Get("Location") == "" || !isRedirect(r.status) && r.status != http.StatusAccepted {
			return r, err
		}
		if to, err = resolve(to, r.header.Get("Location")); err != nil {
			return r, err
		}
		if r.status == http.StatusAccepted {
			if to.String() != c.current.String() {
				c.current = to
				r.location = to
			}
			return r, nil
		}
		trail = append(trail, Redirect{Status: r.status, To: to.String(), Withheld: c.withholds(to)})
	}
	return r, errRedirectLoop
}

func isRedirect(status int) bool {
	return 301 <= status && status <= 303 || status == 307 || status == 308
}

func newRequest(method string, to *url.URL) *http.Request {
	header := http.Header{"User-Agent": {"hookloupe"}, "Accept": {"application/json, */*;q=0.8"}}
	return &http.Request{Method: method, URL: to, Header: header}
}

// fetch sends one request. It is the only place that adds credentials.
func (c *client) fetch(ctx context.Context, req *http.Request) (pollResult, error) {
	to := req.URL
	transport := c.otherTransport
	for _, named := range c.named {
		if named.User != nil && sameOrigin(to, named) {
			password, _ := named.User.Password()
			req.SetBasicAuth(named.User.Username(), password)
		}
	}
	if c.isNamed(to) {
		transport = c.originTransport
		replay.SetHeaders(req, c.headers)
	}
	conditional := c.cached.url != nil && c.cached.url.String() == to.String()
	if conditional {
		req.Header.Set("If-None-Match", c.cached.header.Get("ETag"))
	}
	r := pollResult{url: to}
	resp, err := transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return r, err
	}
	defer resp.Body.Close()
	var body []byte
	if resp.StatusCode != http.StatusSwitchingProtocols { // reading a 101's body ignores the context
		body, err = io.ReadAll(io.LimitReader(resp.Body, MaxAnswer+1))
	}
	r.header = resp.Header
	r.size = min(len(body), MaxAnswer)
	r.truncated = len(body) > MaxAnswer
	if err != nil && resp.StatusCode < 300 { // other statuses are usable without their body
		return r, err
	}
	r.status = resp.StatusCode
	r.response = &event.Delivery{Status: r.status, Headers: verify.HeadersOf(r.header), Body: body[:r.size], Truncated: r.truncated}
	switch {
	case r.status == http.StatusNotModified && conditional:
		r.response = c.cachedResponse(r.header)
	case r.status < 300 && req.Method == http.MethodGet && r.header.Get("ETag") != "":
		c.cached = r
	case conditional && !isTransient(r.status, r.header):
		c.cached = pollResult{}
	}
	return r, nil
}

// cachedResponse returns the cached response, updated with the headers of a 304.
func (c *client) cachedResponse(fresh http.Header) *event.Delivery {
	header := c.cached.header.Clone()
	maps.Copy(header, fresh)
	for _, name := range []string{"Content-Length", "Content-Type", "Content-Encoding"} {
		header[name] = c.cached.header[name]
	}
	response := *c.cached.response
	response.Headers = verify.HeadersOf(header)
	return &response
}
