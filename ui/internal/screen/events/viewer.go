package events

import (
	"time"

	"hookloupe/ui/internal/screen/poll"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// viewer is a report that covers the panes, such as a diff or the help.
type viewer struct {
	title, corner pretty.Line
	text          *widget.TextPager
	// comparison is set for a diff, and poll for a poll's log.
	comparison *comparison
	poll       *poll.Pane
	isHelp     bool
	// cannotMask is set for a text that cannot be masked afterwards, so that * closes it.
	cannotMask bool
	under      *viewer
}

// newViewer returns a viewer of the text that lines lays out for a width.
func newViewer(title pretty.Line, lines func(width int) []pretty.Line) *viewer {
	return &viewer{title: title, text: &widget.TextPager{Lines: lines}}
}

func (m *Model) openViewer(v *viewer) {
	v.under = m.viewer
	m.viewer = v
}

func (m *Model) closeViewer() { m.viewer = m.viewer.under }

func (v *viewer) frame(now time.Time) widget.Frame {
	if v.poll != nil {
		return v.poll.Frame(now)
	}
	f := v.text.Frame()
	f.Title = v.title
	f.Corner = v.corner
	return f
}
