package drill

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/replay/internal/shell"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// session is one run of the drills.
type session struct {
	Config
	referenceRun *reference // nil until a drill needs it
	failed       bool       // whether a drill has failed so far

	mu sync.Mutex
	// slowest is the response that came nearest to its provider's timeout.
	slowest timing
}

type timing struct {
	event       *event.Event
	took, limit time.Duration
}

// fraction is the part of the provider's timeout that the response took.
func (t timing) fraction() float64 { return t.took.Seconds() / t.limit.Seconds() }

func (s *session) sender(e *event.Event) *replay.Sender { return s.Senders.For(e.URL) }

func (s *session) scheme(e *event.Event, r *verify.Request) *verify.Scheme {
	return s.sender(e).Verifier().Detect(r)
}

// sign returns r, a form of e's request, signed as of at. Where that cannot be
// done, it returns r as it is, and the reason.
func (s *session) sign(e *event.Event, r verify.Request, at time.Time) (verify.Request, error) {
	return s.sender(e).Sign(replay.Job{Event: e, Edited: &r, Signing: s.Signing}, at)
}

// signedRequest is e's request, re-signed for the present time if that is possible.
func (s *session) signedRequest(e *event.Event) verify.Request {
	r, _ := s.sign(e, e.Request(), time.Now()) // on an error, r is the original request
	return r
}

// send delivers exactly r, as if it had just arrived in e's place.
func (s *session) send(ctx context.Context, e *event.Event, r verify.Request) (*event.Delivery, error) {
	arrival := *e
	arrival.Headers = r.Headers
	arrival.Body = r.Body
	arrival.URL = r.URL
	arrival.ReceivedAt = time.Now()
	arrival.Attempts = 0
	arrival.Size += int64(len(r.Body) - len(e.Body))
	sender := s.sender(e)
	result := sender.Replay(ctx, sender.TargetsFor(e)[0], replay.Job{Event: &arrival, Signing: replay.Verbatim})
	if result.Unreachable {
		advice := "start the handler, or name another with -f"
		if f := s.Diagnose(e, &result.Delivery); f.Cause == diagnose.TLS {
			advice = f.Summary + ". " + f.Fix
		}
		return nil, fmt.Errorf("cannot reach %s (%s); %s", event.MaskText(result.Target), result.Error, advice)
	}
	t := timing{e, result.Took, s.scheme(e, &r).Patience()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slowest.event == nil || t.fraction() > s.slowest.fraction() {
		s.slowest = t
	}
	return &result.Delivery, ctx.Err()
}

func (s *session) sendSigned(ctx context.Context, e *event.Event) (*event.Delivery, error) {
	return s.send(ctx, e, s.signedRequest(e))
}

func (s *session) reset(ctx context.Context) error {
	if s.Reset == "" {
		return nil
	}
	// Wait for a stable state, so that work left over from the last drill does not finish after the reset.
	_, _ = s.state(ctx)
	_, err := runCommand(ctx, "--reset", s.Reset)
	return err
}

const (
	// A handler may respond first and work afterwards, so the state counts once
	// it has not changed for stableAfter.
	stableAfter   = 100 * time.Millisecond
	maxStateReads = 30
	maxState      = 16 << 20
)

var errUnstableState = errors.New("the output of --state keeps changing; leave clocks and counters out of it")

// state is what the state command prints once its output is stable, or nil if there is no command.
func (s *session) state(ctx context.Context) ([]byte, error) {
	if s.State == "" {
		return nil, nil
	}
	var last []byte
	for i := range maxStateReads {
		now, err := runCommand(ctx, "--state", s.State)
		if err != nil || i > 0 && sameState(last, now) {
			return now, err
		}
		last = now
		time.Sleep(stableAfter)
	}
	return nil, errUnstableState
}

// cleanState reads the state when nothing should have been handled yet. Then the
// command may fail, as "cat" does on a file that --reset removed.
func (s *session) cleanState(ctx context.Context) ([]byte, error) {
	state, err := s.state(ctx)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		return nil, nil
	}
	return state, err
}

func runCommand(ctx context.Context, flag, line string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	stdout, stderr := &replay.Capped{Limit: maxState}, &replay.Capped{Limit: 500}
	cmd := shell.Command(ctx, line)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	wait, err := shell.Start(cmd)
	if err == nil {
		err = wait()
	}
	if err != nil && !replay.LeftRunning(err) {
		return nil, fmt.Errorf("the %s command failed (%w); try it in your shell\n%s", flag, err, strings.TrimSpace(string(stderr.Kept)))
	}
	if stdout.Cut {
		return nil, fmt.Errorf("the %s command printed over 16 MiB; have it print totals", flag)
	}
	return stdout.Kept, nil
}

// sameState compares JSON by its values, and other text exactly.
func sameState(a, b []byte) bool { return bytes.Equal(a, b) || bytes.Equal(canonical(a), canonical(b)) }

func canonical(state []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || !errors.Is(decoder.Decode(&value), io.EOF) {
		return state
	}
	sorted, _ := json.Marshal(value) // what was decoded can be encoded
	return sorted
}

// reference is each event sent once, in order, from a clean state.
type reference struct {
	responses     []*event.Delivery
	before, after []byte
	anyAccepted   bool
}

func (s *session) sendEachOnce(ctx context.Context) (_ *reference, err error) {
	ref := new(reference)
	if err := s.reset(ctx); err != nil {
		return nil, err
	}
	// An unstable state leaves before and after nil. A drill that needs the state gets the error when it reads it.
	if ref.before, err = s.cleanState(ctx); err != nil && !errors.Is(err, errUnstableState) {
		return nil, err
	}
	for _, e := range s.Events {
		response, err := s.sendSigned(ctx, e)
		if err != nil {
			return nil, err
		}
		ref.responses = append(ref.responses, response)
		ref.anyAccepted = ref.anyAccepted || s.accepted(e, response)
	}
	if ref.after, err = s.state(ctx); err != nil && !errors.Is(err, errUnstableState) {
		return nil, err
	}
	return ref, nil
}

// reference makes the reference run, the first time that it is needed. With errNoneAccepted
// it returns the run too.
func (s *session) reference(ctx context.Context) (_ *reference, err error) {
	if s.referenceRun == nil {
		s.referenceRun, err = s.sendEachOnce(ctx)
	}
	if err == nil && !s.referenceRun.anyAccepted {
		err = errNoneAccepted
	}
	return s.referenceRun, err
}

// missingFlags names the commands that are needed to compare states, but were not given.
func (s *session) missingFlags() string {
	switch {
	case s.State == "" && s.Reset == "":
		return "--state and --reset"
	case s.State == "":
		return "--state"
	case s.Reset == "":
		return "--reset"
	default:
		return ""
	}
}

const stateUnaffected = "handling the events does not change what --state prints, so it proves nothing"
