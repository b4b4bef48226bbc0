package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/ui/pretty"
)

// RunPoll shows a poll until it ends, the user leaves or ctx ends. It returns
// the result, and the last change for the caller to leave on the terminal.
func RunPoll(ctx context.Context, job PollJob) (inspector.RaceResult, []pretty.Line, error) {
	work, cancel := context.WithCancel(ctx)
	s := &pollScreen{pane: startPoll(work, job), theme: pretty.Neutral}
	err := run(ctx, s, nil)
	cancel()
	<-s.pane.finished
	return s.pane.outcome, s.lastChange, err
}

// pollScreen is the poll's pane without an inspector around it.
type pollScreen struct {
	pane          *pollPane
	theme         *pretty.Theme
	width, height int
	lastChange    []pretty.Line
}

type pollTick struct{}

func (s *pollScreen) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, s.next(), s.tick()) }

func (s *pollScreen) next() tea.Cmd { return s.pane.next(func(u pollUpdate) tea.Msg { return u }) }

func (s *pollScreen) tick() tea.Cmd {
	return tea.Tick(pollEvery, func(time.Time) tea.Msg { return pollTick{} })
}

func (s *pollScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case pollTick:
		return s, s.tick()
	case pollUpdate:
		if s.pane.apply(msg); msg.result != nil {
			return s, tea.Quit
		}
		if msg.Step != nil && msg.Step.After != nil {
			if s.lastChange = msg.open.Lines; s.pane.private {
				s.lastChange = msg.masked.Lines
			}
		}
		return s, s.next()
	case tea.KeyPressMsg:
		s.press(msg.String())
	case tea.MouseWheelMsg:
		s.pane.viewer.pager.scroll(map[tea.MouseButton]int{tea.MouseWheelUp: -3, tea.MouseWheelDown: 3}[msg.Button])
	case tea.WindowSizeMsg:
		s.width, s.height = msg.Width, msg.Height
		s.pane.viewer.resize(s.width-4, s.height-3)
	case tea.BackgroundColorMsg:
		s.theme = themeFor(msg)
	}
	return s, nil
}

func (s *pollScreen) press(key string) {
	switch pager := &s.pane.viewer.pager; key {
	case "q", "s", "esc", "ctrl+c":
		s.pane.stop()
	case "j", "down":
		pager.move(1)
	case "k", "up":
		pager.move(-1)
	case "pgdown", "ctrl+d", "ctrl+f":
		pager.scroll(pager.height - 1)
	case "pgup", "ctrl+u", "ctrl+b":
		pager.scroll(1 - pager.height)
	case "g", "home":
		pager.goTo(0)
	case "G", "end":
		pager.end()
	case "*":
		s.lastChange = nil
		s.pane.setPrivate(!s.pane.private)
	}
}

func (s *pollScreen) View() tea.View {
	if s.width < minWidth || s.height < minHeight {
		return screen(s.theme, []pretty.Line{pretty.Text(pretty.Warn, "too small; q quits").Cut(s.width)})
	}
	mask := "mask"
	if s.pane.private {
		mask = "unmask"
	}
	keys := hintLine([]pretty.Line{hint("j k", "scroll"), hint("G", "follow"), hint("*", mask)}, hint("q", "stop"), s.width)
	return screen(s.theme, append(s.pane.viewer.frame().draw(s.width, s.height-3), keys))
}
