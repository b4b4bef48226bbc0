package events

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/editor"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (m *Model) promptSet() tea.Cmd {
	ids := m.chosen()
	path := "body."
	if p := &m.detail.pager; m.inDetail && p.Doc != nil && p.Doc.Path(p.Cursor) != "" {
		path = p.Doc.Path(p.Cursor) + "="
	}
	m.ask(&prompt{
		label: "set", hint: `PATH=JSON, such as body.amount=0 or header.x-tag="b"; the original stays as it is`,
		accepted: func(m *Model, text string) (tea.Cmd, error) {
			assignment, err := editor.Parse(text)
			if err != nil {
				return nil, err
			}
			return m.send(
				ids, "",
				func(_ event.ID, r verify.Request) (verify.Request, error) { return editor.Set(r, assignment) },
			), nil
		},
	}, path)
	return nil
}

// edit opens the body in the user's editor. A draft that could not be sent is
// opened again, so that no typing is lost.
func (m *Model) edit() tea.Cmd {
	id := m.list.current().ID
	if m.private {
		m.sayf(pretty.Warn, "the editor would show what is masked; press * first, or set one field with E")
		return nil
	}
	if m.draft != nil && m.draftOf == id {
		return m.openEditor()
	}
	ctx := m.ctx
	session := m.session()
	return func() tea.Msg {
		draft, err := session.Draft(ctx, id)
		if err != nil {
			return showResult(nil, err)
		}
		return change(func(m *Model) tea.Cmd {
			m.discardDraft()
			m.draft = draft
			m.draftOf = id
			return m.openEditor()
		})
	}
}

func (m *Model) openEditor() tea.Cmd {
	draft := m.draft
	id := m.draftOf
	cmd, err := draft.Command()
	if err != nil {
		return showResult(nil, err)(m)
	}
	m.list.stopFollowing(m.status.Last)
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		if err != nil {
			return showResult(nil, fmt.Errorf("the editor ended with %w, so nothing was sent", err))
		}
		edited, err := draft.Read()
		if err != nil && !errors.Is(err, editor.ErrCancelled) {
			return showResult(nil, fmt.Errorf("%w; e opens it again", err))
		}
		return change(func(m *Model) tea.Cmd {
			m.discardDraft()
			if err != nil {
				return showResult(nil, err)(m)
			}
			return m.send([]event.ID{id}, "", func(event.ID, verify.Request) (verify.Request, error) { return edited, nil })
		})
	})
}

func (m *Model) discardDraft() {
	if m.draft != nil {
		m.draft.Discard()
		m.draft = nil
	}
}
