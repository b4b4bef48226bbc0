package events

import (
	"context"
	"fmt"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// chosen is the marked events in the list's order, or else the current one.
func (m *Model) chosen() []event.ID {
	if len(m.marks) > 0 {
		ids := slices.Sorted(maps.Keys(m.marks))
		if m.story != nil {
			order := m.listed()
			slices.SortStableFunc(ids, func(a, b event.ID) int { return slices.Index(order, a) - slices.Index(order, b) })
		}
		return ids
	}
	return []event.ID{m.list.current().ID}
}

// selection is the chosen events, to operate on.
func (m *Model) selection() *ops.Selection { return m.selectIDs(m.chosen()) }

func (m *Model) selectIDs(ids []event.ID) *ops.Selection {
	return m.session().SelectMarked(ids, m.filterText())
}

func (m *Model) mark() tea.Cmd {
	m.list.stopFollowing(m.status.Last)
	if id := m.list.current().ID; m.marks[id] {
		delete(m.marks, id)
	} else {
		m.marks[id] = true
	}
	return nil
}

func (m *Model) markAll() tea.Cmd {
	for _, id := range m.listed() {
		m.marks[id] = true
	}
	return nil
}

func (m *Model) askDelete() tea.Cmd {
	selection := m.selection()
	ids := m.chosen()
	what := pretty.Count(len(ids), "marked event")
	if len(m.marks) == 0 {
		what = fmt.Sprintf("#%d", ids[0])
	}
	m.list.stopFollowing(m.status.Last)
	m.question = &question{text: "Delete " + what + " permanently, with any queued delivery?", yes: func(m *Model) tea.Cmd {
		clear(m.marks)
		return m.start("deleting", 0, func(ctx context.Context, _ *job) change {
			deletion, err := selection.PrepareDelete(ctx)
			if err != nil {
				return showResult(nil, err)
			}
			n, err := deletion.Run(ctx)
			return func(m *Model) tea.Cmd {
				if m.search != nil {
					m.search.again = m.newSearch(m.search.text, m.search.volatile)
				}
				return showResult(pretty.Text(pretty.Plain, "deleted "+pretty.Count(n, "event")), err)(m)
			}
		})
	}}
	return nil
}
