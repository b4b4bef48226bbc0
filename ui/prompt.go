package ui

import (
	"errors"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/filter"
	"hookloupe/ui/pretty"
)

// prompt asks for a line of text in place of the keys.
type prompt struct {
	label, hint string
	// edited, if set, hears of each change; cancelled then undoes what it did.
	edited    func(*model, string) error
	cancelled func(*model)
	// accepted acts on the text. An error keeps the prompt open.
	accepted func(*model, string) (tea.Cmd, error)

	input   textinput.Model
	mistake error
}

func (m *model) ask(p *prompt, text string) {
	p.input = textinput.New()
	p.input.SetVirtualCursor(false)
	p.input.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	p.input.SetValue(text)
	p.input.Focus()
	m.prompt = p
}

func (m *model) typeInto(p *prompt, msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		switch key.String() {
		case "enter":
			m.prompt = nil // first, since accepted may open another
			cmd, err := p.accepted(m, p.input.Value())
			if p.mistake = err; err != nil {
				m.prompt = p
			}
			return cmd
		case "esc", "ctrl+c":
			if m.prompt = nil; p.cancelled != nil {
				p.cancelled(m)
			}
			return nil
		}
	}
	before := p.input.Value()
	p.input, _ = p.input.Update(msg)
	if text := p.input.Value(); text != before {
		if p.mistake = nil; p.edited != nil {
			p.mistake = p.edited(m, text)
		}
	}
	return nil
}

// message is the hint, or what is wrong with the text.
func (p *prompt) message() pretty.Line {
	var syntax *filter.SyntaxError
	switch {
	case errors.As(p.mistake, &syntax):
		return pretty.Text(pretty.Bad, " ✗ "+syntax.Message)
	case p.mistake != nil:
		return pretty.Text(pretty.Bad, " ✗ "+p.mistake.Error())
	default:
		return pretty.Text(pretty.Dim, " "+p.hint)
	}
}

// line draws the text with its cursor, and marks the place of a mistake.
func (p *prompt) line(width int) pretty.Line {
	syntax := new(filter.SyntaxError)
	errors.As(p.mistake, &syntax)
	line, runes, cursor := pretty.Text(pretty.Title, " "+p.label+" › "), []rune(p.input.Value()+" "), p.input.Position()
	first, room := cursor, width-line.Width()-2
	for ; first > 0 && room > 1; first-- { // as much before the cursor as fits
		room -= pretty.Text(pretty.Plain, string(runes[first-1])).Width()
	}
	offset := len(string(runes[:first]))
	for i, r := range runes[first:min(len(runes), first+width)] {
		role := pretty.Plain
		if first+i == cursor {
			role = pretty.Selected
		} else if syntax.Start <= offset && offset < syntax.End {
			role = pretty.Match
		}
		line, offset = line.Add(role, string(r)), offset+utf8.RuneLen(r)
	}
	return line.Cut(width)
}

// question asks before something that cannot be undone.
type question struct {
	text string
	yes  func(*model) tea.Cmd
}

func (m *model) answer(key tea.KeyPressMsg) tea.Cmd {
	q := m.question
	if m.question = nil; key.String() == "y" || key.String() == "Y" {
		return q.yes(m)
	}
	return nil
}
