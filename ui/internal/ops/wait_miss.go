package ops

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/verify"
)

// Miss is an event that arrived during a wait, and did not end it.
type Miss struct {
	event.Summary
	// Failed holds the terms that the event fails: with OR, those of the side that it fails
	// least. It is empty if the event matches, but is still queued.
	Failed []FailedTerm
	// Cause says why its delivery went wrong, if it did.
	Cause string
}

// FailedTerm is a term of a filter that an event does not match.
type FailedTerm struct {
	Term string
	// Key is the term's key, if Has could be read for it.
	Key string
	// Has holds the start of the event's first values for the key.
	Has []string
}

// maxHas and maxHasLength bound FailedTerm.Has.
const maxHas, maxHasLength = 16, 4 << 10

// maxMisses bounds the events that a wait explains.
const maxMisses = 10

func (w *waiter) timedOut(ctx context.Context) (Waited, error) {
	result, session := w.result(), w.selection.session
	status, err := session.service.Status(ctx)
	if err != nil {
		return result, err
	}
	result.TimedOut, result.Listening, result.Paused, result.DB = true, status.Listening, status.Paused, status.DB
	if result.Last <= w.after {
		return result, nil
	}
	q := storage.Query{From: w.after + 1, To: result.Last, Backward: true, Whole: true, Limit: maxMisses + len(w.matched) + 1}
	for e, err := range inspector.Events(ctx, session.service, q) {
		if err != nil {
			return result, err
		}
		if w.matched[e.ID] {
			continue
		}
		if result.MoreMisses = len(result.Misses) == maxMisses; result.MoreMisses {
			break
		}
		tested, shown := e, session.view.event(e)
		if session.view.guarded() {
			tested = shown
		}
		result.Misses = append(result.Misses, Miss{Summary: shown.Summary, Failed: w.selection.failedTerms(tested, shown), Cause: session.view.cause(e).Summary})
	}
	slices.Reverse(result.Misses)
	return result, nil
}

// failedTerms tests the terms on tested, and takes the values from shown.
func (sel *Selection) failedTerms(tested, shown *event.Event) (fewest []FailedTerm) {
	for i, side := range sel.filter.Alternatives() {
		var failed []FailedTerm
		for _, term := range side.Terms() {
			if alone, _ := filter.Parse(term, sel.made); !alone.Match(tested) { // the whole filter is valid
				key, has := valuesFor(term, shown)
				failed = append(failed, FailedTerm{term, key, has})
			}
		}
		if i == 0 || len(failed) < len(fewest) {
			fewest = failed
		}
	}
	return fewest
}

// valuesFor returns a term's key and e's values for it, or nothing for a word or a time.
func valuesFor(term string, e *event.Event) (key string, values []string) {
	key, _, _ = strings.Cut(strings.TrimPrefix(term, "-"), ":")
	part, name, _ := strings.Cut(key, ".")
	if field := strings.ToLower(part) + "." + name; key != term && verify.CheckField(field) == nil {
		r := e.Request()
		if verify.IsGzip(r.Body) {
			r.Body, _ = verify.Inflate(r.Body) // without it, there are no values
		}
		r.EachField(field, func(value string) bool {
			values = append(values, strings.Clone(value[:min(len(value), maxHasLength)]))
			return len(values) < maxHas
		})
		return key, values
	}
	status := ""
	if e.Status != 0 {
		status = strconv.Itoa(e.Status)
	}
	value, known := map[string]string{
		"provider": e.Provider, "method": e.Method, "event_id": e.EventID, "type": e.Type, "subject": e.Subject.Name,
		"path": verify.SplitURL(e.URL).Path, "state": string(e.State), "verdict": string(e.Verdict), "status": status,
		"size": strconv.FormatInt(e.Size, 10),
	}[strings.ToLower(key)]
	switch {
	case !known || key == strings.TrimPrefix(term, "-"):
		return "", nil
	case value == "":
		return key, nil
	}
	return key, []string{value}
}
