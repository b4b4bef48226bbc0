// Package poll is the screen of a running poll. The events screen shows the same Pane.
package poll

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// Run shows a poll until it ends, the user leaves or ctx ends. It returns
// the result, and the last change for the caller to leave on the terminal.
func Run(ctx context.Context, job ops.PollJob) (inspector.RaceResult, []pretty.Line, error) {
	work, cancel := context.WithCancel(ctx)
	s := &model{pane: Start(work, job), theme: pretty.Neutral, now: time.Now}
	err := widget.Run(ctx, s)
	cancel()
	<-s.pane.finished
	return s.pane.outcome, s.lastChange, err
}

// model is the poll's pane without an inspector around it.
type model struct {
	pane          *Pane
	theme         *pretty.Theme
	width, height int
	lastChange    []pretty.Line
	// now is the clock for the countdown.
	now func() time.Time
}

type tickMsg struct{}

func (s *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, s.next(), s.tick()) }

func (s *model) next() tea.Cmd { return s.pane.Next(func(u Update) tea.Msg { return u }) }

func (s *model) tick() tea.Cmd {
	return tea.Tick(widget.RefreshInterval, func(time.Time) tea.Msg { return tickMsg{} })
}

func (s *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tickMsg:
		return s, s.tick()
	case Update:
		s.pane.Apply(msg)
		if msg.result != nil {
			return s, tea.Quit
		}
		if msg.Step != nil && msg.Step.After != nil {
			s.lastChange = msg.open.Lines
			if s.pane.private {
				s.lastChange = msg.masked.Lines
			}
		}
		return s, s.next()
	case tea.KeyPressMsg:
		s.press(msg.String())
	case tea.MouseWheelMsg:
		s.pane.Text.Scroll(3 * widget.WheelDirection(msg.Button))
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
		s.pane.Text.Resize(s.width-4, s.height-3)
	case tea.BackgroundColorMsg:
		s.theme = widget.ThemeFor(msg)
	}
	return s, nil
}

func (s *model) press(key string) {
	switch pager := &s.pane.Text; key {
	case "q", "s", "esc", "ctrl+c":
		s.pane.Stop()
	case "j", "down":
		pager.Move(1)
	case "k", "up":
		pager.Move(-1)
	case "pgdown", "ctrl+d", "ctrl+f":
		pager.Scroll(pager.Height - 1)
	case "pgup", "ctrl+u", "ctrl+b":
		pager.Scroll(1 - pager.Height)
	case "g", "home":
		pager.GoTo(0)
	case "G", "end":
		pager.End()
	case "*":
		s.lastChange = nil
		s.pane.SetPrivate(!s.pane.private)
	}
}

func (s *model) View() tea.View {
	if s.width < widget.MinWidth || s.height < widget.MinHeight {
		return widget.FullScreen(s.theme, widget.TooSmall(s.width))
	}
	mask := "mask"
	if s.pane.private {
		mask = "unmask"
	}
	keys := widget.Footer(
		[]pretty.Line{widget.Hint("j k", "scroll"), widget.Hint("G", "follow"), widget.Hint("*", mask)},
		widget.Hint("q", "stop"), s.width,
	)
	return widget.FullScreen(s.theme, append(s.pane.Frame(s.now()).Draw(s.width, s.height-3), keys))
}
