package pretty

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Terminals disagree on the width of an emoji made of several characters. So
// where columns matter, joiners, variation selectors and skin tones are left
// out: each emoji that remains has one width everywhere.
func steady(text string) string {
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
	return ansi.StringWidthWc(steady(text))
}

// Width is the number of columns that the line takes.
func (l Line) Width() int {
	total := 0
	for _, s := range l {
		total += width(s.text)
	}
	return total
}

// head returns as much of the line as fits in columns, and where the rest
// starts: a span, and a byte of it. It costs no more than the head is long.
func (l Line) head(columns int) (head Line, next, offset int) {
	for i, s := range l {
		end, used := fitting(s.text, columns)
		head = head.push(s.role, steady(s.text[:end]))
		if end < len(s.text) {
			return head, i, end
		}
		columns -= used
	}
	return head, len(l), 0
}

// fitting returns how many bytes of text fit in columns, and their width.
func fitting(text string, columns int) (end, used int) {
	for end < len(text) {
		size, w := 1, 1
		if text[end] >= 0x80 || end+1 < len(text) && text[end+1] >= 0x80 {
			cluster, _ := ansi.FirstGraphemeCluster(text[end:], ansi.WcWidth)
			size, w = len(cluster), width(cluster)
		}
		if used+w > columns {
			break
		}
		end, used = end+size, used+w
	}
	return end, used
}

// Cut returns the line in at most the given columns, with "…" where it lost its end.
func (l Line) Cut(columns int) Line {
	head, next, _ := l.head(columns)
	if next == len(l) || columns < 1 {
		return head
	}
	head, _, _ = head.head(columns - 1)
	return head.push(Dim, "…")
}

// Fit returns the line cut or padded to exactly the given columns.
func (l Line) Fit(columns int) Line {
	return l.Cut(columns).Pad(columns)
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

// Spread puts left and right at the ends of a row. Left gives way first.
func Spread(left, right Line, columns int) Line {
	right = right.Cut(columns)
	room := columns - right.Width()
	if len(right) > 0 && room > 0 {
		return left.Cut(room - 1).Fit(room).Join(right)
	}
	return left.Fit(room).Join(right)
}

// Wrap breaks the line into rows of at most the given columns, at a blank
// where one is near. Rows after the first are indented.
func (l Line) Wrap(columns, indent int) []Line {
	columns = max(columns, 2)
	indent = min(indent, columns/2, columns-2)
	l = slices.Clone(l)
	var rows []Line
	for margin := 0; ; margin = indent {
		head, next, offset := l.head(columns - margin)
		if next < len(l) && l[next].text[offset] != ' ' {
			text := head.String()
			if blank := strings.LastIndexByte(text, ' '); blank >= 0 && width(text[:blank]) >= columns/2 {
				head, next, offset = l.head(width(text[:blank+1]))
			}
		}
		if next == 0 && offset == 0 && len(l) > 0 { // one cluster, wider than the row
			_, offset = utf8.DecodeRuneInString(l[0].text)
			head = Line{{l[0].text[:offset], l[0].role}}
		}
		rows = append(rows, Space(margin).Join(head))
		if l = l[next:]; len(l) > 0 {
			if l[0].text = l[0].text[offset:]; l[0].text == "" {
				l = l[1:]
			}
		}
		if len(l) == 0 {
			return rows
		}
	}
}
