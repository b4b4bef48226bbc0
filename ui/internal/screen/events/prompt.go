package events

import (
	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/internal/widget"
)

// prompt asks for a line of text, in place of the footer.
type prompt struct {
	label, hint string
	// edited, if set, is called after each change, and cancelled then undoes what it did.
	edited    func(*Model, string) error
	cancelled func(*Model)
	// accepted acts on the text. An error keeps the prompt open.
	accepted func(*Model, string) (tea.Cmd, error)

	input *widget.Prompt
}

func (m *Model) ask(p *prompt, text string) {
	p.input = widget.NewPrompt(p.label, p.hint, text)
	m.prompt = p
}

func (m *Model) typeInto(p *prompt, msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch key.String() {
		case "enter":
			m.prompt = nil // first, since accepted may open another
			cmd, err := p.accepted(m, p.input.Text())
			if err != nil {
				p.input.Err = err
				m.prompt = p
			}
			return cmd
		case "esc", "ctrl+c":
			m.prompt = nil
			if p.cancelled != nil {
				p.cancelled(m)
			}
			return nil
		}
	}
	if p.input.Edit(msg) && p.edited != nil {
		p.input.Err = p.edited(m, p.input.Text())
	}
	return nil
}

// question asks before something that cannot be undone.
type question struct {
	text string
	yes  func(*Model) tea.Cmd
	// no may be nil.
	no func(*Model)
}

func (m *Model) confirmWith(key tea.KeyPressMsg) tea.Cmd {
	q := m.question
	m.question = nil
	if key.String() == "y" || key.String() == "Y" {
		return q.yes(m)
	}
	if q.no != nil {
		q.no(m)
	}
	return nil
}
