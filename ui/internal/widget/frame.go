package widget

import "hookloupe/ui/pretty"

// Frame is a pane's border and content.
type Frame struct {
	Title, Corner      pretty.Line // in the top border, left and right
	Footnote, Position pretty.Line // in the bottom border
	Content            []pretty.Line
	Focused            bool
}

// Draw returns the frame at an outer width, around height rows of content.
func (f Frame) Draw(width, height int) []pretty.Line {
	role := pretty.Dim
	if f.Focused {
		role = pretty.Accent
	}
	side := pretty.Text(role, "│")
	lines := []pretty.Line{border(role, "╭", f.Title, f.Corner, "╮", width)}
	for i := range height {
		var row pretty.Line
		if i < len(f.Content) {
			row = f.Content[i]
		}
		lines = append(lines, side.Join(row.Fit(width-2), side))
	}
	return append(lines, border(role, "╰", f.Footnote, f.Position, "╯", width))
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
