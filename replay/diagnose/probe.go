package diagnose

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// A probe repeats the unchanged request, and then sends variants until one is accepted.
// It sends that one again at random places among unchanged controls. The cause is proven
// if the handler accepts every repeat, and refuses every control as it did the first.
//
// A handler that accepts at random, with any probability p, passes that with a probability
// below p²(1-p)¹³, which is less than 1 in 350. One that accepts every Nth request never
// does. For any other that ignores the change, the chance is at most that of guessing the
// places: 1 in 84.
const (
	// MaxRequests is the most requests that one probe sends.
	MaxRequests = 30

	repeats     = 2
	controls    = 12
	maxVariants = MaxRequests - 1 - repeats - controls
)

// Probe is an experiment with one event at one target.
type Probe struct {
	// Omitted lists the variants that will not be tried, each with the reason.
	Omitted []string

	sender   *replay.Sender
	target   *replay.Target
	event    *event.Event
	variants []variant
}

// NewProbe plans a probe, and sends nothing. secrets are all that are configured, for any endpoint.
func NewProbe(sender *replay.Sender, target *replay.Target, e *event.Event, secrets []verify.Secret) *Probe {
	p := &Probe{sender: sender, target: target, event: e}
	p.planSigned(secrets)
	p.planDetours()
	p.trim()
	return p
}

// Variants names the variants that the probe may send.
func (p *Probe) Variants() []string {
	names := make([]string, len(p.variants))
	for i, v := range p.variants {
		names[i] = v.name()
	}
	return names
}

// Run sends the requests, and calls sent with each delivery. An error from sent stops it.
// Conclude reads the result from those deliveries.
func (p *Probe) Run(ctx context.Context, sent func(event.Delivery) error) error {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	return experiment(p.event, p.variants, random, func(v variant) (replay.Result, error) {
		result, err := p.send(ctx, v)
		if err != nil {
			return result, err
		}
		return result, sent(result.Delivery)
	})
}

func (p *Probe) send(ctx context.Context, v variant) (replay.Result, error) {
	job := replay.Job{Event: p.event}
	if v.sign != nil {
		signed, err := v.sign(time.Now())
		if err != nil {
			return replay.Result{}, err
		}
		job.Edited, job.Signing = &signed, replay.Verbatim
	}
	result := p.sender.Replay(ctx, p.target.Via(v.detour), job)
	result.Trigger, result.Probe = event.ByProbe, v.name()
	result.Resigned = result.Resigned || v.sign != nil
	return result, ctx.Err()
}

// experiment decides what to send, and when to stop.
func experiment(e *event.Event, variants []variant, random *rand.Rand, send func(variant) (replay.Result, error)) error {
	first, err := send(variant{kind: unchanged})
	if err != nil || accepted(e, &first.Delivery) {
		return err
	}
	for _, v := range worthTrying(e, variants, &first) {
		result, err := send(v)
		if err != nil || result.Unreachable && !v.kind.changesScheme() {
			return err
		}
		if !accepted(e, &result.Delivery) {
			continue
		}
		for _, isRepeat := range schedule(random) {
			next := variant{kind: control}
			if isRepeat {
				next = v
			}
			if result, err = send(next); err != nil || !confirms(e, &first.Delivery, &result.Delivery) {
				return err
			}
		}
		break
	}
	return nil
}

// schedule places the repeats among the controls. The three sends of the variant are
// never evenly spaced.
func schedule(random *rand.Rand) (isRepeat [repeats + controls]bool) {
	for {
		places := random.Perm(len(isRepeat))[:repeats]
		if early, late := slices.Min(places), slices.Max(places); late-early != early+1 {
			isRepeat[early], isRepeat[late] = true, true
			return isRepeat
		}
	}
}

// worthTrying leaves out the variants that cannot explain the first refusal, and puts
// first those that its response points to.
func worthTrying(e *event.Event, variants []variant, first *replay.Result) []variant {
	seen := Delivery(e, &first.Delivery).Cause
	var likely, others []variant
	for _, v := range variants {
		switch {
		case first.Unreachable && v.kind != withoutTLS && (v.kind != overTLS || seen != TLS):
		case first.Status == 0 && seen == Timeout: // each would take as long
		case first.Status == 0 && first.Sent == nil && !first.Unreachable: // nothing can be sent
		case v.kind == otherBody && (seen == BodyLimit || first.Status == 413): // it would pass by being shorter
		case v.kind == publicHost && sentHost(e, &first.Delivery) == v.detail:
		case v.kind.explains(seen):
			likely = append(likely, v)
		default:
			others = append(others, v)
		}
	}
	return append(likely, others...)
}

// sentHost returns the Host header that a delivery had in place of its target's, or "".
func sentHost(e *event.Event, d *event.Delivery) string {
	if d.Sent == nil {
		return ""
	}
	return d.Sent.Apply(e.Request()).Headers.Get("Host")
}

// accepted is false for a 2xx whose body is a fatal error.
func accepted(e *event.Event, d *event.Delivery) bool { return d.OK() && Delivery(e, d).Cause == None }

// confirms reports whether a repeat or a control went as a proof needs. A handler may
// answer 409 to the repeat of an event that it has just accepted.
func confirms(e *event.Event, first, d *event.Delivery) bool {
	if d.Probe == control {
		return d.Status == first.Status && !accepted(e, d)
	}
	return accepted(e, d) || d.Status == 409 && first.Status != 409
}
