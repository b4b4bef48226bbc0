package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"hookloupe/verify"
)

// noResponse explains a delivery that ended with an error in place of a status.
func (x exchange) noResponse() Finding {
	text := clip(x.d.Error, maxMessage)
	if strings.HasPrefix(text, "exit status ") || strings.HasPrefix(text, "signal: ") {
		return x.failedCommand(text)
	}
	scheme := verify.SplitURL(x.d.Target).Scheme()
	isBroker := scheme != "" && !strings.HasPrefix(scheme, "http") && !strings.HasPrefix(scheme, "exec:")
	said := strings.ToLower(text)
	f := Finding{Cause: Unknown, Summary: text}
	if at := slices.IndexFunc(errorRules, func(r rule) bool { return r.fits(0, said) }); at >= 0 {
		rule := &errorRules[at]
		f = Finding{Cause: rule.cause, Summary: cmp.Or(x.expand(rule.label), text), Fix: x.expand(rule.fix), Candidates: slices.Clone(rule.candidates)}
	}
	if isBroker && f.Cause != Down && f.Cause != Auth && f.Cause != NotSent {
		// The other rules speak of HTTP and of a handler.
		return Finding{Cause: f.Cause, Summary: text, Fix: "Check the broker's address in -f, and its log."}
	}
	return f
}

// failedCommand reads what an exec: target printed before it failed.
func (x exchange) failedCommand(exit string) Finding {
	r := &reading{}
	stderr := strings.TrimSpace(strings.Join(x.d.Headers.Values("Stderr"), "\n"))
	stderr = colourCodes().ReplaceAllString(clip(stderr, maxSearched), "")
	switch {
	case r.readException(stderr):
		r.readFrames(stderr)
	case stderr != "": // a program logs its progress first, and its failure last
		r.message = clip(stderr[strings.LastIndexByte(stderr, '\n')+1:], maxMessage)
	default:
		r = readResponse(x.d)
		if !r.raised() { // ordinary output is no reason
			r = &reading{}
		}
	}
	if r.quote() == "" {
		return Finding{Cause: Unknown, Summary: exit + ", with no reason given", Fix: "Make the command print its error to standard error."}
	}
	f := x.classify(r)
	if f.Cause != Signature && f.Cause != ParsedBody {
		f = Finding{Cause: Exception, Summary: r.summary(""), Fix: "The command ended with " + exit + "."}
		if r.file != "" {
			f.Fix += " " + r.lookAt()
		}
	}
	return f
}

var colourCodes = lazyRegexp(`\x1b\[[0-9;]*m`)
