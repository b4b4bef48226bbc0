package pretty

import (
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// signedPreview is how much of the signed text is shown.
const signedPreview = 240

// Signature shows how e is signed, and its verdict with the current secrets.
// shown is the masked copy of e, from which all displayed text is taken.
func Signature(e, shown *event.Event, x *inspector.Explained) []Line {
	request, visible, res := e.Request(), shown.Request(), x.Result
	if res.Scheme.Name == "" {
		res.Scheme = verify.Builtin(e.Provider)
	}
	if e.State == event.Handshake && e.Verdict == verify.Unchecked {
		return []Line{Verdict(e.Verdict).Add(Plain, ": a handshake, which needs no signature.")}
	}
	if e.Verdict == verify.Trusted {
		return []Line{
			Verdict(e.Verdict).Add(Plain, ": it came over a channel that hookloupe authenticated, with no signature that can be checked."),
			Text(Dim, "Its deliveries are signed under --sign-secret, or else under --secret."),
		}
	}
	if len(e.Body) == 0 && e.Size > 0 {
		return []Line{Verdict(e.Verdict).Add(Plain, ": the body was not stored, so there is nothing to verify.")}
	}
	lines := verdictLines(e, &res)
	for _, line := range Explained(x) {
		lines = append(lines, nil, line)
	}
	if n := len(e.Deliveries); n > 0 {
		if advice := Advice(&e.Summary, &e.Deliveries[n-1], res.Scheme); len(advice) > 0 {
			lines = append(append(lines, nil), advice...)
		}
	}
	sig := res.Scheme.Used(&request)
	if sig == nil {
		return append(lines, nil, Text(Dim, "This request has no signature that hookloupe can verify."))
	}
	lines = append(lines, nil,
		Fact("Scheme", Text(Plain, res.Scheme.Name).Add(Dim, "  "+sig.Method())),
		Fact("Signs", Text(Plain, sig.Formula())))
	if !sig.CoversBody() {
		lines = append(lines, Fact("", Text(Warn, "It does not cover the whole body.")))
	}
	if sig.Public() {
		lines = append(lines, Fact("", Text(Warn, "A replay cannot be re-signed: only the sender has the private key.")))
	}
	if res.Secret != "" {
		lines = append(lines, Fact("Secret", Text(Plain, res.Secret)))
	}
	if !res.SignedAt.IsZero() {
		age, side := e.ReceivedAt.Sub(res.SignedAt), " on arrival"
		if age < 0 {
			side = " in the future on arrival"
		}
		lines = append(lines, Fact("Age", Text(Plain, verify.Span(age.Abs())+side).Add(Dim, "; the limit is "+verify.Span(res.Window))))
	}
	for _, h := range sig.In(&visible) {
		lines = append(lines, nil, Text(Key, h.Name), Text(Plain, h.Value))
	}
	if start, size := sig.SignedText(&visible, signedPreview); size > 0 {
		text := Text(Plain, strings.ToValidUTF8(string(start), ""))
		if size > len(start) {
			text = text.Add(Dim, "…")
		}
		lines = append(lines, nil, Text(Key, "Signed text").Add(Dim, "  "+Size(size)), text)
	}
	return lines
}

func verdictLines(e *event.Event, now *verify.Result) []Line {
	line := Verdict(e.Verdict)
	switch {
	case now.Verdict == verify.Unchecked && now.Reason != "":
	case now.Verdict == verify.Unchecked && e.Verdict == verify.Unchecked:
		return []Line{line.Add(Plain, ": no secret is set, so anyone could have sent this."), Text(Dim, "Add --secret to verify it.")}
	case now.Verdict == verify.Unchecked:
		return []Line{line.Add(Plain, " on arrival"), Text(Dim, "No secret is set now; add --secret to verify it again.")}
	case now.Verdict != e.Verdict:
		line = line.Add(Plain, " on arrival, but ").Join(Verdict(now.Verdict)).Add(Plain, " with the current secrets")
	}
	if now.Reason != "" {
		line = line.Add(Plain, ": "+now.Reason)
	}
	return []Line{line}
}
