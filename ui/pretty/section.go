package pretty

import (
	"strings"
	"unicode/utf8"
)

// pieceSize bounds the bytes that are formatted in one step, so that a page of
// a long line costs no more than a page of short ones.
const pieceSize = 1024

type syntax uint8

const (
	labelOnly syntax = iota // the label alone
	plainText
	rawText
	jsonText
	xmlText
	hexText
)

// section is a run of content in one syntax: a body, a field or a part.
type section struct {
	syntax syntax
	label  Line // shown before the text, on its first line
	text   string
	path   string
}

// cursor is a place in a list of sections. A copy resumes the reading there.
type cursor struct {
	section, pos int
	line         int  // the pos at which the current line began
	begun        bool // the section's label has been read
	midLine      bool // the line goes on in the next piece
	done         bool // the section has been read to its end
	broken       bool // the syntax failed, and the rest is raw
	json         jsonState
	xml          xmlState
}

// read appends the next piece to out: a line, or a bounded part of a long
// one. It reports false at the end. Each line moves the cursor's pos or section.
func (c *cursor) read(sections []section, folds *folds, out Line) (Line, bool) {
	if c.done {
		if c.section+1 >= len(sections) {
			return out, false
		}
		*c = cursor{section: c.section + 1}
	}
	if c.section >= len(sections) {
		return out, false
	}
	s := &sections[c.section]
	if !c.midLine {
		c.line = c.pos
	}
	if !c.begun {
		out = append(out, s.label...)
		c.begun = true
	}
	switch {
	case c.broken || s.syntax == rawText:
		out = c.readText(s.text, true, out)
	case s.syntax == jsonText:
		out = c.readJSON(s.text, folds, out)
	case s.syntax == xmlText:
		out = c.readXML(s.text, out)
	case s.syntax == hexText:
		out = append(out, hexRow(s.text, c.pos, 16)...)
		c.pos = min(c.pos+16, len(s.text))
	default:
		out = c.readText(s.text, false, out)
	}
	c.done = c.pos == len(s.text) && !c.midLine
	return out, true
}

func (c *cursor) readText(text string, raw bool, out Line) Line {
	piece := text[c.pos:pieceEnd(text, c.pos)]
	if i := strings.IndexByte(piece, '\n'); i >= 0 {
		piece = piece[:i+1]
	}
	c.pos += len(piece)
	c.midLine = c.pos < len(text) && !strings.HasSuffix(piece, "\n")
	if raw {
		return out.add(Plain, piece)
	}
	return out.add(Plain, readable(piece))
}

// readable drops a line's end and turns its tabs into blanks.
func readable(piece string) string {
	if line, ok := strings.CutSuffix(piece, "\n"); ok {
		piece = strings.TrimSuffix(line, "\r")
	}
	return strings.ReplaceAll(piece, "\t", "    ")
}

// pieceEnd returns the end of the piece that starts at pos. It never splits a character or a CRLF.
func pieceEnd(text string, pos int) int {
	end := min(pos+pieceSize, len(text))
	for range utf8.UTFMax {
		if end < len(text) && (!utf8.RuneStart(text[end]) || text[end] == '\n') {
			end++
		}
	}
	return end
}

func skipBlanks(text string, pos int) int {
	for pos < len(text) && text[pos] <= ' ' && (text[pos] == ' ' || text[pos] == '\n' || text[pos] == '\t' || text[pos] == '\r') {
		pos++
	}
	return pos
}

// blanks is the deepest indent; more would leave no room for the text.
var blanks = strings.Repeat(" ", 64)

func indentation(depth int) string { return blanks[:min(2*depth, len(blanks))] }
