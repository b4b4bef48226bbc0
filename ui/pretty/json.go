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
	// checkedSize is how much JSON is checked before any is shown. A syntax
	// error after that is reported inline, where it occurs.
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
	expect      expectation
	inside      *container
	edge        *container // what the current line opens or closes, if anything
	step        step
	end         int // of the number being read
	syntaxError string
}

// jsonSyntaxError says why text cannot be shown as JSON, or returns "".
func jsonSyntaxError(text string) string {
	var c cursor
	var piece Line
	for sections := []section{{syntax: jsonText, text: text}}; !c.done && !c.broken && c.pos < checkedSize; {
		piece, _ = c.read(sections, nil, piece[:0])
	}
	text = strings.TrimSpace(text)
	if !c.broken && !c.done && text[len(text)-1] != closerOf(text[0]) {
		return "broken JSON: it ends too soon"
	}
	return c.json.syntaxError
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
		j.edge = nil
		c.midLine = true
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
			out = out.push(Number, text[c.pos:end])
			c.pos = end
			if end == j.end {
				j.expect = wantComma
			}
		case wantClose:
			out = out.push(Plain, indentation(j.inside.depth-1)).push(Dim, text[c.pos:c.pos+1])
			j.edge = j.inside
			j.step = j.edge.step
			j.inside = j.edge.parent
			j.expect = wantComma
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

// fail appends the syntax error to the line, and switches to raw text for the rest.
func (c *cursor) fail(text string, out Line) Line {
	switch {
	case c.json.syntaxError != "":
	case c.pos >= len(text):
		c.json.syntaxError = "broken JSON: it ends too soon"
	default:
		c.json.syntaxError = fmt.Sprintf("broken JSON at byte %d", c.pos+1)
	}
	c.broken = true
	c.midLine = c.pos < len(text)
	return out.push(Warn, " ("+c.json.syntaxError+"; the rest is shown raw) ")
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
				c.pos += len(word)
				j.expect = wantComma
				return out.push(Literal, word), true
			}
		}
	}
	j.expect = inDigits
	j.end = numberEnd(text, c.pos)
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
		start = end + 1
		if byteAt(text, start) == '+' || byteAt(text, start) == '-' {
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
		j.syntaxError = "JSON nested deeper than 1,000 levels"
		return out, false
	}
	opener, array := text[c.pos:c.pos+1], text[c.pos] == '['
	out = out.push(Dim, opener)
	c.pos = skipBlanks(text, c.pos+1)
	if byteAt(text, c.pos) == closerOf(opener[0]) {
		c.pos++
		j.expect = wantComma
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
		c.pos = extent.end
		j.expect = wantComma
		return out.push(Dim, "… "+Count(extent.members, noun)+text[c.pos-1:c.pos]), true
	}
	j.inside = j.edge
	j.step = step{}
	j.expect = wantMember
	c.midLine = false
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
		c.pos++
		j.expect = wantMember
		c.midLine = false
		return out.push(Dim, ","), c.pos < len(text)
	case next == ']' && j.inside.array, next == '}' && !j.inside.array:
		j.expect = wantClose
		c.midLine = false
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
			out = out.add(role, text[c.pos:i])
			c.pos = i
			return out, false
		case b != '\\':
			i++
		case strings.IndexByte(`"\/bfnrt`, byteAt(text, i+1)) >= 0:
			i += 2
		default:
			r, size := unicodeEscape(text[i:])
			if size == 0 {
				out = out.add(role, text[c.pos:i])
				c.pos = i
				return out, false
			}
			// Quotes, backslashes, control characters and lone surrogates stay escaped.
			if r >= ' ' && r != '"' && r != '\\' && r != 0x7f && !utf16.IsSurrogate(r) {
				out = out.add(role, text[c.pos:i]).add(role, string(r))
				c.pos = i + size
			}
			i += size
		}
	}
	if byteAt(text, i) != '"' {
		out = out.add(role, text[c.pos:i])
		c.pos = i
		return out, i < len(text)
	}
	out = out.add(role, text[c.pos:i+1])
	c.pos = i + 1
	if role == String {
		j.expect = wantComma
		return out, true
	}
	c.pos = skipBlanks(text, c.pos)
	if byteAt(text, c.pos) != ':' {
		return out, false
	}
	c.pos++
	j.expect = wantValue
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
