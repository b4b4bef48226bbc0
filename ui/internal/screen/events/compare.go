package events

import (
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
	id, from  event.ID
	responses bool
	// attempt is the later of two responses to one event, from 2, and attempts
	// the number that it has. Both are 0 when two events are compared.
	attempt, attempts int
}

// compare opens the diff of the current event with the marked one, or else with the previous of its type.
func (m *Model) compare() tea.Cmd {
	session := m.session()
	id := m.list.current().ID
	options := ops.CompareOptions{Responses: m.detail.tab == deliveriesTab, Stable: m.stable}
	for marked := range m.marks {
		if marked != id {
			options.From = max(options.From, marked)
		}
	}
	return m.start("comparing", 0, func(ctx context.Context, _ *job) change {
		result, err := session.Compare(ctx, id, options)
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
	ctx := m.ctx
	session := m.session()
	v := m.viewer
	wanted := *v.comparison
	wanted.attempt = attempt
	v.comparison = &wanted
	options := ops.CompareOptions{From: wanted.from, Responses: wanted.responses, Attempt: attempt, Stable: m.stable}
	return func() tea.Msg {
		result, err := session.Compare(ctx, wanted.id, options)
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
	c := &comparison{id: to.Event.ID, from: from.Event.ID, responses: to.Response != nil}
	switch {
	case !c.responses:
		v.title = pretty.Textf(pretty.Title, "Diff #%d → #%d", c.from, c.id).Add(pretty.Dim, "  "+to.Event.Type)
	case c.from != c.id:
		v.title = pretty.Textf(pretty.Title, "Last responses: #%d → #%d", c.from, c.id)
	default:
		c.from = 0
		c.attempt = to.Attempt
		c.attempts = to.Event.Attempts
		v.title = pretty.Textf(pretty.Title, "Responses to #%d: attempt %d → %d", c.id, from.Attempt, to.Attempt)
	}
	v.comparison = c
	v.corner = pretty.Text(pretty.Bold, result.Summary())
	v.text.Lines = result.Lines
	if v.text.Width > 0 { // otherwise the first layout is still to come
		v.text.Refresh()
	}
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
