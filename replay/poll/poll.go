// Package poll asks a status URL again and again, as a well-behaved client
// does. It reports both sides of each change, and leaves the diff to the caller.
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
	URL      string
	Interval time.Duration
	// Backoff doubles the interval after each request.
	Backoff bool
	// Timeout is the deadline of the whole run; zero is none.
	Timeout time.Duration
	// Until and Fail are filters on an answer. An empty one never matches.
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

// Decided reports whether an answer met one of the conditions.
func (o Outcome) Decided() bool { return o == Done || o == Failed }

// Tally is the cost of a run so far.
type Tally struct {
	// Wasted is every poll but the one that decided the run.
	Polls, Wasted, NotModified int
	// Bytes counts the answers' bodies.
	Bytes int64
}

// Step is one poll: a request, with any redirects that it met.
type Step struct {
	Tally
	At   time.Time
	Took time.Duration
	// URL is the address that answered, without user and password.
	URL string
	// Status is 0 without an answer, and Error then says why.
	Status    int
	Error     string
	Size      int
	Truncated bool
	// Trouble marks a poll that is ridden out, and says nothing of the job.
	Trouble bool
	// After is set where the answer is new, and Before to the one it replaces,
	// if any. They hold only the headers whose changes count.
	Before, After *event.Delivery
	// Follows is the address that a 202 named, which the next request goes to.
	Follows string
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
	// last is the latest answer that was no trouble.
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
	if p.client, err = newClient(o.URL, o.Wire); err != nil {
		return nil, err
	}
	return p, nil
}

// URL is the address as given, without user and password.
func (p *Poller) URL() string { return p.client.home.String() }

var errDeadline = errors.New("cut off by the deadline")

// Run polls until a condition holds, the deadline passes or ctx ends, and calls
// report after each request. Each wait starts when an answer is in.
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
		step, s.Outcome, s.Err = p.step(ctx)
		s.Tally, s.Ended = step.Tally, step.At.Add(step.Took)
		if report(step); s.Outcome != "" {
			return s
		}
		select {
		case <-time.After(time.Until(s.Ended.Add(step.Wait))):
		case <-ctx.Done():
		}
	}
	if s.Outcome, s.Ended = Stopped, time.Now(); errors.Is(context.Cause(ctx), errDeadline) {
		s.Outcome = TimedOut
	}
	return s
}

func (p *Poller) step(ctx context.Context) (step Step, outcome Outcome, err error) {
	step.At = time.Now()
	r, err := p.client.get(ctx)
	step.Took, step.URL = time.Since(step.At), r.url.String()
	step.Status, step.Size, step.Truncated = r.status, r.size, r.truncated
	switch {
	case errors.Is(err, errHopeless):
		step.Error, outcome = err.Error(), Errored
	case err != nil:
		step.Error, step.Trouble, err = describe(ctx, err), true, nil
	default:
		outcome, err = p.take(r, &step)
	}
	p.tally.Polls++
	p.tally.Bytes += int64(r.size)
	if !outcome.Decided() {
		p.tally.Wasted++
	}
	if step.Status == http.StatusNotModified {
		p.tally.NotModified++
	}
	if step.Tally = p.tally; outcome == "" && ctx.Err() == nil {
		step.Wait, step.Why = p.options.wait(p.tally.Polls, r.header)
	}
	return step, outcome, err
}

// take judges an answer, and notes in step what is new about it.
func (p *Poller) take(r reply, step *Step) (outcome Outcome, err error) {
	if r.follows != nil {
		step.Follows = r.follows.String()
	}
	outcome = p.conditions.judge(r.answer, r.follows != nil)
	if outcome == "" && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden) {
		outcome, err = Errored, p.refusal(r)
	}
	if step.Trouble = outcome == "" && transient(r.status); step.Trouble {
		return "", nil
	}
	if answer := p.conditions.essence(r.answer); p.last == nil || !same(p.last, answer) {
		step.Before, step.After, p.last = p.last, answer, answer
	}
	return outcome, err
}

func (p *Poller) refusal(r reply) error {
	advice := "check the credentials, which go in -H 'Authorization: …' or in the URL"
	if !sameOrigin(r.url, p.client.home) {
		advice = "credentials are not taken to another origin; poll that address itself"
	}
	return fmt.Errorf("%s answered %d %s; %s", r.url.Host, r.status, http.StatusText(r.status), advice)
}

func transient(status int) bool {
	return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

func describe(ctx context.Context, err error) string {
	switch {
	case errors.Is(context.Cause(ctx), errDeadline):
		return errDeadline.Error()
	case ctx.Err() != nil:
		return "stopped before the answer"
	}
	text, _ := replay.Describe(err)
	return text
}
