package filter

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

type summaryPredicate = predicate[*event.Summary]

// keyReader reads one value of a key.
type keyReader func(*parser, value) (summaryPredicate, *SyntaxError)

// summaryKeys are the keys that need neither headers nor body.
var summaryKeys = map[string]keyReader{
	"provider": textKey(func(s *event.Summary) string { return s.Provider }),
	"method":   textKey(func(s *event.Summary) string { return s.Method }),
	"event_id": textKey(func(s *event.Summary) string { return s.EventID }),
	"subject":  readSubject,
	"note":     readNote,
	"type":     readType,
	"path":     readPath,
	"state": enumKey("state", event.States, func(s *event.Summary) event.State { return s.State },
		func(s event.State) bool { return s == event.Refused }),
	"verdict": enumKey("verdict", verify.Verdicts, func(s *event.Summary) verify.Verdict { return s.Verdict }, verify.Verdict.Failed),
	"status":  readStatus,
	"id":      countKey("an id; write 7, 3..9 or >100", func(s *event.Summary) uint64 { return uint64(s.ID) }),
	"size":    countKey("a size in bytes; write 0, >1000 or 100..200", func(s *event.Summary) uint64 { return uint64(s.Size) }),
	"since":   readSince,
	"until":   readUntil,
}

func textKey(get func(*event.Summary) string) keyReader {
	return func(_ *parser, v value) (summaryPredicate, *SyntaxError) {
		return func(s *event.Summary) bool { return v.matches(get(s)) && (get(s) != "" || v.quoted) }, nil
	}
}

func readSubject(p *parser, v value) (summaryPredicate, *SyntaxError) {
	p.filter.needsSubject = true
	return textKey(func(s *event.Summary) string { return s.Subject.Name })(p, v)
}

// readNote matches any part of a note, since a note is prose.
func readNote(p *parser, v value) (summaryPredicate, *SyntaxError) {
	p.filter.volatile = true
	p.filter.namesNote = true
	if v.text == "" {
		return func(s *event.Summary) bool { return s.Note == "" }, nil
	}
	w := newWord(v)
	return func(s *event.Summary) bool { return s.Note != "" && w.in([]byte(s.Note)) }, nil
}

func readType(p *parser, v value) (summaryPredicate, *SyntaxError) {
	if v.text == "*" || v.quoted && strings.Contains(v.text, "*") {
		return textKey(func(s *event.Summary) string { return s.Type })(p, v)
	}
	return func(s *event.Summary) bool { return s.HasType(v.text) }, nil
}

func readPath(_ *parser, v value) (summaryPredicate, *SyntaxError) {
	return func(s *event.Summary) bool {
		path := verify.SplitURL(s.URL).Path
		if v.matches(path) {
			return true
		}
		decoded, err := url.PathUnescape(path)
		return err == nil && decoded != path && v.matches(decoded)
	}, nil
}

func enumKey[T ~string](name string, all []T, get func(*event.Summary) T, refused func(T) bool) keyReader {
	return func(p *parser, v value) (summaryPredicate, *SyntaxError) {
		var names []string
		var chosen []T
		for _, choice := range all {
			names = append(names, string(choice))
			if v.matches(string(choice)) {
				chosen = append(chosen, choice)
			}
		}
		if chosen == nil {
			fix := "use one of " + strings.Join(names, ", ")
			if guess := nearest(strings.ToLower(v.text), names); guess != "" {
				fix = "did you mean " + guess + "?"
			}
			return nil, v.syntaxError(fmt.Sprintf("unknown %s %q; %s", name, v.text, fix))
		}
		p.filter.volatile = true
		// A wildcard that also matches other values does not count as naming refused events.
		if !p.negated && !slices.ContainsFunc(chosen, func(choice T) bool { return !refused(choice) }) {
			p.filter.namesRefused = true
		}
		return func(s *event.Summary) bool { return slices.Contains(chosen, get(s)) }, nil
	}
}

var statusPattern = regexp.MustCompile(`^(\d[\dx]x|\d{0,2}\*)$`)

func readStatus(p *parser, v value) (summaryPredicate, *SyntaxError) {
	p.filter.volatile = true
	if lower := strings.ToLower(v.text); statusPattern.MatchString(lower) {
		digits := strings.TrimRight(lower, "x*")
		v.text = (digits + "000")[:3] + ".." + (digits + "999")[:3]
	}
	holds, err := countKey("a status; write 200, 5xx or >=400", func(s *event.Summary) uint64 { return uint64(s.Status) })(p, v)
	if err != nil {
		return nil, err
	}
	// An event without a response has no status, so it must not match status:<300.
	return func(s *event.Summary) bool { return s.Status != 0 && holds(s) }, nil
}

// countKey reads a whole number, a comparison, or a range with one or two ends.
func countKey(what string, get func(*event.Summary) uint64) keyReader {
	return func(_ *parser, v value) (summaryPredicate, *SyntaxError) {
		invalid := v.syntaxError(fmt.Sprintf("%q is not %s", v.text, what))
		first, last, isRange := strings.Cut(v.text, "..")
		if !isRange {
			accepts, operand := cutComparison(v.text)
			n, ok := parseDecimal(operand)
			if !ok || n.huge {
				return nil, invalid
			}
			return func(s *event.Summary) bool {
				count, _ := parseDecimal(strconv.FormatUint(get(s), 10))
				return accepts(count.compare(n))
			}, nil
		}
		from, fromOK := parseEnd(first, 0)
		to, toOK := parseEnd(last, math.MaxUint64)
		switch {
		case !fromOK || !toOK || v.text == "..":
			return nil, invalid
		case from > to:
			return nil, v.syntaxError(fmt.Sprintf("this range runs backwards; write %d..%d", to, from))
		}
		return func(s *event.Summary) bool { return from <= get(s) && get(s) <= to }, nil
	}
}

func parseEnd(text string, open uint64) (uint64, bool) {
	if text == "" {
		return open, true
	}
	n, err := strconv.ParseUint(text, 10, 64)
	return n, err == nil
}

func readSince(p *parser, v value) (summaryPredicate, *SyntaxError) {
	first, _, err := p.readTime(v)
	return func(s *event.Summary) bool { return !s.ReceivedAt.Before(first) }, err
}

func readUntil(p *parser, v value) (summaryPredicate, *SyntaxError) {
	_, last, err := p.readTime(v)
	return func(s *event.Summary) bool { return !s.ReceivedAt.After(last) }, err
}

// readTime gives the first and the last instant of v, which differ for a date.
func (p *parser) readTime(v value) (first, last time.Time, _ *SyntaxError) {
	if ago, err := event.ParseSpan(v.text); err == nil {
		if p.filter.warning == "" {
			p.filter.warning = event.SpanWarning(v.text)
		}
		return p.now.Add(-ago), p.now.Add(-ago), nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, v.text, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
	}
	text := strings.Replace(strings.ToUpper(v.text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, at, nil
		}
	}
	return first, last, v.syntaxError(fmt.Sprintf("%q is not a time; write a span such as 2h or 7d, "+
		"or a date such as 2026-12-01 or 2026-12-01T09:30", v.text))
}
