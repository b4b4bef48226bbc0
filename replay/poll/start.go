package poll

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/verify"
)

// start posts the job, and points the client at its status URL. The response is
// not matched against the conditions, since it is not the job's status. The POST
// is repeated only after a rate limit: any other failure may have started a job.
func (p *Poller) start(ctx context.Context) (step Step, outcome Outcome, err error) {
	at := time.Now()
	r, err := p.client.post(ctx, p.options.Data)
	step = r.step(at)
	step.Start = true
	switch {
	case err != nil:
		step.Error = describe(ctx, err)
		if ctx.Err() != nil {
			return step, "", nil
		}
		return step, Errored, startError(err, step.Error)
	case isRateLimit(r.status, r.header):
		step.Trouble = true
	default:
		step.After = p.conditions.withWatchedHeaders(r.response)
		next, err := p.statusURL(r)
		if err != nil {
			return step, Errored, err
		}
		p.client.current = next
		p.started = true
		step.Follows = next.String()
		step.Withheld = p.client.withholds(next)
	}
	step.Wait, step.Why = p.options.wait(1, r.header)
	return step, "", nil
}

// statusURL reads the response to the POST.
func (p *Poller) statusURL(r pollResult) (*url.URL, error) {
	switch {
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		return nil, p.authError(r)
	case r.status >= 500:
		return nil, fmt.Errorf("%s; the job may have started, so check before you try again", r.describe())
	case r.status >= 400:
		return nil, fmt.Errorf("%s, so no job started; check --start and --data", r.describe())
	case r.status >= 300 && !pointsToJob(r):
		return nil, fmt.Errorf("%s, so no job started; if its Location is right, give that to --start", r.describe())
	}
	next, err := p.status.resolve(r)
	if err != nil {
		return nil, fmt.Errorf("the POST was accepted, but %w", err)
	}
	return next, nil
}

// pointsToJob tells a redirect to the new job from one that says that the start
// URL has moved, as to https or to a trailing slash. Polling that would list old jobs.
func pointsToJob(r pollResult) bool {
	to, err := resolve(r.url, r.header.Get("Location"))
	if err != nil {
		return false
	}
	moved := strings.TrimSuffix(to.Path, "/") == strings.TrimSuffix(r.url.Path, "/") && to.RawQuery == r.url.RawQuery
	return r.status == http.StatusSeeOther || r.status == http.StatusFound && !moved
}

// post sends the job. It follows a 307 or 308 only to a server that the user
// named, because the body may hold a credential too.
func (c *client) post(ctx context.Context, data []byte) (r pollResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var trail []Redirect
	for to := c.initial; len(trail) <= maxRedirects; {
		req := newRequest(http.MethodPost, to)
		c.setBody(req, data)
		r, err = c.fetch(ctx, req)
		r.redirects = trail
		if err != nil || r.status != http.StatusTemporaryRedirect && r.status != http.StatusPermanentRedirect {
			return r, err
		}
		if to, err = resolve(to, r.header.Get("Location")); err != nil || !c.isNamed(to) {
			return r, nil // statusURL reports it
		}
		trail = append(trail, Redirect{Status: r.status, To: to.String()})
	}
	return r, errRedirectLoop
}

var formField = regexp.MustCompile(`^[\w.%\[\]-]+=`)

// typed returns data with its media type. JSON and forms lose what an editor
// adds to a file, and a server would not accept.
func typed(data []byte) (body []byte, mediaType string) {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	switch {
	case verify.LooksLikeJSON(text):
		return text, "application/json"
	case formField.Match(text):
		return bytes.TrimRight(text, "\r\n"), "application/x-www-form-urlencoded"
	default:
		return data, http.DetectContentType(data)
	}
}

// setBody sends data unchanged if the user gave a Content-Type.
func (c *client) setBody(req *http.Request, data []byte) {
	if len(data) == 0 {
		return
	}
	mediaType := c.headers.Get("Content-Type")
	if mediaType == "" {
		data, mediaType = typed(data)
	}
	req.Header.Set("Content-Type", mediaType)
	req.Body = io.NopCloser(bytes.NewReader(data))
	req.ContentLength = int64(len(data))
}

func startError(err error, text string) error {
	if _, unreachable := replay.Describe(err); unreachable {
		return fmt.Errorf("cannot reach the --start URL: %s", text)
	}
	return fmt.Errorf("the POST failed: %s; the job may have started, so check before you try again", text)
}
