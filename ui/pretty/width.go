package pretty

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// splitEmoji removes joiners, variation selectors and skin tones. Terminals
// disagree on the width of an emoji made of several characters, but each emoji
// that remains has the same width everywhere.
func splitEmoji(text string) string {
	if isASCII(text) {
		return text
	}
	previous := rune(0)
	return strings.Map(func(r rune) rune {
		joinsEmoji := r == 0x200d && !unicode.IsLetter(previous) && !unicode.IsMark(previous)
		if joinsEmoji || r == 0xfe0e || r == 0xfe0f || r == 0x20e3 || 0x1f3fb <= r && r <= 0x1f3ff || 0xe0020 <= r && r <= 0xe007f {
			return -1
		}
		previous = r
		return r
	}, text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return false
		}
	}
	return true
}

func width(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return ansi.StringWidthWc(splitEmoji(text))
}

// Width is the number of columns that the line takes.
func (l Line) Width() int {
	total := 0
	for _, s := range l {
		total += width(s.text)
	}
	return total
}

// head returns as much of the line as fits in columns, and whether that is
// all of it. Its cost depends only on the length of the result.
func (l Line) head(columns int) (head Line, whole bool) {
	for _, s := range l {
		end, used := fitting(s.text, columns)
		head = head.push(s.role, splitEmoji(s.text[:end]))
		if end < len(s.text) {
			return head, false
		}
		columns -= used
	}
	return head, true
}

// fitting returns how many bytes of text fit in columns, and their width.
func fitting(text string, columns int) (end, used int) {
	if n := max(min(columns, len(text)), 0); isASCII(text[:min(n+1, len(text))]) {
		return n, n
	}
	for end < len(text) {
		size, w := 1, 1
		if text[end] >= 0x80 || end+1 < len(text) && text[end+1] >= 0x80 {
			cluster, _ := ansi.FirstGraphemeCluster(text[end:], ansi.WcWidth)
			size, w = len(cluster), width(cluster)
		}
		if used+w > columns {
			break
		}
		end += size
		used += w
	}
	return end, used
}

// Cut returns the line in at most the given columns, with "…" if it was shortened.
func (l Line) Cut(columns int) Line {
	head, whole := l.head(columns)
	if whole || columns < 1 {
		return head
	}
	head, _ = head.head(columns - 1)
	return head.push(Dim, "…")
}

// CutStart is Cut with the "…" in front: it keeps the line's end.
func (l Line) CutStart(columns int) Line {
	if l.Width() <= columns || columns < 1 {
		return l.Cut(columns)
	}
	tail, _ := l.head(l.Width()) // a copy, which drop changes
	skipped, _ := tail.head(tail.Width() - columns)
	for tail = tail.drop(skipped.size()); tail.Width() >= columns; {
		_, size := utf8.DecodeRuneInString(tail[0].text)
		tail = tail.drop(size)
	}
	return Text(Dim, "…").Join(tail)
}

// Fit returns the line cut or padded to exactly the given columns.
func (l Line) Fit(columns int) Line {
	return l.Cut(columns).Pad(columns)
}

// TrimRight returns the line without the blanks at its end.
func (l Line) TrimRight() Line {
	for ; len(l) > 0; l = l[:len(l)-1] {
		if last := l[len(l)-1]; strings.TrimRight(last.text, " ") != "" {
			return l[:len(l)-1:len(l)-1].push(last.role, strings.TrimRight(last.text, " "))
		}
	}
	return nil
}

// Pad returns the line in at least the given columns.
func (l Line) Pad(columns int) Line { return l.Join(Space(columns - l.Width())) }

// Right is Fit with the padding in front.
func (l Line) Right(columns int) Line {
	l = l.Cut(columns)
	return Space(columns - l.Width()).Join(l)
}

// Space is a run of blanks.
func Space(columns int) Line { return Repeat(Plain, " ", columns) }

// Repeat is a run of one character; none for a count below one.
func Repeat(role Role, char string, count int) Line {
	return Text(role, strings.Repeat(char, max(count, 0)))
}

// Spread puts left and right at the ends of a row. If they do not fit, left is cut first.
func Spread(left, right Line, columns int) Line {
	right = right.Cut(columns)
	room := columns - right.Width()
	if len(right) > 0 && room > 0 {
		return left.Cut(room - 1).Fit(room).Join(right)
	}
	return left.Fit(room).Join(right)
}

// Wrap breaks the line into rows of at most the given columns, which count as
// one or more, at a blank where one is near. Rows after the first are indented.
func (l Line) Wrap(columns, indent int) []Line {
	columns = max(columns, 1)
	l = slices.Clone(l)
	var rows []Line
	for margin := 0; ; margin = hanging(indent, columns) {
		size, _ := l.rowSize(columns - margin)
		rows = append(rows, l.row(size, margin, columns))
		if l = l.drop(size); len(l) == 0 {
			return rows
		}
	}
}

// hanging bounds an indent, so that it leaves room for text.
func hanging(indent, columns int) int { return max(min(indent, columns/2, columns-2), 0) }

// rowSize returns how many bytes of the line go into its first row, and
// whether that is all of them. A row takes at least one character.
func (l Line) rowSize(columns int) (size int, whole bool) {
	if size = l.size(); size <= columns { // no character has more columns than bytes
		return size, true
	}
	size = 0
	blank := 0
	for _, s := range l {
		end, used := fitting(s.text, columns)
		if i := strings.LastIndexByte(s.text[:min(end+1, len(s.text))], ' '); i >= 0 {
			blank = size + min(i+1, end)
		}
		size += end
		columns -= used
		switch {
		case end == len(s.text):
			continue
		case size == 0:
			_, size = utf8.DecodeRuneInString(s.text)
		case blank > size/2:
			size = blank
		}
		return size, false
	}
	return size, true
}

// row returns the first size bytes after a margin. A character that is wider
// than the whole row shows as "…".
func (l Line) row(size, margin, columns int) Line {
	row := Space(margin)
	for _, s := range l {
		if size == 0 {
			break
		}
		text := s.text[:min(size, len(s.text))]
		row = row.push(s.role, text)
		size -= len(text)
	}
	if columns > 0 {
		return row.Cut(columns)
	}
	return row
}

// drop removes the first size bytes of a line that the caller owns.
func (l Line) drop(size int) Line {
	for len(l) > 0 && size >= len(l[0].text) {
		size -= len(l[0].text)
		l = l[1:]
	}
	if len(l) > 0 {
		l[0].text = l[0].text[size:]
	}
	return l
}

func (l Line) size() int {
	total := 0
	for _, s := range l {
		total += len(s.text)
	}
	return total
}
