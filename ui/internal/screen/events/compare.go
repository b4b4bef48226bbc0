package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// comparison is what an open diff compares.
type comparison struct {
	id, from        event.ID
	responses, sent bool
	// attempt is the later of two responses to one event, from 2, and attempts
	// the number that it has. Both are 0 when two events are compared.
	attempt, attempts int
}

// compare opens the diff of the current event with the marked one, or else with the previous of its
// subject or its type that the list shows.
func (m *Model) compare() tea.Cmd {
	id := m.list.current().ID
	options := ops.CompareOptions{Responses: m.diffsResponses(), Stable: m.stable, Subject: true, Filter: m.filterText()}
	if m.story != nil {
		options.Among = m.listed()
	}
	for marked := range m.marks {
		if marked != id {
			options.From = max(options.From, marked)
		}
	}
	return m.openDiff(id, options)
}

// diffsResponses reports whether the user is reading the responses. From the list, a diff is always of requests.
func (m *Model) diffsResponses() bool { return m.inDetail && m.detail.tab == deliveriesTab }

func (m *Model) compareSent() tea.Cmd {
	return m.openDiff(m.list.current().ID, ops.CompareOptions{Sent: true, Stable: m.stable})
}

func neverSent(m *Model) string {
	return cmp.Or(noEvent(m), reason(m.list.current() != nil && m.list.current().Attempts == 0, "this event has not been sent; r sends it"))
}

func (m *Model) openDiff(id event.ID, options ops.CompareOptions) tea.Cmd {
	session := m.session()
	ctx := m.comparing.next(m.ctx)
	cancel := m.comparing.cancel
	return m.startOpening("comparing", func(job context.Context, _ *job) change {
		defer context.AfterFunc(job, cancel)()
		result, err := session.Compare(ctx, id, options)
		if ctx.Err() != nil {
			return func(*Model) tea.Cmd { return nil }
		}
		if tooFew := new(ops.TooFewResponsesError); errors.As(err, &tooFew) {
			err = fmt.Errorf("%w; r replays it, and [ goes back to the requests", err)
		}
		if err != nil {
			return showResult(nil, err)
		}
		return func(m *Model) tea.Cmd {
			v := newViewer(nil, nil)
			m.openViewer(v)
			v.showDiff(result)
			if m.session().View() != session.View() { // the user pressed * meanwhile
				v.text.Lines = nil
				v.text.Doc = nil
				return m.recompare(v.comparison.attempt)
			}
			return nil
		}
	})
}

// recompare computes the open diff again, with the screen's present settings.
func (m *Model) recompare(attempt int) tea.Cmd {
	ctx := m.comparing.next(m.ctx)
	session := m.session()
	v := m.viewer
	wanted := *v.comparison
	wanted.attempt = attempt
	v.comparison = &wanted
	options := ops.CompareOptions{From: wanted.from, Responses: wanted.responses, Sent: wanted.sent, Attempt: attempt, Stable: m.stable}
	return func() tea.Msg {
		result, err := session.Compare(ctx, wanted.id, options)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return showResult(nil, err)
		}
		return change(func(*Model) tea.Cmd {
			if v.comparison == &wanted { // otherwise a newer one is being computed
				v.showDiff(result)
			}
			return nil
		})
	}
}

func (v *viewer) showDiff(result *ops.Comparison) {
	from, to := &result.From, &result.To
	c := &comparison{id: to.Event.ID, from: from.Event.ID, responses: to.Response != nil, sent: to.Sent}
	sides := fmt.Sprintf("the requests #%d and #%d", c.from, c.id)
	switch {
	case c.sent:
		sides = fmt.Sprintf("#%d and the request of attempt %d", c.id, to.Attempt)
		v.title = pretty.Textf(pretty.Title, "Diff #%d: as it arrived → as sent in attempt %d", c.id, to.Attempt)
	case !c.responses:
		v.title = pretty.Textf(pretty.Title, "Diff #%d → #%d", c.from, c.id).Add(pretty.Dim, "  "+to.Event.Type)
	case c.from != c.id:
		sides = fmt.Sprintf("the last responses to #%d and #%d", c.from, c.id)
		v.title = pretty.Textf(pretty.Title, "Last responses: #%d → #%d", c.from, c.id)
	default:
		sides = fmt.Sprintf("the responses to attempts %d and %d", from.Attempt, to.Attempt)
		c.from = 0
		c.attempt = to.Attempt
		c.attempts = to.Event.Attempts
		v.title = pretty.Textf(pretty.Title, "Responses to #%d: attempt %d → %d", c.id, from.Attempt, to.Attempt)
	}
	v.comparison = c
	v.corner = pretty.Text(pretty.Bold, result.Summary())
	v.text.Lines = result.Lines
	if result.Same() {
		v.text.Lines = func(width int) []pretty.Line { return append(noDifference(sides, result), result.Lines(width)...) }
	}
	if v.text.Width > 0 { // otherwise the first layout is still to come
		v.text.Refresh()
	}
}

// noDifference says in words what an empty diff means.
func noDifference(sides string, result *ops.Comparison) []pretty.Line {
	line := pretty.Text(pretty.Bold, "No difference").Add(pretty.Plain, " between "+sides)
	if result.Hidden > 0 {
		line = line.Add(pretty.Plain, ", apart from ids and times; i shows those")
	}
	lines := []pretty.Line{line.Add(pretty.Plain, "."), nil}
	if to := &result.To; to.Event.DuplicateOf != 0 && to.Event.ID != result.From.Event.ID {
		lines = append(lines, pretty.Textf(pretty.Dim, "#%d is a duplicate of #%d. To compare it with another event, mark that one with m.",
			to.Event.ID, to.Event.DuplicateOf), nil)
	}
	return lines
}

func (m *Model) toggleStable() tea.Cmd {
	m.stable = !m.stable
	return m.recompare(m.viewer.comparison.attempt)
}

// shiftPair moves to an earlier or a later pair of responses.
func (m *Model) shiftPair(by int) tea.Cmd { return m.recompare(m.viewer.comparison.attempt + by) }

func noPair(by int) func(*Model) string {
	return func(m *Model) string {
		c := m.viewer.comparison
		next := c.attempt + by
		return reason(c.attempt == 0 || next < 2 || next > c.attempts, fmt.Sprintf("#%d has no more responses to compare", c.id))
	}
}
