package pretty

import (
	"cmp"
	"strings"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// signedPreview is how much of the signed text is shown.
const signedPreview = 240

// Signature shows how e is signed, and how it fares under verifier. shown is
// the copy of e that may be seen.
func Signature(e, shown *event.Event, verifier *verify.Verifier) []Line {
	request, visible := e.Request(), shown.Request()
	res := verifier.Check(&request, e.ReceivedAt)
	if !verifier.HasSecret() && e.Provider != "" {
		res.Scheme = verifier.Scheme(e.Provider)
	}
	lines := verdictLines(e, &res)
	sig := res.Scheme.Used(&request)
	if sig == nil {
		return append(lines, nil, Text(Dim, "This request has no signature of a known provider."))
	}
	lines = append(lines, nil, Fact("Scheme", Text(Plain, res.Scheme.Name).Add(Dim, "  "+sig.Method())), Fact("Signs", Text(Plain, sig.Formula())))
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
	if sig.Header != "" {
		lines = append(lines, nil, Text(Key, sig.Header), Text(Plain, cmp.Or(strings.Join(visible.Headers.Values(sig.Header), ", "), "(absent)")))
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
	case now.Verdict == verify.Unchecked && e.Verdict == verify.Unchecked:
		return []Line{line.Add(Plain, ": no secret is set, so anyone could have sent this."), Text(Dim, "Add --secret to check it.")}
	case now.Verdict == verify.Unchecked:
		return []Line{line.Add(Plain, " on arrival"), Text(Dim, "No secret is set now; add --secret to check it again.")}
	case now.Verdict != e.Verdict:
		line = line.Add(Plain, " on arrival, but ").Join(Verdict(now.Verdict)).Add(Plain, " under the secrets set now")
	}
	if now.Reason != "" {
		line = line.Add(Plain, ": "+now.Reason)
	}
	return []Line{line}
}
