package events

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

func (m *Model) promptNote() tea.Cmd {
	m.list.stopFollowing(m.status.Last)
	id := m.list.current().ID
	shown := strings.Join(strings.Fields(m.list.current().Note), " ")
	m.ask(&prompt{
		label: fmt.Sprintf("note on #%d", id),
		hint:  "A note goes into exports, and keeps the event from --retain. Empty removes it",
		accepted: func(m *Model, text string) (tea.Cmd, error) {
			if text == shown { // the stored note may have line ends and credentials that this lacks
				return nil, nil
			}
			if err := event.CheckNote(text); err != nil {
				return nil, err
			}
			return m.saveNote(id, text), nil
		},
	}, shown)
	return nil
}

func (m *Model) saveNote(id event.ID, text string) tea.Cmd {
	ctx, session := m.ctx, m.session()
	done := pretty.Textf(pretty.Plain, "noted on #%d", id)
	if strings.TrimSpace(text) == "" {
		done = pretty.Textf(pretty.Plain, "#%d has no note now", id)
	}
	return func() tea.Msg {
		err := session.SetNote(ctx, id, text)
		return change(func(m *Model) tea.Cmd {
			if m.search != nil { // words are searched in notes too
				m.search.again = m.newSearch(m.search.text, m.search.volatile)
			}
			return showResult(done, err)(m)
		})
	}
}

func cannotNote(m *Model) string {
	if why := noEvent(m); why != "" {
		return why
	}
	return reason(m.private && strings.Contains(m.list.current().Note, event.Mask), "part of this note is masked; press * before you edit it")
}
