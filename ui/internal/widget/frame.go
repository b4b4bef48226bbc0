package widget

import (
	"slices"

	"hookloupe/ui/pretty"
)

// Frame is a pane's border and content.
type Frame struct {
	Title, Corner      pretty.Line // in the top border, left and right
	Footnote, Position pretty.Line // in the bottom border
	Content            []pretty.Line
	Focused            bool
	// Note is rows that a rule sets apart, below the content or, with NoteOnTop, above it.
	// They and the rule take the place of rows of content.
	Note      []pretty.Line
	NoteTitle pretty.Line // in the rule
	NoteOnTop bool
}

// NoteHeight is the number of rows that a note takes from a frame's content.
func NoteHeight(note []pretty.Line) int {
	if len(note) == 0 {
		return 0
	}
	return len(note) + 1
}

// Draw returns the frame at an outer width, around height rows of content.
func (f Frame) Draw(width, height int) []pretty.Line {
	role := pretty.Dim
	if f.Focused {
		role = pretty.Accent
	}
	side := pretty.Text(role, "│")
	boxed := func(rows []pretty.Line, height int) (lines []pretty.Line) {
		for i := range height {
			var row pretty.Line
			if i < len(rows) {
				row = rows[i]
			}
			lines = append(lines, side.Join(row.Fit(width-2), side))
		}
		return lines
	}
	upper, lower := boxed(f.Content, height-NoteHeight(f.Note)), boxed(f.Note, len(f.Note))
	if f.NoteOnTop {
		upper, lower = lower, upper
	}
	if len(f.Note) > 0 {
		upper = append(upper, border(role, "├", f.NoteTitle, nil, "┤", width))
	}
	top, bottom := border(role, "╭", f.Title, f.Corner, "╮", width), border(role, "╰", f.Footnote, f.Position, "╯", width)
	return slices.Concat([]pretty.Line{top}, upper, lower, []pretty.Line{bottom})
}

func border(role pretty.Role, open string, left, right pretty.Line, end string, width int) pretty.Line {
	padded := func(label pretty.Line, room int) pretty.Line {
		if len(label) == 0 || room < 4 {
			return nil
		}
		return pretty.Space(1).Join(label.Cut(room-2), pretty.Space(1))
	}
	right = padded(right, (width-2)/2)
	left = padded(left, width-2-right.Width())
	return pretty.Text(role, open).Join(left, pretty.Repeat(role, "─", width-2-left.Width()-right.Width()), right).Add(role, end)
}

// Centered places a block of text in the middle of a pane.
func Centered(text []pretty.Line, width, height int) []pretty.Line {
	var rows []pretty.Line
	widest := 0
	for _, line := range text {
		for _, row := range line.Wrap(min(width-2, 76), 0) {
			rows = append(rows, row)
			widest = max(widest, row.Width())
		}
	}
	lines := make([]pretty.Line, max(height-len(rows), 0)*2/5)
	for _, row := range rows {
		lines = append(lines, pretty.Space((width-widest)/2).Join(row))
	}
	return lines
}
