package diagnose

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Delivery reads the cause of a delivery's outcome from its response. The cause is None
// for a success, unless its body is a fatal error. It does not use the event's body.
func Delivery(e *event.Event, d *event.Delivery) Finding {
	if !d.Suspect() {
		return Finding{Cause: None}
	}
	x := exchange{e, d}
	var f Finding
	switch {
	case d.OK():
		f = x.fatalSuccess()
	case d.Error != "":
		f = x.noResponse()
	case d.Status/100 == 3 && d.Headers.Get("Location") != "":
		f = x.redirect(d.Headers.Get("Location"))
	default:
		f = x.classify(readResponse(d))
	}
	if f.Summary = OneLine(f.Summary); f.Summary == "" && f.Cause != None {
		f.Summary = "failed, with no reason given"
	}
	return f
}

// exchange is a delivery and its event, of which only the summary may be filled in.
type exchange struct {
	e *event.Event
	d *event.Delivery
}

// url is where the request went, without a user name or a query.
func (x exchange) url() verify.URL {
	u := verify.SplitURL(x.e.URL).Onto(verify.SplitURL(x.d.Target))
	if x.d.Sent != nil && x.d.Sent.URL != "" {
		u = verify.SplitURL(x.d.Sent.URL)
	}
	if u.Origin != "" {
		u.Origin = u.Scheme() + "://" + u.Host()
	}
	return verify.URL{Origin: u.Origin, Path: cmp.Or(u.Path, "/")}
}

// expand fills in the placeholders of a rule's own text.
func (x exchange) expand(text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	method := cmp.Or(x.e.Method, http.MethodPost)
	if x.d.Sent != nil {
		method = cmp.Or(x.d.Sent.Method, method)
	}
	u := x.url()
	return strings.NewReplacer(
		"{method}", method,
		"{path}", u.Path,
		"{address}", cmp.Or(u.Host(), "the target"),
		"{status}", statusLine(x.d.Status),
		"{allow}", cmp.Or(strings.Join(x.d.Headers.Values("Allow"), ", "), "other methods"),
		"{took}", verify.Span(x.d.Took),
		"{-f http}", x.targetFlag("http://"+u.Host(), u.Path),
		"{-f https}", x.targetFlag("https://"+u.Host(), u.Path),
		"{-f slash}", x.targetFlag(u.Origin, u.Path+"/"),
	).Replace(text)
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}

// fatalSuccess warns of a response that has a 2xx status, although the handler crashed.
func (x exchange) fatalSuccess() Finding {
	r, crashed := readCrash(x.d)
	if !crashed {
		return Finding{Cause: None}
	}
	return Finding{
		Cause:   Exception,
		Summary: r.summary(""),
		Fix:     r.lookAt() + " The handler still reported success, so a provider would not send the event again.",
	}
}

// classify applies the first of responseRules that fits.
func (x exchange) classify(r *reading) Finding {
	// A failed command counts as a server error.
	status := cmp.Or(x.d.Status, http.StatusInternalServerError)
	said := strings.ToLower(r.class + ": " + r.message + "\n" + r.context)
	if path := x.url().Path; len(path) > 1 {
		// A path such as /csrf/hook says nothing about the cause.
		said = strings.ReplaceAll(said, strings.ToLower(path), "/")
	}
	for i := range responseRules {
		if rule := &responseRules[i]; rule.fits(status, said) && (rule.when == nil || rule.when(x, r)) {
			return x.apply(rule, r)
		}
	}
	return x.apply(&rule{cause: Unknown, silent: noReason, fix: readLog}, r)
}

// rule recognises one kind of failure. Every condition that is set must hold.
type rule struct {
	cause Cause
	// statuses lists statuses, and classes of them as 4 or 5.
	statuses []int
	// phrases are in lower case, and one is enough.
	phrases []string
	when    func(exchange, *reading) bool

	// label goes before the handler's own words, unless they have keyword near their start.
	label, keyword string
	// silent is the summary if the handler gave no reason. The default is label.
	silent     string
	fix        string
	candidates []string
}

func (r *rule) fits(status int, said string) bool {
	return (r.statuses == nil || slices.Contains(r.statuses, status) || slices.Contains(r.statuses, status/100)) &&
		(r.phrases == nil || containsAny(said, r.phrases))
}

func containsAny(text string, phrases []string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// rowWidth is about how much of a summary a list shows.
const rowWidth = 30

func (x exchange) apply(rule *rule, r *reading) Finding {
	f := Finding{Cause: rule.cause, Fix: x.expand(rule.fix), Candidates: slices.Clone(rule.candidates)}
	switch quote := r.quote(); {
	case f.Cause == NoRoute && r.isPage && !strings.Contains(quote, x.url().Path): // a site's 404 page has nothing to add
		f.Summary = x.expand(rule.label)
	case quote == "":
		f.Summary = x.expand(cmp.Or(rule.silent, rule.label))
		if r.unreadable != "" && rule.label == "" {
			f.Summary = "the response " + r.unreadable
		}
	case rule.keyword != "" && strings.Contains(strings.ToLower(clip(quote, rowWidth)), rule.keyword):
		f.Summary = r.summary("")
	default:
		f.Summary = r.summary(x.expand(rule.label))
	}
	switch {
	case f.Cause == Exception && r.file != "":
		f.Fix = strings.TrimSpace(r.lookAt() + " " + strings.TrimPrefix(f.Fix, readLog))
	case f.Cause == Signature:
		f.Candidates, f.Fix = x.signatureCandidates(), x.signatureFix()
	case f.Cause == Unknown && x.d.Status == http.StatusBadRequest && r.quote() != "": // its words are likely about the body
	case f.Cause == Unknown && slices.Contains(refusals, x.d.Status) && x.signature() != nil:
		f.Candidates, f.Fix = append(x.signatureCandidates(), f.Candidates...), x.signatureFix()
	}
	return f
}

// clip returns at most limit bytes of text, and does not split a character.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 1; back < utf8.UTFMax && limit > 0 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit]
}
