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
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// subject is an event with a signature, as it would be sent now.
type subject struct {
	*event.Event
	correct verify.Request
	scheme  *verify.Scheme
	sig     *verify.Signature
	// signable is set where we can make a correct signature ourselves.
	signable bool
}

// maxSubjects bounds the events that a signature drill tries.
const maxSubjects = 10

// subjects picks one signed event of each provider, path and type.
func (s *session) subjects() []subject {
	var subjects []subject
	for _, e := range s.Events {
		if want := recorded(e); len(subjects) == maxSubjects || want != nil && !want.OK() || slices.ContainsFunc(subjects, func(other subject) bool {
			return other.Provider == e.Provider && other.Type == e.Type && verify.SplitURL(other.URL).Path == verify.SplitURL(e.URL).Path
		}) {
			continue
		}
		correct, err := s.sign(e, e.Request(), time.Now())
		scheme := s.scheme(e, &correct)
		if !scheme.Unsigned(correct).Equal(correct) {
			subjects = append(subjects, subject{e, correct, scheme, scheme.Used(&correct), err == nil})
		}
	}
	return subjects
}

// attack is a request that a handler must refuse.
type attack struct {
	what    string
	request verify.Request
}

func refuses(d *event.Delivery) bool {
	return d.Status/100 == 4 || d.Status == 0 && strings.HasPrefix(d.Error, "exit status")
}

// withstands sends each subject's attacks from a clean state, then the subject itself.
func (s *session) withstands(ctx context.Context, attacksOn func(subject) []attack, inapplicable, fix string) (Result, error) {
	subjects := s.subjects()
	if len(subjects) == 0 {
		return skipped("no event is signed; --secret signs them"), nil
	}
	subjects = slices.DeleteFunc(subjects, func(sub subject) bool { return len(attacksOn(sub)) == 0 })
	if len(subjects) == 0 {
		return skipped("%s", inapplicable), nil
	}
	if err := s.reset(ctx); err != nil {
		return Result{}, err
	}
	before, err := s.cleanState(ctx)
	if err != nil {
		return Result{}, err
	}
	for _, sub := range subjects {
		for _, a := range attacksOn(sub) {
			answer, err := s.send(ctx, sub.Event, a.request)
			if err != nil {
				return Result{}, err
			}
			if !refuses(answer) {
				result := fail(fix, "#%d %s got %s, not 4xx", sub.ID, a.what, replay.Answer(answer))
				if after, err := s.cleanState(ctx); err == nil && !sameState(before, after) {
					result = result.between(before, after)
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
		return fail("Check the signature before anything is written.", "the handler refused it, but its state changed").between(before, after), nil
	}
	return s.acceptsCorrect(ctx, subjects, before)
}

// acceptsCorrect makes sure that the refusals were for the right reason.
func (s *session) acceptsCorrect(ctx context.Context, subjects []subject, before []byte) (Result, error) {
	accepted := false
	var last *event.Delivery
	for _, sub := range subjects {
		answer, err := s.sendCorrect(ctx, sub.Event)
		if err != nil {
			return Result{}, err
		}
		accepted, last = accepted || answer.OK(), answer
	}
	after, err := s.state(ctx)
	switch {
	case err != nil && accepted:
		return Result{}, err
	case !accepted && !subjects[0].signable:
		return undetermined("the original is refused too (%s); give the handler's secret with --secret", replay.Answer(last)), nil
	case !accepted:
		return fail("Give the handler and --secret the same secret, and check the raw body.", "a correctly signed request is refused too (%s)", replay.Answer(last)), nil
	case s.lacking() != "":
		return undetermined("the answers are right, but only %s can show that nothing changed", s.lacking()), nil
	case sameState(before, after):
		return undetermined("the answers are right, but " + blindState), nil
	default:
		return pass("refused with no change of state; a correct one is accepted"), nil
	}
}

// lastValue finds the last letter or digit that can change without breaking a
// body's syntax: one that ends a quoted text or a number.
var lastValue = regexp.MustCompile(`(?s)^.*(?:[^\\]{5}([a-z])"|[^\\]{5}([0-9])|^([a-z0-9]))`)

func changeOneByte(body []byte) []byte {
	const reach = 4096
	start := max(len(body)-reach, 0)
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
	key := hex.EncodeToString(sum[:16]) // good as text, hex and base64 alike
	return s.withstands(ctx, func(sub subject) (attacks []attack) {
		config := s.sender(sub.Event).Route.Verify
		config.Provider, config.Secrets = sub.scheme.Name, []verify.Secret{{Value: "whsec_" + key}, {Value: key}}
		if impostor, err := verify.New(config); err == nil {
			if forgery, err := impostor.Sign(sub.scheme.Unsigned(sub.correct), time.Now()); err == nil {
				attacks = append(attacks, attack{"under a wrong key", forgery})
			}
		}
		if changed := sub.correct; sub.sig.CoversBody() && len(changed.Body) > 0 {
			changed.Body = changeOneByte(changed.Body)
			attacks = append(attacks, attack{"with a changed byte", changed})
		}
		return attacks
	}, "these signatures cannot be forged here", "Verify the signature over the raw body before acting, and answer 401 if it does not match.")
}

func (s *session) unsigned(ctx context.Context) (Result, error) {
	return s.withstands(ctx, func(sub subject) []attack {
		return []attack{{"without its signature", sub.scheme.Unsigned(sub.correct)}}
	}, "", "Treat a missing signature like a wrong one, and answer 401.")
}

func (s *session) stale(ctx context.Context) (Result, error) {
	return s.withstands(ctx, func(sub subject) []attack {
		window := cmp.Or(s.sender(sub.Event).Route.Verify.Tolerance, sub.sig.Window)
		old, err := s.sign(sub.Event, sub.Request(), time.Now().Add(-time.Hour))
		if err != nil || sub.sig.Timestamp == "" || window == 0 || window >= time.Hour {
			return nil
		}
		return []attack{{"signed an hour ago", old}}
	}, "it takes a secret, and a scheme whose time window is under an hour", "Refuse a signature whose timestamp is outside the provider's window.")
}

func (s *session) rawBody(ctx context.Context) (Result, error) {
	result := skipped("it takes a secret, and a JSON body that the signature covers")
	for _, sub := range s.subjects() {
		var relaid bytes.Buffer
		// No serialiser indents by three spaces unless told to.
		if !sub.sig.CoversBody() || !verify.LooksLikeJSON(sub.Body) || json.Indent(&relaid, sub.Body, "", "   ") != nil {
			continue
		}
		request := sub.Request()
		request.Body = append([]byte(" "), relaid.Bytes()...)
		request, err := s.sign(sub.Event, request, time.Now())
		if err != nil {
			continue
		}
		if result.Outcome == Skipped {
			if err := s.reset(ctx); err != nil {
				return result, err
			}
		}
		answer, err := s.send(ctx, sub.Event, request)
		if err != nil {
			return result, err
		}
		if answer.OK() {
			result = pass("the same JSON in another layout is accepted")
			continue
		}
		original, err := s.sendCorrect(ctx, sub.Event)
		if err != nil || original.OK() {
			return fail("Verify the bytes as they arrived, not JSON that was parsed and written again.", "#%d in another layout, correctly signed, got %s", sub.ID, replay.Answer(answer)), err
		}
		if result.Outcome == Skipped {
			result = undetermined("#%d is refused in its own layout too (%s)", sub.ID, replay.Answer(original))
		}
	}
	return result, nil
}
