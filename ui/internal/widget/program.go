// Package widget holds the parts that the screens share: the frame, the pager,
// the prompt, key hints, and the terminal that a screen runs in.
package widget

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/pretty"
)

const (
	// MinWidth is the width of the smallest terminal that a screen is drawn in.
	MinWidth = 24
	// MinHeight is the height of that terminal.
	MinHeight = 7
	// RefreshInterval is how often a screen updates itself.
	RefreshInterval = 150 * time.Millisecond
)

// Run shows a screen until it quits or ctx ends. terminal, if given, replaces
// the process's own.
func Run(ctx context.Context, model tea.Model, terminal ...tea.ProgramOption) error {
	options := []tea.ProgramOption{
		tea.WithoutSignalHandler(), // the command handles signals, since it has more to finish than the screen
		tea.WithColorProfile(pretty.Profile(os.Stdout)),
		tea.WithFPS(30),
	}
	program := tea.NewProgram(model, append(options, terminal...)...)
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("the screen failed: %w; --headless works without one", err)
	}
	return nil
}

// FullScreen is the view that fills the terminal with lines.
func FullScreen(theme *pretty.Theme, lines []pretty.Line) tea.View {
	view := tea.NewView(theme.Render(lines...))
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

// TooSmall is all that a terminal below the minimum size shows.
func TooSmall(width int) []pretty.Line {
	return []pretty.Line{pretty.Text(pretty.Warn, "too small; q quits").Cut(width)}
}

// ThemeFor picks the theme that suits the terminal's background.
func ThemeFor(background tea.BackgroundColorMsg) *pretty.Theme {
	if background.IsDark() {
		return pretty.Dark
	}
	return pretty.Light
}

// WheelDirection is -1 for a turn of the wheel up, 1 for one down, and else 0.
func WheelDirection(button tea.MouseButton) int {
	switch button {
	case tea.MouseWheelUp:
		return -1
	case tea.MouseWheelDown:
		return 1
	default:
		return 0
	}
}

// Hint names a key and what it does, for a footer.
func Hint(key, word string) pretty.Line {
	return pretty.Text(pretty.Title, " "+key).Add(pretty.Dim, " "+word+" ")
}

// Footer shows as many hints as fit, and then those that always show.
func Footer(hints []pretty.Line, always pretty.Line, width int) pretty.Line {
	var line pretty.Line
	for _, h := range hints {
		if line.Width()+h.Width()+always.Width() <= width {
			line = line.Join(h)
		}
	}
	return pretty.Spread(line, nil, max(width-always.Width(), 0)).Join(always).Cut(width)
}
