package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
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
	// requestLimit gives up on a connection that went silent, and still leaves
	// room for a server that holds its answer back on purpose.
	requestLimit = 2 * time.Minute
)

// errHopeless marks a failure that asking again cannot mend.
var errHopeless = errors.New("cannot go on")

// client fetches the status, and remembers where it lives and its ETag.
type client struct {
	// home is the user's URL. Only its origin gets user and headers.
	home, current *url.URL
	user          *url.Userinfo
	headers       verify.Headers
	// abroad does without the TLS name that a Host header gives to atHome.
	atHome, abroad *http.Transport
	// cached is the last answer, if it had an ETag.
	cached reply
}

// reply is what one poll brought.
type reply struct {
	url          *url.URL
	status, size int
	truncated    bool
	header       http.Header
	// answer is, for a 304, the one that it repeats.
	answer  *event.Delivery
	follows *url.URL
}

func newClient(address string, o replay.Options) (c *client, err error) {
	c = &client{headers: o.Headers}
	if c.home, err = ParseURL(address); err != nil {
		return nil, err
	}
	c.user, c.home.User, c.current = c.home.User, nil, c.home
	if c.atHome, err = replay.NewWire(o); err != nil {
		return nil, err
	}
	o.Headers = nil
	c.abroad, err = replay.NewWire(o)
	return c, err
}

// ParseURL reads a status URL. Without a scheme it is http on this machine and
// https elsewhere. No error quotes it, since it may hold a credential.
func ParseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	scheme, _, found := strings.Cut(text, "://")
	bare := !found || strings.ContainsAny(scheme, "/?")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || !web(u) {
		return nil, errors.New("that is not an http or https URL; write it as https://api.example.com/jobs/1")
	}
	if host := u.Hostname(); bare && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		u.Scheme = "http"
	}
	u.Fragment, u.RawQuery = "", strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

func web(u *url.URL) bool { return u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https") }

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func (c *client) close() {
	c.atHome.CloseIdleConnections()
	c.abroad.CloseIdleConnections()
}

// get makes one poll. A redirect holds for this poll, a 202's Location for all
// that follow.
func (c *client) get(ctx context.Context) (r reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	to, size := c.current, 0
	for range maxRedirects + 1 {
		r, err = c.fetch(ctx, to)
		size += r.size
		r.size = size
		if err != nil || r.header.Get("Location") == "" || !redirects(r.status) && r.status != http.StatusAccepted {
			return r, err
		}
		if to, err = to.Parse(r.header.Get("Location")); err != nil || !web(to) {
			return r, fmt.Errorf("%w: the answer's Location is not an http or https URL", errHopeless)
		}
		to.User, to.Fragment, to.RawQuery = nil, "", strings.ReplaceAll(to.RawQuery, " ", "%20")
		if r.status == http.StatusAccepted {
			if to.String() != c.current.String() {
				c.current, r.follows = to, to
			}
			return r, nil
		}
	}
	return r, fmt.Errorf("%w: more than %d redirects in a row; check the URL", errHopeless, maxRedirects)
}

func redirects(status int) bool {
	return 301 <= status && status <= 303 || status == 307 || status == 308
}

func (c *client) fetch(ctx context.Context, to *url.URL) (reply, error) {
	req := &http.Request{Method: "GET", URL: to, Header: http.Header{"User-Agent": {"hookloupe"}, "Accept": {"application/json, */*;q=0.8"}}}
	wire := c.abroad
	if sameOrigin(to, c.home) {
		if wire = c.atHome; c.user != nil {
			password, _ := c.user.Password()
			req.SetBasicAuth(c.user.Username(), password)
		}
		replay.SetHeaders(req, c.headers)
	}
	conditional := c.cached.url != nil && c.cached.url.String() == to.String()
	if conditional {
		req.Header.Set("If-None-Match", c.cached.header.Get("ETag"))
	}
	r := reply{url: to}
	resp, err := wire.RoundTrip(req.WithContext(ctx))
	if err != nil {
		return r, err
	}
	defer resp.Body.Close()
	var body []byte
	if resp.StatusCode != http.StatusSwitchingProtocols { // whose body no context ends
		body, err = io.ReadAll(io.LimitReader(resp.Body, MaxAnswer+1))
	}
	r.header, r.size, r.truncated = resp.Header, min(len(body), MaxAnswer), len(body) > MaxAnswer
	if err != nil && resp.StatusCode < 300 { // any other status speaks for itself
		return r, err
	}
	r.status = resp.StatusCode
	r.answer = &event.Delivery{Status: r.status, Headers: verify.HeadersOf(r.header), Body: body[:r.size], Truncated: r.truncated}
	switch {
	case r.status == http.StatusNotModified && conditional:
		r.answer = c.repeated(r.header)
	case r.status < 300 && r.header.Get("ETag") != "":
		c.cached = r
	case conditional && !transient(r.status):
		c.cached = reply{}
	}
	return r, nil
}

// repeated is the cached answer, under the fresh headers of a 304.
func (c *client) repeated(fresh http.Header) *event.Delivery {
	header := c.cached.header.Clone()
	maps.Copy(header, fresh)
	for _, name := range []string{"Content-Length", "Content-Type", "Content-Encoding"} {
		header[name] = c.cached.header[name]
	}
	answer := *c.cached.answer
	answer.Headers = verify.HeadersOf(header)
	return &answer
}
