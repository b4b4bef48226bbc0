package drill

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// signedEvent is an event with a signature, as it would be sent now.
type signedEvent struct {
	*event.Event
	correct verify.Request
	scheme  *verify.Scheme
	sig     *verify.Signature
	// signable is set where we can make a correct signature ourselves.
	signable bool
}

// maxSignedEvents bounds the events that a signature drill tries.
const maxSignedEvents = 10

// signedEvents picks one signed event of each provider, path and type. It takes those
// that the handler is known to refuse only if there are no others.
func (s *session) signedEvents() []signedEvent {
	knownRefused := func(e *event.Event) bool {
		want := s.recordedResponse(e)
		return want != nil && !want.OK()
	}
	if picked := s.pickSigned(slices.DeleteFunc(slices.Clone(s.Events), knownRefused)); len(picked) > 0 {
		return picked
	}
	return s.pickSigned(s.Events)
}

func (s *session) pickSigned(events []*event.Event) []signedEvent {
	var signedEvents []signedEvent
	for _, e := range events {
		if len(signedEvents) == maxSignedEvents {
			break
		}
		sameKind := func(other signedEvent) bool {
			return other.Provider == e.Provider && other.Type == e.Type &&
				verify.SplitURL(other.URL).Path == verify.SplitURL(e.URL).Path
		}
		if slices.ContainsFunc(signedEvents, sameKind) {
			continue
		}
		correct, err := s.sign(e, e.Request(), time.Now())
		scheme := s.scheme(e, &correct)
		if !scheme.Unsigned(correct).Equal(correct) {
			signedEvents = append(signedEvents, signedEvent{e, correct, scheme, scheme.Used(&correct), err == nil})
		}
	}
	return signedEvents
}

// attack is a request that a handler must refuse.
type attack struct {
	what    string
	request verify.Request
}

func isRejection(d *event.Delivery) bool {
	return d.Status/100 == 4 || d.Status == 0 && strings.HasPrefix(d.Error, "exit status")
}

// runAttacks sends the attacks on each signed event from a clean state, and then the event itself.
func (s *session) runAttacks(ctx context.Context, attacksOn func(signedEvent) []attack, skipReason, fix string) (Result, error) {
	signedEvents := s.signedEvents()
	if len(signedEvents) == 0 {
		return skipped("no event is signed; --secret signs them"), nil
	}
	signedEvents = slices.DeleteFunc(signedEvents, func(signed signedEvent) bool { return len(attacksOn(signed)) == 0 })
	if len(signedEvents) == 0 {
		return skipped("%s", skipReason), nil
	}
	if err := s.reset(ctx); err != nil {
		return Result{}, err
	}
	before, err := s.cleanState(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, signed := range signedEvents {
		for _, a := range attacksOn(signed) {
			response, err := s.send(ctx, signed.Event, a.request)
			if err != nil {
				return Result{}, err
			}
			if !isRejection(response) {
				result := fail(fix, "#%d %s got %s, not 4xx", signed.ID, a.what, replay.Answer(response))
				if f := s.Diagnose(signed.Event, response); f.Cause != diagnose.None {
					result.Cause, result.Summary = f.Cause, f.Summary
				}
				if after, err := s.cleanState(ctx); err == nil && !sameState(before, after) {
					result = result.withStates(before, after)
				}
				return result, nil
			}
		}
	}
	after, err := s.cleanState(ctx)
	if err != nil {
		return Result{}, err
	}
	if !sameState(before, after) {
		result := fail("Verify the signature before anything is written.", "the handler refused it, but its state changed")
		return result.withStates(before, after), nil
	}
	return s.confirmValidAccepted(ctx, signedEvents, before)
}

// confirmValidAccepted sends the correctly signed events, to rule out a handler that rejects everything.
func (s *session) confirmValidAccepted(ctx context.Context, signedEvents []signedEvent, before []byte) (Result, error) {
	accepted := false
	var last *event.Delivery
	for _, signed := range signedEvents {
		response, err := s.sendSigned(ctx, signed.Event)
		if err != nil {
			return Result{}, err
		}
		accepted = accepted || s.accepted(signed.Event, response)
		last = response
	}
	after, err := s.state(ctx)
	lastEvent := signedEvents[len(signedEvents)-1].Event
	switch {
	case err != nil && accepted:
		return Result{}, err
	case !accepted && !signedEvents[0].signable:
		result := undetermined("the original is refused too (%s); give the handler's secret with --secret", replay.Answer(last))
		return s.withCause(result, lastEvent, last), nil
	case !accepted:
		result := fail("Give the handler and --secret the same secret, and verify the raw body.",
			"a correctly signed request is refused too (%s)", replay.Answer(last))
		return s.withCause(result, lastEvent, last), nil
	case s.missingFlags() != "":
		return undetermined("the responses are right, but only %s can show that nothing changed", s.missingFlags()), nil
	case sameState(before, after):
		return undetermined("the responses are right, but " + stateUnaffected), nil
	default:
		return pass("refused with no change of state; a correct one is accepted"), nil
	}
}

// lastValue finds the last letter or digit that can change without breaking a
// body's syntax: one that ends a quoted text or a number.
var lastValue = regexp.MustCompile(`(?s)^.*(?:[^\\]{5}([a-z])"|[^\\]{5}([0-9])|^([a-z0-9]))`)

func changeOneByte(body []byte) []byte {
	const searchBytes = 4096
	start := max(len(body)-searchBytes, 0)
	changed := slices.Clone(body)
	at := lastValue.FindIndex(body[start:])
	if at == nil {
		return append(changed, ' ')
	}
	i := start + at[1] - 1
	if changed[i] == '"' {
		i--
	}
	switch c := changed[i]; {
	case c == '1' || c == 'a':
		changed[i]++
	case c <= '9':
		changed[i] = '1'
	default:
		changed[i] = 'a'
	}
	return changed
}

func (s *session) forged(ctx context.Context) (Result, error) {
	sum := sha256.Sum256(fmt.Append(nil, "wrong key ", s.Seed))
	key := hex.EncodeToString(sum[:16]) // valid as text, as hex and as base64
	return s.runAttacks(ctx, func(signed signedEvent) (attacks []attack) {
		config := s.sender(signed.Event).Route.Verify
		config.Provider = signed.scheme.Name
		config.Secrets = []verify.Secret{{Value: "whsec_" + key}, {Value: key}}
		if wrongSigner, err := verify.New(config); err == nil {
			if forgery, err := wrongSigner.Sign(signed.scheme.Unsigned(signed.correct), time.Now()); err == nil {
				attacks = append(attacks, attack{"under a wrong key", forgery})
			}
		}
		if signed.sig.CoversBody() && len(signed.correct.Body) > 0 {
			changed := signed.correct
			changed.Body = changeOneByte(changed.Body)
			attacks = append(attacks, attack{"with a changed byte", changed})
		}
		return attacks
	}, "these signatures cannot be forged here",
		"Verify the signature over the raw body before acting, and respond with 401 if it does not match.")
}

func (s *session) unsigned(ctx context.Context) (Result, error) {
	return s.runAttacks(ctx, func(signed signedEvent) []attack {
		return []attack{{"without its signature", signed.scheme.Unsigned(signed.correct)}}
	}, "", "Treat a missing signature like a wrong one, and respond with 401.")
}

func (s *session) stale(ctx context.Context) (Result, error) {
	return s.runAttacks(ctx, func(signed signedEvent) []attack {
		window := cmp.Or(s.sender(signed.Event).Route.Verify.Tolerance, signed.sig.Window)
		old, err := s.sign(signed.Event, signed.Request(), time.Now().Add(-time.Hour))
		if err != nil || signed.sig.Timestamp == "" || window == 0 || window >= time.Hour {
			return nil
		}
		return []attack{{"signed an hour ago", old}}
	}, "it needs a secret, and a scheme whose time window is under an hour",
		"Refuse a signature whose timestamp is outside the provider's window.")
}

func (s *session) rawBody(ctx context.Context) (Result, error) {
	result := skipped("it needs a secret, and a JSON body that the signature covers")
	for _, signed := range s.signedEvents() {
		var reformatted bytes.Buffer
		// No serialiser indents by three spaces by default.
		if !signed.sig.CoversBody() || !verify.LooksLikeJSON(signed.Body) || json.Indent(&reformatted, signed.Body, "", "   ") != nil {
			continue
		}
		request := signed.Request()
		request.Body = append([]byte(" "), reformatted.Bytes()...)
		request, err := s.sign(signed.Event, request, time.Now())
		if err != nil {
			continue
		}
		if result.Outcome == Skipped {
			if err := s.reset(ctx); err != nil {
				return result, err
			}
		}
		response, err := s.send(ctx, signed.Event, request)
		if err != nil {
			return result, err
		}
		if s.accepted(signed.Event, response) {
			result = pass("the same JSON in another layout is accepted")
			continue
		}
		original, err := s.sendSigned(ctx, signed.Event)
		if err != nil || s.accepted(signed.Event, original) {
			return fail("Verify the bytes as they arrived, not JSON that was parsed and written again.",
				"#%d in another layout, correctly signed, got %s", signed.ID, replay.Answer(response)), err
		}
		if result.Outcome == Skipped {
			result = undetermined("#%d is refused in its own layout too (%s)", signed.ID, replay.Answer(original))
			result = s.withCause(result, signed.Event, original)
		}
	}
	return result, nil
}
