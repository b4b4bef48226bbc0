package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/ui/editor"
	"hookloupe/ui/pretty"
)

// model routes messages and keys. The panes hold the state.
type model struct {
	ctx      context.Context
	options  Options
	theme    *pretty.Theme
	keys     []section
	quitWord string

	width, height int
	status        inspector.Status
	// trouble is why the last look at the service failed.
	trouble error

	list   listPane
	detail detailPane
	// inDetail is set while the detail pane has the keys.
	inDetail bool

	// What lies over the panes, if anything.
	viewer   *viewer
	prompt   *prompt
	question *question

	search *search // nil without a filter
	marks  map[event.ID]bool
	jobs   []*job
	// private masks personal data, and stable hides ids and times in a diff.
	private, stable bool

	polling polling

	lastTarget string
	drills     struct{ State, Reset string }
	draft      *editor.Draft
	draftOf    event.ID

	flash      pretty.Line
	flashUntil time.Time
}

// change is the result of a command, to be applied inside Update.
type change func(*model) tea.Cmd

func newModel(ctx context.Context, options Options) *model {
	return &model{ctx: ctx, options: options, theme: pretty.Neutral, keys: keyTable(), quitWord: "quit", list: listPane{following: true}, marks: map[event.ID]bool{}}
}

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.poll()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case change:
		cmd = msg(m)
	case tea.KeyPressMsg:
		switch {
		case m.question != nil:
			cmd = m.answer(msg)
		case m.prompt != nil:
			cmd = m.typeInto(m.prompt, msg)
		default:
			cmd = m.press(msg)
		}
	case tea.PasteMsg:
		if m.prompt != nil {
			cmd = m.typeInto(m.prompt, msg)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && m.prompt == nil && m.question == nil {
			m.click(msg.Mouse())
		}
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = themeFor(msg)
	}
	m.arrange()
	return m, tea.Batch(cmd, m.advanceSearch(), m.loadRows(), m.loadDetail())
}

func themeFor(background tea.BackgroundColorMsg) *pretty.Theme {
	if background.IsDark() {
		return pretty.Dark
	}
	return pretty.Light
}

// pollEvery paces the screen. It asks, and is never told, so capture cannot
// wait for it.
const pollEvery = 150 * time.Millisecond

func (m *model) poll() tea.Cmd {
	ctx, service := m.ctx, m.options.Service
	return func() tea.Msg {
		status, err := service.Status(ctx)
		return change(func(m *model) tea.Cmd {
			if m.trouble = err; err == nil {
				m.list.stale = m.list.stale || status.Revision != m.status.Revision || status.Last != m.status.Last
				m.status = status
			}
			return tea.Tick(pollEvery, func(time.Time) tea.Msg { return change((*model).poll) })
		})
	}
}

// say shows a line above the keys for a while.
func (m *model) say(line pretty.Line) {
	m.flash, m.flashUntil = line, time.Now().Add(6*time.Second)
}

func (m *model) sayf(role pretty.Role, format string, args ...any) {
	m.say(pretty.Textf(role, format, args...))
}

// report is the change that shows a command's result, or else its error.
func report(line pretty.Line, err error) change {
	if err != nil {
		line = pretty.Text(pretty.Bad, err.Error())
	}
	return func(m *model) tea.Cmd {
		m.say(line)
		m.list.stale = true
		return nil
	}
}
