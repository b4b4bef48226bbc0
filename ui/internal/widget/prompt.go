package widget

import (
	"errors"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/filter"
	"hookloupe/ui/pretty"
)

// Prompt asks for one line of text.
type Prompt struct {
	Label, Hint string
	// Err is what is wrong with the text. It is shown instead of the hint.
	Err error

	input textinput.Model
}

// NewPrompt returns a prompt that starts with the given text.
func NewPrompt(label, hint, text string) *Prompt {
	input := textinput.New()
	input.SetVirtualCursor(false)
	input.KeyMap.Paste.SetEnabled(false) // it would run a clipboard program; the terminal's own paste works
	input.SetValue(text)
	input.Focus()
	return &Prompt{Label: label, Hint: hint, input: input}
}

// Text is what the prompt holds now.
func (p *Prompt) Text() string { return p.input.Value() }

// Edit applies a key or a paste, and reports whether the text changed. A change clears Err.
func (p *Prompt) Edit(msg tea.Msg) bool {
	before := p.Text()
	p.input, _ = p.input.Update(msg)
	if p.Text() == before {
		return false
	}
	p.Err = nil
	return true
}

// Message is the hint, or what is wrong with the text.
func (p *Prompt) Message() pretty.Line {
	var syntax *filter.SyntaxError
	switch {
	case errors.As(p.Err, &syntax):
		return pretty.Text(pretty.Bad, " ✗ "+syntax.Message)
	case p.Err != nil:
		return pretty.Text(pretty.Bad, " ✗ "+p.Err.Error())
	default:
		return pretty.Text(pretty.Dim, " "+p.Hint)
	}
}

// Line draws the text with its cursor, and marks the position of a syntax error.
func (p *Prompt) Line(width int) pretty.Line {
	syntax := new(filter.SyntaxError)
	errors.As(p.Err, &syntax)
	line := pretty.Text(pretty.Title, " "+p.Label+" › ")
	runes := []rune(p.input.Value() + " ")
	cursor := p.input.Position()
	first := cursor
	room := width - line.Width() - 2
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
		line = line.Add(role, string(r))
		offset += utf8.RuneLen(r)
	}
	return line.Cut(width)
}
