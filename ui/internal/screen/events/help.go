package events

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/pretty"
)

func (m *Model) toggleHelp() tea.Cmd {
	if m.viewer != nil && m.viewer.isHelp {
		m.closeViewer()
		return nil
	}
	help := newViewer(pretty.Text(pretty.Title, "Help"), func(width int) []pretty.Line { return helpLines(m.keys, width) })
	help.isHelp = true
	m.openViewer(help)
	return nil
}

// helpColumn is the least width of a column of the help.
const helpColumn = 38

func helpLines(table []section, width int) []pretty.Line {
	count := min(max(width/helpColumn, 1), 3)
	each := width / count
	var blocks [][]pretty.Line
	total := 0
	for _, section := range table {
		block := []pretty.Line{pretty.Text(pretty.Bold, section.title)}
		for _, b := range section.bindings {
			block = append(block, pretty.Text(pretty.Title, b.label).Fit(6).Add(pretty.Plain, b.help).Wrap(each-1, 6)...)
		}
		blocks = append(blocks, append(block, nil))
		total += len(block) + 1
	}
	columns := make([][]pretty.Line, count)
	placed := 0
	for _, block := range blocks {
		at := min((placed+len(block)/2)*count/total, count-1)
		columns[at] = append(columns[at], block...)
		placed += len(block)
	}
	lines := make([]pretty.Line, len(slices.MaxFunc(columns, func(a, b []pretty.Line) int { return len(a) - len(b) })))
	for c, column := range columns {
		for i, line := range column {
			lines[i] = lines[i].Pad(c * each).Join(line)
		}
	}
	return append(lines,
		pretty.Text(pretty.Bold, "Filter").Add(
			pretty.Dim, "  Terms are ANDed; - negates, a comma means any of, * is a wildcard.",
		),
		pretty.Text(pretty.Accent, "provider:stripe type:invoice.* verdict:invalid state:failed status:5xx"),
		pretty.Text(pretty.Accent, `method:POST path:/hooks/* since:2h header.x-tag:a body.amount:>100 "any words"`),
		nil,
		pretty.Text(pretty.Bold, "Signs").Add(pretty.Plain, "   ").Add(pretty.Good, "✓").Add(pretty.Dim, " valid  ").
			Add(pretty.Bad, "✗").Add(pretty.Dim, " not valid  · unchecked  ").
			Add(pretty.Warn, "≠").Add(pretty.Dim, " a duplicate with another body"),
		pretty.Space(8).Add(pretty.Warn, "200 !").Add(pretty.Dim, " accepted, but the response is a fatal error"),
		pretty.Text(pretty.Bold, "Mouse").Add(pretty.Dim, "   Click and scroll. Hold shift to select text."),
	)
}
