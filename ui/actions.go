package ui

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

// chosen is the marked events in arrival order, or else the current one.
func (m *model) chosen() []event.ID {
	if len(m.marks) > 0 {
		return slices.Sorted(maps.Keys(m.marks))
	}
	return []event.ID{m.list.current().ID}
}

func (m *model) mark() tea.Cmd {
	m.list.leave(m.status.Last)
	if id := m.list.current().ID; m.marks[id] {
		delete(m.marks, id)
	} else {
		m.marks[id] = true
	}
	return nil
}

func (m *model) markAll() tea.Cmd {
	for i := range m.search.len() {
		m.marks[m.search.id(i)] = true
	}
	return nil
}

// withEvent fetches the current event whole, in a command.
func (m *model) withEvent(use func(*event.Event) change) tea.Cmd {
	ctx, service, id := m.ctx, m.options.Service, m.list.current().ID
	return func() tea.Msg {
		e, err := inspector.Event(ctx, service, id)
		if err != nil {
			return report(nil, err)
		}
		return use(e)
	}
}

// maxCopy is about the most that terminals and tmux take through OSC 52.
const maxCopy = 512 << 10

// copied puts text on the clipboard of the terminal, wherever that runs.
func copied(text, what, otherwise string) change {
	return func(m *model) tea.Cmd {
		if len(text) > maxCopy {
			m.sayf(pretty.Warn, "%s is too much for a terminal's clipboard; use %s", pretty.Size(len(text)), otherwise)
			return nil
		}
		m.sayf(pretty.Good, "copied %s", what)
		return tea.SetClipboard(text)
	}
}

func (m *model) copyBody() tea.Cmd {
	return m.withEvent(func(e *event.Event) change {
		return copied(string(e.Body), fmt.Sprintf("the body of #%d, %s", e.ID, pretty.Size(len(e.Body))), fmt.Sprintf("hookloupe show %d --body", e.ID))
	})
}

func (m *model) copyCurl() tea.Cmd {
	reveal := m.options.Reveal && !m.private
	return m.withEvent(func(e *event.Event) change {
		what := fmt.Sprintf("a curl command for #%d", e.ID)
		if clean, removed := e.WithoutCredentials(); !reveal && len(removed) > 0 {
			e, what = &clean, what+", without "+strings.Join(removed, ", ")
		}
		return copied(archive.Curl(e.Request()), what, fmt.Sprintf("hookloupe show %d --curl", e.ID))
	})
}

func (m *model) copyURL() tea.Cmd {
	return copied(m.status.URL(), m.status.URL(), "hookloupe status")(m)
}

func (m *model) order(action inspector.Action, done string) tea.Cmd {
	ctx, service := m.ctx, m.options.Service
	return func() tea.Msg {
		_, err := service.Do(ctx, inspector.Order{Action: action})
		return report(pretty.Text(pretty.Plain, done), err)
	}
}

func (m *model) togglePause() tea.Cmd {
	if m.status.Paused = !m.status.Paused; m.status.Paused {
		return m.order(inspector.Pause, "paused: events wait in the queue; s delivers one, p resumes")
	}
	return m.order(inspector.Resume, "resumed")
}

func (m *model) step() tea.Cmd { return m.order(inspector.Step, "delivering one event; p resumes") }

func (m *model) retry() tea.Cmd {
	service, ids := m.options.Service, slices.Sorted(maps.Keys(m.marks))
	return m.start("retrying", 0, func(ctx context.Context, _ *job) change {
		var err error
		if len(ids) == 0 {
			if ids, err = inspector.Matching(ctx, service, "state:failed"); err != nil {
				return report(nil, err)
			}
		}
		n, err := inspector.DoAll(ctx, service, inspector.Retry, ids)
		return report(pretty.Textf(pretty.Plain, "queued %s again", pretty.Count(n, "failed event")), err)
	})
}

func (m *model) askDelete() tea.Cmd {
	service, ids := m.options.Service, m.chosen()
	what := pretty.Count(len(ids), "marked event")
	if len(m.marks) == 0 {
		what = fmt.Sprintf("#%d", ids[0])
	}
	m.list.leave(m.status.Last)
	m.question = &question{text: "Delete " + what + " for good, with any queued delivery?", yes: func(m *model) tea.Cmd {
		clear(m.marks)
		return m.start("deleting", 0, func(ctx context.Context, _ *job) change {
			n, err := inspector.DoAll(ctx, service, inspector.Delete, ids)
			return func(m *model) tea.Cmd {
				if m.search != nil {
					m.search.again = m.newSearch(m.search.text, m.search.volatile)
				}
				return report(pretty.Text(pretty.Plain, "deleted "+pretty.Count(n, "event")), err)(m)
			}
		})
	}}
	return nil
}

func (m *model) reload() tea.Cmd {
	service := m.options.Service
	admit := func(ctx context.Context, _ *job) change {
		refused, err := inspector.Matching(ctx, service, "state:refused")
		if err != nil {
			return report(nil, err)
		}
		n, err := inspector.DoAll(ctx, service, inspector.Admit, refused)
		return report(pretty.Text(pretty.Good, "accepted "+pretty.Count(n, "event")), err)
	}
	return m.start("reading the secrets", 0, func(ctx context.Context, _ *job) change {
		verifying, err := service.Do(ctx, inspector.Order{Action: inspector.Reload})
		return func(m *model) tea.Cmd {
			if m.detail.showing = (subject{}); verifying == 0 || err != nil {
				return report(pretty.Text(pretty.Plain, "the secrets were read again"), err)(m)
			}
			m.question = &question{
				text: fmt.Sprintf("The new secrets verify %s. Deliver now?", pretty.Count(verifying, "refused event")),
				yes:  func(m *model) tea.Cmd { return m.start("accepting", 0, admit) },
			}
			return nil
		}
	})
}
