package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Conclusion is what one probe showed.
type Conclusion struct {
	// Finding is the proven cause, or else what the response to the unchanged request shows.
	Finding
	// Outcome says in a sentence or two how the probe went.
	Outcome string
	// RuledOut names the variants that did not help. Unclear names, with their responses,
	// those that were not accepted either, but may have got further.
	RuledOut, Unclear []string

	// foundVariant is set if a variant was accepted, with or without a proof.
	foundVariant bool
}

// Conclude reads a probe's deliveries, of which there must be at least one.
func Conclude(e *event.Event, run []event.Delivery) *Conclusion {
	first := &run[0]
	c := &Conclusion{Finding: Delivery(e, first)}
	if accepted(e, first) {
		c.Outcome = "nothing is proven: the handler has now accepted the unchanged request. It was fixed, or it fails only at times"
		return c
	}
	for i := 1; i < len(run); i++ {
		d := &run[i]
		k, _, known := parseName(d.Probe)
		switch {
		case !known:
		case accepted(e, d):
			c.confirm(e, first, d, run[i+1:])
			return c
		case ruledOut(k, first, d):
			c.RuledOut = append(c.RuledOut, d.Probe)
		default:
			c.Unclear = append(c.Unclear, OneLine(d.Probe+": "+replay.Answer(d)+", "+Delivery(e, d).Summary))
		}
	}
	c.Outcome = fmt.Sprintf("nothing is proven: the unchanged request failed again (%s), and no variant was accepted", replay.Answer(first))
	if len(run) == 1 {
		c.Outcome = fmt.Sprintf("nothing is proven: the unchanged request failed (%s), and no variant was sent", replay.Answer(first))
	}
	c.narrow(&c.Finding)
	return c
}

// narrow leaves a refused signature the reasons that remain after a probe that found nothing.
func (c *Conclusion) narrow(f *Finding) {
	if f.Cause != Signature || c.foundVariant || len(c.RuledOut) == 0 || len(c.Unclear) > 0 {
		return
	}
	f.Fix = "Compare the handler's secret with hookloupe's, and log the bytes that the handler verifies."
	if slices.ContainsFunc(c.RuledOut, func(name string) bool { k, _, _ := parseName(name); return k.changesSignature() }) {
		f.Candidates = []string{
			"The handler uses a secret that is not configured here.",
			"The handler verifies another text than any that was tried, or computes the signature wrongly.",
		}
	}
}

// ruledOut reports whether a refused variant got no further than the unchanged request.
func ruledOut(k kind, first, d *event.Delivery) bool {
	switch {
	case d.Status == first.Status:
		return true
	case k.changesScheme():
		return d.Status == 0
	default:
		return k.changesPath() && (d.Status == 404 || d.Status == 405 || d.Status/100 == 3)
	}
}

// confirm sets the proof, if the deliveries after the accepted variant bear it out.
func (c *Conclusion) confirm(e *event.Event, first, variant *event.Delivery, rest []event.Delivery) {
	c.foundVariant = true
	c.Outcome = fmt.Sprintf("nothing is proven: the handler accepted a variant (%s), but ", variant.Probe)
	counts := map[string]int{}
	for i := range rest {
		d := &rest[i]
		counts[d.Probe]++
		switch {
		case confirms(e, first, d):
			continue
		case d.Probe == control:
			c.Outcome += fmt.Sprintf("then the unchanged request got %s, where it had got %s", replay.Answer(d), replay.Answer(first))
		default:
			c.Outcome += fmt.Sprintf("not when it was repeated (%s)", replay.Answer(d))
		}
		c.Outcome += ". It may fail at random, or remember the events that it has accepted"
		return
	}
	if counts[variant.Probe] != repeats || counts[control] != controls {
		c.Outcome += "the probe was stopped before it had confirmed that"
		return
	}
	c.Finding = proof(e, first, variant.Probe, c.Cause)
	c.Proven, c.Summary = true, OneLine(c.Summary)
	times := fmt.Sprintf("%d times", 1+repeats)
	if slices.ContainsFunc(rest, func(d event.Delivery) bool { return d.Probe != control && !d.OK() }) {
		times = "and then knew it as a duplicate (409)"
	}
	c.Outcome = fmt.Sprintf("the handler accepted a variant (%s) %s, and refused the unchanged request %d times (%s)",
		variant.Probe, times, 1+controls, replay.Answer(first))
}

// proof words what it means that the named variant is accepted. seen is what the first refusal showed.
func proof(e *event.Event, first *event.Delivery, name string, seen Cause) Finding {
	k, detail, _ := parseName(name)
	public, target := verify.SplitURL(e.URL), verify.SplitURL(first.Target)
	switch k {
	case otherBody:
		return parsedBodyProof(detail, first.Headers)
	case otherSecret:
		return Finding{
			Cause: OtherSecret, Summary: "the handler uses another secret: it accepts the one in " + detail,
			Fix: "Give the handler the secret that the sender signs with, and restart it.",
		}
	case otherURL:
		return urlProof(e, first, detail)
	case overTLS:
		target.Origin = "https" + strings.TrimPrefix(target.Origin, "http")
		return Finding{
			Cause: TLS, Summary: "the handler needs TLS: it accepts the event at " + target.String(),
			Fix: "Use -f " + target.String() + ". If its certificate is your own, add --ca-file or --insecure.",
		}
	case withoutTLS:
		target.Origin = "http" + strings.TrimPrefix(target.Origin, "https")
		return Finding{
			Cause: TLS, Summary: "the handler has no TLS: it accepts the event at " + target.String(), Fix: "Use -f " + target.String() + ".",
		}
	case publicHost:
		request := e.Request()
		f := Finding{
			Cause: Host, Summary: "the handler needs the public Host: it accepts the event with Host " + detail,
			Fix: "Add -H 'Host: " + detail + "', or let the handler serve " + target.Host() + " too.",
		}
		if sig := verify.Builtin(e.Provider).Used(&request); seen != Host && sig != nil && sig.SignsURL() {
			f.Cause, f.Fix = URL, "Add -H 'Host: "+detail+"', or make the handler trust X-Forwarded-Host."
		}
		return f
	default:
		target.Path, _ = toggleSlash(public.Onto(target).Path)
		f := Finding{
			Cause: NoRoute, Summary: "the route is " + target.Path + ": the handler accepts the event " + name,
			Fix: "Use -f " + target.String() + ", and give the provider the URL " + name + ".",
		}
		if seen == Redirect || first.Status/100 == 3 {
			f.Cause = Redirect
		}
		return f
	}
}

func urlProof(e *event.Event, first *event.Delivery, detail string) Finding {
	public := verify.SplitURL(e.URL)
	f := Finding{
		Cause: URL, Summary: "the handler computes another URL: it accepts a signature for " + detail,
		Fix: "Make the handler verify the URL that the sender calls, " + public.Origin + public.Path,
	}
	if strings.HasSuffix(detail, withoutQuery) {
		f.Fix += ", with its query."
		return f
	}
	f.Fix += ": give it that URL, or let it trust the X-Forwarded headers. Until then, use --sign-url " + detail
	// With --sign-url, a delivery no longer gets the public Host by itself.
	if host := sentHost(e, first); host == verify.SplitURL(detail).Host() {
		f.Fix += " -H 'Host: " + host + "'"
	}
	f.Fix += "."
	return f
}
