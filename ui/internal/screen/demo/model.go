// Package demo is the screen that races polling against a webhook.
package demo

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/demo"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/screen/events"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// model is the projector's screen, with the inspector behind it.
type model struct {
	stage *demo.Demo
	run   demo.Snapshot

	theme         *pretty.Theme
	width, height int

	inspector  *events.Model
	inspecting bool
	// summary is set while the summary replaces the counters. It comes up by
	// itself once, a moment after finishedAt.
	summary, summarised bool
	finishedAt          time.Time
}

type demoTick struct{}

const (
	demoFrame = 50 * time.Millisecond
	// lastLook is how long the finished race stays up before its summary.
	lastLook = 3 * time.Second
)

// Run shows the demo until the user leaves or ctx ends.
func Run(ctx context.Context, stage *demo.Demo) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(work, stage)
	defer m.inspector.Close()
	return widget.Run(ctx, m)
}

func newModel(ctx context.Context, stage *demo.Demo) *model {
	inspector := events.New(ctx, events.Options{Session: ops.Attach(stage.Inspector), QuitLabel: "back to the demo"})
	return &model{stage: stage, run: stage.Snapshot(), inspector: inspector, theme: pretty.Neutral}
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.inspector.Init(), nextDemoFrame()) }

func nextDemoFrame() tea.Cmd {
	return tea.Tick(demoFrame, func(time.Time) tea.Msg { return demoTick{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case demoTick:
		m.look()
		return m, nextDemoFrame()
	case tea.KeyPressMsg:
		if !m.inspecting {
			return m, m.press(msg.String())
		}
		if msg.String() == "q" && !m.inspector.Asking() {
			m.inspecting = false
			return m, nil
		}
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = widget.ThemeFor(msg)
	case tea.MouseMsg:
		if !m.inspecting {
			return m, nil
		}
	}
	_, cmd := m.inspector.Update(msg)
	return m, cmd
}

func (m *model) look() {
	switch m.run = m.stage.Snapshot(); {
	case !m.run.Finished:
		m.summary, m.summarised, m.finishedAt = false, false, time.Time{}
	case m.finishedAt.IsZero():
		m.finishedAt = time.Now()
	case !m.summarised && time.Since(m.finishedAt) > lastLook:
		m.summary, m.summarised = true, true
	}
}

func (m *model) View() tea.View {
	if m.inspecting {
		return m.inspector.View()
	}
	return widget.FullScreen(m.theme, m.lines(m.width, m.height))
}
