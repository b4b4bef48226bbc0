// Package pretty turns events into lines that are safe on a terminal. Text
// enters a Line only through Add, which escapes it, so a sender's text stays
// text. The package does not import Bubble Tea, so the commands use it too.
package pretty

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"hookloupe/storage/event"
)

// Role is what a piece of text means; a Theme decides how that looks.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Dim
	Bold
	Accent
	Title
	Good
	Warn
	Bad
	Key
	String
	Number
	Literal
	Escaped // the escape sequence for a character that is not safe to show
	Selected
	Match
	roles
)

type span struct {
	text string
	role Role
}

// Line is one row of styled, safe text. The zero value is an empty line.
type Line []span

// Text starts a line.
func Text(role Role, text string) Line { return Line(nil).Add(role, text) }

// Textf starts a line with formatted text.
func Textf(role Role, format string, args ...any) Line {
	return Text(role, fmt.Sprintf(format, args...))
}

// Add returns the line with text appended. Unsafe characters and invalid
// UTF-8 are escaped. The receiver is not modified.
func (l Line) Add(role Role, text string) Line { return l[:len(l):len(l)].add(role, text) }

// add is Add for a line that the caller owns: it may write to spare capacity.
func (l Line) add(role Role, text string) Line {
	start := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if invalid := r == utf8.RuneError && size == 1; invalid || event.Unsafe(r) || r == '\ufeff' {
			l = l.push(role, text[start:i]).push(Escaped, escape(r, text[i], invalid))
			start = i + size
		}
		i += size
	}
	return l.push(role, text[start:])
}

// Addf is Add with formatting.
func (l Line) Addf(role Role, format string, args ...any) Line {
	return l.Add(role, fmt.Sprintf(format, args...))
}

func (l Line) push(role Role, text string) Line {
	if text == "" {
		return l
	}
	return append(l, span{text, role})
}

var escapedBytes = func() (table [256]string) {
	for i := range table {
		table[i] = fmt.Sprintf(`\x%02x`, i)
	}
	return table
}()

func escape(r rune, first byte, invalid bool) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case invalid || r < 0x80:
		return escapedBytes[first]
	default:
		return fmt.Sprintf(`\u%04x`, r)
	}
}

// Join returns the line with others appended.
func (l Line) Join(others ...Line) Line {
	l = l[:len(l):len(l)]
	for _, other := range others {
		l = append(l, other...)
	}
	return l
}

// As returns the line all in one role.
func (l Line) As(role Role) Line { return Line(nil).push(role, l.String()) }

// String is the line without styles.
func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Safe returns text with every unsafe character escaped, including line ends.
func Safe(text string) string { return Text(Plain, text).String() }
