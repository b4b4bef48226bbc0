package diagnose

import (
	"cmp"
	"fmt"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// usualWindow is the age at which most libraries refuse a signature.
const usualWindow = 5 * time.Minute

// signature describes how the event is signed. It is nil if the event has no signature.
func (x exchange) signature() *verify.Signature {
	if x.e.Provider == "" || x.e.Verdict == verify.Missing {
		return nil
	}
	if scheme := verify.Builtin(x.e.Provider); scheme != nil && scheme.Name != "" {
		return scheme.Used(&verify.Request{Method: x.e.Method, URL: x.e.URL, Headers: x.e.Headers})
	}
	return &verify.Signature{} // a scheme from the config file
}

// signatureCandidates lists why a handler may refuse this delivery's signature, the likeliest first.
func (x exchange) signatureCandidates() []string {
	sig := x.signature()
	if sig == nil {
		return []string{"The event has no signature that hookloupe knows."}
	}
	var candidates []string
	add := func(applies bool, text string) {
		if applies {
			candidates = append(candidates, text)
		}
	}
	waited := x.d.At.Sub(x.e.ReceivedAt)
	stale := !x.d.Resigned && sig.Timestamp != "" && !x.e.ReceivedAt.IsZero() && waited > min(cmp.Or(sig.Window, usualWindow), usualWindow)
	age := "The signature was " + verify.Span(waited) + " old, "
	add(x.e.Verdict.Failed() && !x.d.Resigned, "The signature was already "+string(x.e.Verdict)+" when the event arrived.")
	add(x.d.Trigger == event.ByEdit && !x.d.Resigned && sig.CoversBody(), "The event was edited and not re-signed.")
	add(stale && sig.Public(), age+"and only the provider's private key can renew its timestamp.")
	add(stale && !sig.Public(), age+"and was not re-signed. That needs the secret (--secret).")
	add(sig.SignsURL(), "The handler computes another URL than the one that was signed. Give its URL with --sign-url.")
	add(sig.CoversBody(), "The handler parses the body before it verifies, and so checks other bytes.")
	add(sig.Public(), "The handler uses another public key.")
	add(!sig.Public(), "The handler uses another secret.")
	return candidates
}

// signatureFix points to the probes where they can decide: they sign, so they need a
// stored event that verified with a shared secret.
func (x exchange) signatureFix() string {
	switch sig := x.signature(); {
	case sig == nil:
		return "Send an event that the provider signed, or one from 'hookloupe send' with the handler's secret."
	case sig.Public():
		return "Log the error of the handler's own check."
	case x.e.ID == 0:
		return "Check that the handler has the same secret as hookloupe, and that it verifies the raw body."
	case x.e.Verdict == verify.Valid:
		return fmt.Sprintf("Run 'hookloupe explain %d --probe' to find the reason.", x.e.ID)
	}
	return fmt.Sprintf("Run 'hookloupe verify %d' with the handler's secret, to see whether the signature is right.", x.e.ID)
}
