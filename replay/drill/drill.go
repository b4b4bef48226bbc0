// Package drill tests a user's handler with captured events. It sends them twice,
// concurrently, out of order and with bad signatures, as a provider or an attacker would.
package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
)

// Outcome is how a drill ended.
type Outcome string

// The outcomes.
const (
	Pass         Outcome = "pass"
	Fail         Outcome = "fail"
	Undetermined Outcome = "undetermined" // the evidence that a pass needs is missing
	Skipped      Outcome = "skipped"      // it does not apply to these events
)

// Result is the result of one drill.
type Result struct {
	Drill   string
	Outcome Outcome
	Detail  string
	// Fix is set for a failure.
	Fix string
	// Cause and Summary say why the handler did not accept an event, if that decided the outcome.
	Cause   diagnose.Cause
	Summary string
	// Want and Got are the expected and the actual value of a failure, if it has
	// them. Each is a response, or holds the handler's state as its Body.
	Want, Got *event.Delivery
	Took      time.Duration
}

// Config is what to test, and with what.
type Config struct {
	Events  []*event.Event
	Senders replay.Senders
	Signing replay.Signing
	// State is a shell command that prints the handler's state, and Reset one
	// that clears it. Either may be empty.
	State, Reset string
	// Only names the drills to run; none means all.
	Only []string
	Seed uint64
	// SameBody reports whether a response's body matches the recorded one.
	SameBody func(recorded, got *event.Delivery) bool
	// Diagnose reads the cause from a response. The default is diagnose.Delivery.
	Diagnose func(*event.Event, *event.Delivery) diagnose.Finding
}

// The limits on a selection, which is held in memory and sent about twenty times.
const (
	maxEvents = 1000
	maxBytes  = 256 << 20
)

// Add adds an event to the selection. It returns an error if the selection is then too large.
func (c *Config) Add(e *event.Event) error {
	c.Events = append(c.Events, e)
	size := 0
	for _, e := range c.Events {
		size += len(e.Body)
	}
	if len(c.Events) > maxEvents || size > maxBytes {
		return fmt.Errorf("the drills take at most %d events and %d MiB; choose fewer, by id or with --filter", maxEvents, maxBytes>>20)
	}
	return nil
}

// Suits reports whether e belongs in a selection that does not name it by id. A
// duplicate would make the reference run send an event twice, and a handler never
// receives a handshake.
func Suits(e *event.Summary) bool { return e.State != event.Duplicate && e.State != event.Handshake }

type drill struct {
	name string
	run  func(*session, context.Context) (Result, error)
}

// drills run in this order; slow is last, since it times the others.
var drills = []drill{
	{"baseline", (*session).baseline},
	{"duplicate", (*session).duplicate},
	{"concurrent", (*session).concurrent},
	{"order", (*session).order},
	{"forged", (*session).forged},
	{"unsigned", (*session).unsigned},
	{"stale", (*session).stale},
	{"raw-body", (*session).rawBody},
	{"slow", (*session).slow},
}

// Names lists the drills.
func Names() []string {
	names := make([]string, len(drills))
	for i, d := range drills {
		names[i] = d.name
	}
	return names
}

// Check reports what would keep the drills from running. It sends nothing.
func (c *Config) Check() error {
	for _, name := range c.Only {
		if !slices.Contains(Names(), name) {
			return fmt.Errorf("%q is not a drill; choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	if len(c.Events) == 0 {
		return errors.New("the selection holds no event to test with")
	}
	for _, e := range c.Events {
		if sender := c.Senders.For(e.URL); sender == nil || len(sender.TargetsFor(e)) != 1 {
			return errors.New("the drills need exactly one target; name it with -f, such as -f localhost:3000/webhooks")
		}
	}
	return nil
}

// Run runs the drills, and reports each as it ends. An error means that they
// could not continue: the handler is unreachable, or a command failed.
func Run(ctx context.Context, config Config, report func(Result)) error {
	if err := config.Check(); err != nil {
		return err
	}
	s := &session{Config: config}
	if s.Diagnose == nil {
		s.Diagnose = diagnose.Delivery
	}
	for _, d := range drills {
		if len(config.Only) > 0 && !slices.Contains(config.Only, d.name) {
			continue
		}
		began := time.Now()
		result, err := d.run(s, ctx)
		switch {
		case errors.Is(err, errUnstableState):
			result = undetermined("%v", err)
		case errors.Is(err, errNoneAccepted):
			result = s.noneAccepted()
		case err != nil:
			return fmt.Errorf("%s: %w", d.name, err)
		}
		s.failed = s.failed || result.Outcome == Fail
		result.Drill = d.name
		result.Took = time.Since(began)
		report(result)
	}
	return nil
}

func outcome(o Outcome, format string, args []any) Result {
	return Result{Outcome: o, Detail: fmt.Sprintf(format, args...)}
}

func pass(format string, args ...any) Result         { return outcome(Pass, format, args) }
func skipped(format string, args ...any) Result      { return outcome(Skipped, format, args) }
func undetermined(format string, args ...any) Result { return outcome(Undetermined, format, args) }

func fail(fix, format string, args ...any) Result {
	result := outcome(Fail, format, args)
	result.Fix = fix
	return result
}

// withStates attaches the expected and the actual state of the handler.
func (r Result) withStates(want, got []byte) Result {
	r.Want, r.Got = &event.Delivery{Body: want}, &event.Delivery{Body: got}
	return r
}
