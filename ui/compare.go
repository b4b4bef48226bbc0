package ui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/pretty"
)

// comparison is what a diff shows: two events, or two responses.
type comparison struct {
	a, b      *event.Event
	responses bool
	// attempt is the later of two responses to the same event, from 1.
	attempt int
}

func (m *model) compare() tea.Cmd {
	row, options := *m.list.current(), m.options
	responses := m.detail.tab == deliveriesTab
	var other event.ID
	for id := range m.marks {
		if id != row.ID {
			other = max(other, id)
		}
	}
	return m.start("comparing", 0, func(ctx context.Context, _ *job) change {
		c, err := findComparison(ctx, options.Service, row.ID, other, responses)
		if err != nil {
			return report(nil, err)
		}
		return func(m *model) tea.Cmd {
			m.openViewer(&viewer{title: c.title(), comparison: &c})
			return m.showComparison(c)
		}
	})
}

func findComparison(ctx context.Context, service inspector.Service, id, other event.ID, responses bool) (c comparison, err error) {
	if c.b, err = inspector.Event(ctx, service, id); err != nil {
		return c, err
	}
	switch c.responses = responses; {
	case other != 0:
		c.a, err = inspector.Event(ctx, service, other)
		if err == nil && responses && min(len(c.a.Deliveries), len(c.b.Deliveries)) == 0 {
			err = errors.New("both events need a response to compare; [ goes back to their requests")
		}
	case !responses:
		c.a, err = diff.Previous(ctx, service, &c.b.Summary)
	case len(c.b.Deliveries) < 2:
		err = errors.New("comparing responses takes two deliveries; r makes another")
	default:
		c.a, c.attempt = c.b, len(c.b.Deliveries)
	}
	return c, err
}

func (c *comparison) title() pretty.Line {
	switch {
	case c.attempt > 0:
		return pretty.Textf(pretty.Title, "Responses to #%d: attempt %d → %d", c.b.ID, c.attempt-1, c.attempt)
	case c.responses:
		return pretty.Textf(pretty.Title, "Last responses: #%d → #%d", c.a.ID, c.b.ID)
	default:
		return pretty.Textf(pretty.Title, "Diff #%d → #%d", c.a.ID, c.b.ID).Add(pretty.Dim, "  "+c.b.Type)
	}
}

func (c *comparison) sides(a, b *event.Event) (diff.Side, diff.Side) {
	switch {
	case c.attempt > 0:
		return diff.OfDelivery(&a.Deliveries[c.attempt-2]), diff.OfDelivery(&b.Deliveries[c.attempt-1])
	case c.responses:
		return diff.OfDelivery(&a.Deliveries[len(a.Deliveries)-1]), diff.OfDelivery(&b.Deliveries[len(b.Deliveries)-1])
	default:
		return diff.OfEvent(a), diff.OfEvent(b)
	}
}

// showComparison works out the diff for the viewer that is open.
func (m *model) showComparison(c comparison) tea.Cmd {
	v, private, options := m.viewer, m.private, diff.Options{Stable: m.stable, Reveal: m.options.Reveal}
	v.comparison = &c
	return func() tea.Msg {
		a, b := c.a, c.b
		if private {
			a, b = new(pretty.Private(*a)), new(pretty.Private(*b))
		}
		before, after := c.sides(a, b)
		result := diff.Compare(before, after, options)
		return change(func(*model) tea.Cmd {
			if v.comparison == &c { // else a newer one is on its way
				v.title, v.corner, v.lines = c.title(), pretty.Text(pretty.Bold, result.Summary()), result.Lines
				v.refresh()
			}
			return nil
		})
	}
}

func (m *model) toggleStable() tea.Cmd {
	m.stable = !m.stable
	return m.showComparison(*m.viewer.comparison)
}

func (m *model) turnPair(by int) tea.Cmd {
	c := *m.viewer.comparison
	c.attempt += by
	return m.showComparison(c)
}

func noPair(by int) func(*model) string {
	return func(m *model) string {
		c := m.viewer.comparison
		next := c.attempt + by
		return reason(c.attempt == 0 || next < 2 || next > len(c.b.Deliveries), fmt.Sprintf("#%d has no more responses to compare", c.b.ID))
	}
}
