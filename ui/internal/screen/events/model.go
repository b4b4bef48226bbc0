// Package events is the main screen: the list of events, and the detail of one.
// It is one Bubble Tea model, with a file per pane and one key table. I/O
// happens only in commands, and state changes only in Update.
package events

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/atotto/clipboard"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
	"hookloupe/ui/editor"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// Options is what the screen works on.
type Options struct {
	Session *ops.Session
	// Name is the file that the events come from.
	Name string
	// QuitLabel is what the footer says about q. The default is "quit".
	QuitLabel string
	// Bell, if set, gives the failures to ring the terminal for.
	Bell *report.Bell
}

// Run shows the screen until the user leaves or ctx ends. terminal, if given,
// replaces the process's own.
func Run(ctx context.Context, options Options, terminal ...tea.ProgramOption) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	m := New(work, options)
	defer m.Close()
	return widget.Run(ctx, m, terminal...)
}

// Model routes messages and keys. The panes hold the state.
type Model struct {
	ctx     context.Context
	options Options
	theme   *pretty.Theme
	keys    []section
	// now is the clock for everything that is drawn.
	now func() time.Time
	// clipboard writes to the system's clipboard.
	clipboard func(string) error

	width, height int
	status        inspector.Status
	// statusErr is why the last status refresh failed.
	statusErr error
	// statusRead is set once the first refresh has ended.
	statusRead bool
	// setup describes the listener, if there is one.
	setup ops.Setup
	// down has the cause for each target that is down.
	down map[string]*cause

	// typed is the keys and pastes that wait for the screen to catch up.
	typed []tea.Msg
	// typedAt is when the first of them began to wait.
	typedAt time.Time

	list   listPane
	detail detailPane
	// inDetail is set while the detail pane has the focus.
	inDetail bool

	// What is shown on top of the panes, if anything.
	viewer   *viewer
	prompt   *prompt
	question *question

	search *search    // nil without a filter, and in a story
	story  *storyView // nil unless the list shows a story
	marks  map[event.ID]bool
	jobs   []*job
	// searching holds the search steps that are running.
	searching map[*runningStep]bool
	comparing latest
	// private masks personal data, and stable hides ids and times in a diff.
	private, stable bool

	polling polling
	// probing is set while a probe runs.
	probing *probing

	lastTarget string
	drills     struct{ State, Reset string }
	draft      *editor.Draft
	draftOf    event.ID

	flash      pretty.Line
	flashUntil time.Time
}

// change is the result of a command, to be applied inside Update.
type change func(*Model) tea.Cmd

// New returns the screen's model, whose background work stops when ctx ends. Close it when done.
func New(ctx context.Context, options Options) *Model {
	return &Model{
		ctx: ctx, options: options, theme: pretty.Neutral, keys: keyTable(), now: time.Now, clipboard: clipboard.WriteAll,
		list: listPane{following: true}, marks: map[event.ID]bool{}, searching: map[*runningStep]bool{},
	}
}

// Close removes the draft of an edit that was never sent.
func (m *Model) Close() { m.discardDraft() }

// Asking reports whether a prompt or a question takes the next key.
func (m *Model) Asking() bool { return m.prompt != nil || m.question != nil }

// session returns the session in the view that the user has chosen.
func (m *Model) session() *ops.Session {
	if m.private {
		return m.options.Session.As(ops.Private)
	}
	return m.options.Session
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, m.refreshStatus(), m.awaitBell())
}

// awaitBell rings the terminal at the next failure, and then waits for another.
func (m *Model) awaitBell() tea.Cmd {
	ctx, bell := m.ctx, m.options.Bell
	if bell == nil {
		return nil
	}
	return func() tea.Msg {
		notice, ok := bell.Next(ctx)
		if !ok {
			return nil
		}
		return change(func(m *Model) tea.Cmd {
			return tea.Batch(tea.Raw(report.Ring(m.session().View().Notice(notice))), m.awaitBell())
		})
	}
}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case change:
		cmd = msg(m)
	case tea.KeyPressMsg, tea.PasteMsg:
		m.typeAhead(msg)
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !m.Asking() {
			m.click(msg.Mouse())
		}
	case tea.MouseWheelMsg:
		m.wheel(msg.Mouse())
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = widget.ThemeFor(msg)
	}
	m.arrange()
	return m, tea.Batch(cmd, m.handleTyped(), m.startSeek(), m.advanceSearch(), m.loadRows(), m.loadDetail())
}

// refreshStatus fetches the status, and schedules the next fetch.
// Nothing is pushed to the screen, so capture never waits for it.
func (m *Model) refreshStatus() tea.Cmd {
	ctx := m.ctx
	session, before, setup := m.session(), m.status, m.setup
	return func() tea.Msg {
		status, err := session.Status(ctx)
		if err == nil && changesSetup(&before, &status) {
			setup, err = session.Setup(ctx)
		}
		down := downTargets(status.Targets)
		return change(func(m *Model) tea.Cmd {
			m.statusErr, m.statusRead = err, true
			if err == nil {
				m.list.stale = m.list.stale || status.Revision != m.status.Revision || status.Last != m.status.Last
				m.status, m.setup, m.down = status, setup, down
			}
			return tea.Tick(widget.RefreshInterval, func(time.Time) tea.Msg { return change((*Model).refreshStatus) })
		})
	}
}

// say shows a line above the keys for a while.
func (m *Model) say(line pretty.Line) {
	m.flash = line
	m.flashUntil = m.now().Add(6 * time.Second)
}

func (m *Model) sayf(role pretty.Role, format string, args ...any) {
	m.say(pretty.Textf(role, format, args...))
}

// showResult is the change that shows a command's result, or else its error.
func showResult(line pretty.Line, err error) change {
	return func(m *Model) tea.Cmd {
		if err != nil {
			line = pretty.Text(pretty.Bad, m.session().View().Text(err.Error()))
		}
		m.say(line)
		m.list.stale = true
		return nil
	}
}
