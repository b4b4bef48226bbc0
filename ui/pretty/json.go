package pretty

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxDepth = 1000
	// checkedSize is how much JSON is checked before any is shown. A fault
	// beyond it is reported where it stands.
	checkedSize = 1 << 20
)

// container is an object or array that has been opened. It never changes, so
// copies of a cursor share it.
type container struct {
	parent      *container
	step        step // its place in parent
	line, depth int
	array       bool
}

// step is a member's place: where its key starts, and its number from 1.
type step struct{ key, number int }

type expectation uint8

const (
	wantValue expectation = iota
	wantMember
	wantClose
	inKey
	inString
	inDigits
	wantComma
)

type jsonState struct {
	expect expectation
	inside *container
	edge   *container // what the present line opens or closes, if anything
	step   step
	end    int // of the number being read
	fault  string
}

// jsonFault says why text cannot be shown as JSON, or returns "".
func jsonFault(text string) string {
	var c cursor
	var piece Line
	for sections := []section{{syntax: jsonText, text: text}}; !c.done && !c.broken && c.pos < checkedSize; {
		piece, _ = c.read(sections, nil, piece[:0])
	}
	if text = strings.TrimSpace(text); !c.broken && !c.done && text[len(text)-1] != closerOf(text[0]) {
		return "broken JSON: it ends too soon"
	}
	return c.json.fault
}

func closerOf(opener byte) byte {
	switch opener {
	case '{':
		return '}'
	case '[':
		return ']'
	}
	return opener
}

func byteAt(text string, pos int) byte {
	if pos < len(text) {
		return text[pos]
	}
	return 0
}

func (c *cursor) readJSON(text string, folds *folds, out Line) Line {
	j := &c.json
	if !c.midLine {
		j.edge, c.midLine = nil, true
	}
	for limit := c.pos + pieceSize; c.midLine && c.pos < limit; {
		ok := true
		switch j.expect {
		case wantMember:
			out, ok = c.readMember(text, out)
		case wantValue:
			out, ok = c.readValue(text, folds, out)
		case inKey, inString:
			out, ok = c.readQuoted(text, c.pos, out)
		case inDigits:
			end := min(j.end, limit)
			if out, c.pos = out.push(Number, text[c.pos:end]), end; end == j.end {
				j.expect = wantComma
			}
		case wantClose:
			out = out.push(Plain, indentation(j.inside.depth-1)).push(Dim, text[c.pos:c.pos+1])
			j.edge, j.step, j.inside, j.expect = j.inside, j.inside.step, j.inside.parent, wantComma
			c.pos++
		case wantComma:
			out, ok = c.readComma(text, out)
		}
		if !ok {
			return c.fail(text, out)
		}
	}
	return out
}

// fail gives the reason in place, and goes on raw in the same line.
func (c *cursor) fail(text string, out Line) Line {
	switch {
	case c.json.fault != "":
	case c.pos >= len(text):
		c.json.fault = "broken JSON: it ends too soon"
	default:
		c.json.fault = fmt.Sprintf("broken JSON at byte %d", c.pos+1)
	}
	c.broken, c.midLine = true, c.pos < len(text)
	return out.push(Warn, " ("+c.json.fault+"; the rest is shown raw) ")
}

func (c *cursor) readMember(text string, out Line) (Line, bool) {
	j := &c.json
	c.pos = skipBlanks(text, c.pos)
	j.step = step{c.pos, j.step.number + 1}
	out = out.push(Plain, indentation(j.inside.depth))
	if j.inside.array {
		j.expect = wantValue
		return out, true
	}
	if byteAt(text, c.pos) != '"' {
		return out, false
	}
	j.expect = inKey
	return c.readQuoted(text, c.pos+1, out)
}

func (c *cursor) readValue(text string, folds *folds, out Line) (Line, bool) {
	j := &c.json
	c.pos = skipBlanks(text, c.pos)
	switch first := byteAt(text, c.pos); first {
	case '"':
		j.expect = inString
		return c.readQuoted(text, c.pos+1, out)
	case '{', '[':
		return c.readOpener(text, folds, out)
	case 't', 'f', 'n':
		for _, word := range [...]string{"true", "false", "null"} {
			if strings.HasPrefix(text[c.pos:], word) {
				c.pos, j.expect = c.pos+len(word), wantComma
				return out.push(Literal, word), true
			}
		}
	}
	j.expect, j.end = inDigits, numberEnd(text, c.pos)
	return out, j.end > c.pos
}

// numberEnd returns where the number at pos ends; pos if there is none.
func numberEnd(text string, pos int) int {
	digits := func(i int) int {
		for byteAt(text, i)-'0' <= 9 {
			i++
		}
		return i
	}
	start := pos
	if byteAt(text, start) == '-' {
		start++
	}
	end := digits(start)
	if end == start || text[start] == '0' && end > start+1 {
		return pos
	}
	if byteAt(text, end) == '.' && digits(end+1) > end+1 {
		end = digits(end + 1)
	}
	if byteAt(text, end)|0x20 == 'e' {
		if start = end + 1; byteAt(text, start) == '+' || byteAt(text, start) == '-' {
			start++
		}
		if digits(start) > start {
			end = digits(start)
		}
	}
	return end
}

func (c *cursor) readOpener(text string, folds *folds, out Line) (Line, bool) {
	j := &c.json
	depth := 1
	if j.inside != nil {
		depth += j.inside.depth
	}
	if depth > maxDepth {
		j.fault = "JSON nested deeper than 1,000 levels"
		return out, false
	}
	opener, array := text[c.pos:c.pos+1], text[c.pos] == '['
	out = out.push(Dim, opener)
	c.pos = skipBlanks(text, c.pos+1)
	if byteAt(text, c.pos) == closerOf(opener[0]) {
		c.pos, j.expect = c.pos+1, wantComma
		return out.push(Dim, text[c.pos-1:c.pos]), true
	}
	if c.pos == len(text) {
		return out, false
	}
	j.edge = &container{parent: j.inside, step: j.step, line: c.line, depth: depth, array: array}
	if extent, ok := folds.hides(c.section, j.edge, text, c.pos); ok {
		noun := "key"
		if array {
			noun = "item"
		}
		c.pos, j.expect = extent.end, wantComma
		return out.push(Dim, "… "+Count(extent.members, noun)+text[c.pos-1:c.pos]), true
	}
	j.inside, j.step, j.expect, c.midLine = j.edge, step{}, wantMember, false
	return out, true
}

func (c *cursor) readComma(text string, out Line) (Line, bool) {
	j := &c.json
	c.pos = skipBlanks(text, c.pos)
	switch next := byteAt(text, c.pos); {
	case j.inside == nil:
		c.midLine = false
		return out, c.pos == len(text)
	case next == ',':
		c.pos, j.expect, c.midLine = c.pos+1, wantMember, false
		return out.push(Dim, ","), c.pos < len(text)
	case next == ']' && j.inside.array, next == '}' && !j.inside.array:
		j.expect, c.midLine = wantClose, false
		return out, true
	}
	return out, false
}

// readQuoted reads a piece of a key or string, whose content goes on at i.
func (c *cursor) readQuoted(text string, i int, out Line) (Line, bool) {
	j, role := &c.json, String
	if j.expect == inKey {
		role = Key
	}
	for end := pieceEnd(text, i); i < end && text[i] != '"'; {
		switch b := text[i]; {
		case b < ' ':
			out, c.pos = out.add(role, text[c.pos:i]), i
			return out, false
		case b != '\\':
			i++
		case strings.IndexByte(`"\/bfnrt`, byteAt(text, i+1)) >= 0:
			i += 2
		default:
			r, size := unicodeEscape(text[i:])
			if size == 0 {
				out, c.pos = out.add(role, text[c.pos:i]), i
				return out, false
			}
			// What would end the string, or is no character, stays an escape.
			if r >= ' ' && r != '"' && r != '\\' && r != 0x7f && !utf16.IsSurrogate(r) {
				out, c.pos = out.add(role, text[c.pos:i]).add(role, string(r)), i+size
			}
			i += size
		}
	}
	if byteAt(text, i) != '"' {
		out, c.pos = out.add(role, text[c.pos:i]), i
		return out, i < len(text)
	}
	out, c.pos = out.add(role, text[c.pos:i+1]), i+1
	if role == String {
		j.expect = wantComma
		return out, true
	}
	if c.pos = skipBlanks(text, c.pos); byteAt(text, c.pos) != ':' {
		return out, false
	}
	c.pos, j.expect = c.pos+1, wantValue
	return out.push(Dim, ": "), true
}

// unicodeEscape decodes \uXXXX, or a surrogate pair of them. Size 0 means none.
func unicodeEscape(text string) (r rune, size int) {
	unit := func(text string) rune {
		if len(text) < 6 || text[:2] != `\u` {
			return -1
		}
		n, err := strconv.ParseUint(text[2:6], 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	if r = unit(text); r < 0 {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		if pair := utf16.DecodeRune(r, unit(text[6:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}
