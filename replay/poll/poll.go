// Package poll requests a status URL repeatedly, and honours Retry-After and ETags.
// It reports the response before and after each change, and leaves the diff to the caller.
package poll

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/event"
)

// DefaultInterval is the wait between requests where none is given.
const DefaultInterval = 2 * time.Second

// Options describe one run.
type Options struct {
	// URL is the status URL. With Start, it may name fields of the response to the
	// POST, as in /jobs/{body.id} or {body.url}, and is the Location if it is empty.
	URL string
	// Start, if set, is the URL to which Data is posted to start the job.
	Start    string
	Data     []byte
	Interval time.Duration
	// Backoff doubles the interval after each request.
	Backoff bool
	// Timeout is the deadline of the whole run; zero is none.
	Timeout time.Duration
	// Until and Fail are filters on a response. An empty one never matches.
	Until, Fail string
	// Wire gives the headers and the TLS settings; the rest of it is not read.
	Wire replay.Options
}

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Done     Outcome = "done"
	Failed   Outcome = "failed"
	TimedOut Outcome = "timeout"
	Errored  Outcome = "error"
	Stopped  Outcome = "stopped"
)

// Decided reports whether a response met one of the conditions.
func (o Outcome) Decided() bool { return o == Done || o == Failed }

// Tally is the cost of a run so far.
type Tally struct {
	// Wasted is every poll but the one that decided the run.
	Polls, Wasted, NotModified int
	// Bytes counts the responses' bodies.
	Bytes int64
}

// Redirect is a redirect that a request followed.
type Redirect struct {
	Status int
	To     string
	// Withheld is set if the user's credentials were not sent there.
	Withheld bool
}

// Step is one request, with any redirects that it met.
type Step struct {
	Tally
	// Start marks the POST that starts the job. It does not count as a poll.
	Start bool
	At    time.Time
	Took  time.Duration
	// URL is the address that responded, without user and password.
	URL string
	// Status is 0 without a response, and Error then says why.
	Status    int
	Error     string
	Size      int
	Truncated bool
	// Trouble marks a temporary failure. It says nothing about the job, and polling continues.
	Trouble bool
	// RateLimited marks a response that says that there were too many requests.
	RateLimited bool
	// Redirects is nil if there were none. It is a pointer so that steps stay comparable.
	Redirects *[]Redirect
	// After is set where the response is new, and Before to the one it replaces,
	// if any. They hold only the headers whose changes count.
	Before, After *event.Delivery
	// Follows is the address that a 202 or the POST's response named, which the next request goes to.
	Follows string
	// Withheld is set if the user's credentials will not be sent to Follows.
	Withheld bool
	// Wait is the time to the next request, and Why its reason. The last step
	// of a run may have neither.
	Wait time.Duration
	Why  Reason
}

// Summary is a finished run.
type Summary struct {
	Tally
	Outcome      Outcome
	Began, Ended time.Time
	// Err is set for Errored.
	Err error
}

// Poller makes one run.
type Poller struct {
	options    Options
	client     *client
	conditions conditions
	tally      Tally
	// status gives the URL to poll, once the job has started.
	status  template
	started bool
	// last is the latest response that was not a temporary failure.
	last *event.Delivery
}

// New checks the options. It sends nothing.
func New(o Options) (p *Poller, err error) {
	if o.Interval < 0 || o.Timeout < 0 {
		return nil, errors.New("the interval and the timeout cannot be negative")
	}
	o.Interval = cmp.Or(o.Interval, DefaultInterval)
	p = &Poller{options: o}
	if p.conditions, err = newConditions(o.Until, o.Fail); err != nil {
		return nil, err
	}
	if o.Start == "" {
		if name := placeholder.FindString(o.URL); loneField.MatchString(name) {
			return nil, fmt.Errorf("%s is a field of the response to --start; give --start URL too", name)
		}
		p.started = true
		if p.client, err = newClient(o.URL, o.Wire); err != nil {
			return nil, err
		}
		return p, nil
	}
	if p.client, err = newClient(o.Start, o.Wire); err != nil {
		return nil, err
	}
	if p.status, err = parseTemplate(o.URL, p.client.initial); err != nil {
		return nil, err
	}
	if p.status.origin != nil {
		p.client.named = append(p.client.named, p.status.origin)
	}
	return p, nil
}

// URL is the address of the first request, without user and password.
func (p *Poller) URL() string { return p.client.initial.String() }

var errDeadline = errors.New("cut off by the deadline")

// Run polls until a condition holds, the deadline passes or ctx ends, and calls
// report after each request. Each wait starts when a response has arrived.
func (p *Poller) Run(ctx context.Context, report func(Step)) Summary {
	defer p.client.close()
	s := Summary{Began: time.Now()}
	if p.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.options.Timeout, errDeadline)
		defer cancel()
	}
	for ctx.Err() == nil {
		var step Step
		if p.started {
			step, s.Outcome, s.Err = p.step(ctx)
		} else {
			step, s.Outcome, s.Err = p.start(ctx)
		}
		s.Tally = step.Tally
		s.Ended = step.At.Add(step.Took)
		report(step)
		if s.Outcome != "" {
			return s
		}
		select {
		case <-time.After(time.Until(s.Ended.Add(step.Wait))):
		case <-ctx.Done():
		}
	}
	s.Outcome = Stopped
	s.Ended = time.Now()
	if errors.Is(context.Cause(ctx), errDeadline) {
		s.Outcome = TimedOut
	}
	return s
}

func (p *Poller) step(ctx context.Context) (step Step, outcome Outcome, err error) {
	at := time.Now()
	r, err := p.client.get(ctx)
	step = r.step(at)
	switch {
	case errors.Is(err, errPermanent):
		step.Error = err.Error()
		outcome = Errored
	case err != nil:
		step.Error = describe(ctx, err)
		step.Trouble = true
		err = nil
	default:
		outcome, err = p.handleResponse(r, &step)
	}
	p.tally.Polls++
	p.tally.Bytes += int64(r.size)
	if !outcome.Decided() {
		p.tally.Wasted++
	}
	if step.Status == http.StatusNotModified {
		p.tally.NotModified++
	}
	step.Tally = p.tally
	if outcome == "" && ctx.Err() == nil {
		step.Wait, step.Why = p.options.wait(p.tally.Polls, r.header)
	}
	return step, outcome, err
}

// handleResponse evaluates a response, and records in step whether it changed.
func (p *Poller) handleResponse(r pollResult, step *Step) (outcome Outcome, err error) {
	if r.location != nil {
		step.Follows = r.location.String()
		step.Withheld = p.client.withholds(r.location)
	}
	outcome = p.conditions.evaluate(r)
	if outcome == "" && isTransient(r.status, r.header) {
		step.Trouble = true
		return "", nil
	}
	if outcome == "" && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden) {
		outcome, err = Errored, p.authError(r)
	}
	if response := p.conditions.withWatchedHeaders(r.response); p.last == nil || !sameResponse(p.last, response) {
		step.Before, step.After = p.last, response
		p.last = response
	}
	return outcome, err
}

func (p *Poller) authError(r pollResult) error {
	advice := "check the credentials, which go in -H 'Authorization: …' or in the URL"
	if !p.client.isNamed(r.url) {
		advice = "credentials go only to a server that you name, so give that address as the URL to poll"
	}
	return fmt.Errorf("%s; %s", r.describe(), advice)
}

func isTransient(status int, header http.Header) bool {
	return status >= 500 || status == http.StatusRequestTimeout || isRateLimit(status, header)
}

// isRateLimit includes the 403 with which some APIs, such as GitHub's, report one.
func isRateLimit(status int, header http.Header) bool {
	return status == http.StatusTooManyRequests ||
		status == http.StatusForbidden && (header.Get("Retry-After") != "" || header.Get("X-RateLimit-Remaining") == "0")
}

func describe(ctx context.Context, err error) string {
	switch {
	case errors.Is(context.Cause(ctx), errDeadline):
		return errDeadline.Error()
	case ctx.Err() != nil:
		return "stopped before the response arrived"
	}
	text, _ := replay.Describe(err)
	return text
}
