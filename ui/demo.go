package ui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture"
	"hookloupe/capture/demo"
	"hookloupe/replay"
	"hookloupe/ui/pretty"
)

// demoModel is the projector's screen, with the inspector behind it.
type demoModel struct {
	stage *demo.Demo
	run   demo.Snapshot

	inspector  *model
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

// RunDemo shows the stage until the user leaves or ctx ends.
func RunDemo(ctx context.Context, stage *demo.Demo) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	m := &demoModel{stage: stage, run: stage.Snapshot()}
	m.inspector = newModel(work, Options{Service: stage.Inspector, Routes: func(ctx context.Context) ([]replay.Route, error) {
		endpoints, err := stage.Inspector.Endpoints(ctx)
		return capture.Routes(endpoints), err
	}})
	m.inspector.quitWord = "back to the demo"
	defer m.inspector.discardDraft()
	return run(ctx, m, nil)
}

func (m *demoModel) Init() tea.Cmd { return tea.Batch(m.inspector.Init(), nextDemoFrame()) }

func nextDemoFrame() tea.Cmd {
	return tea.Tick(demoFrame, func(time.Time) tea.Msg { return demoTick{} })
}

func (m *demoModel) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case demoTick:
		m.look()
		return m, nextDemoFrame()
	case tea.KeyPressMsg:
		if !m.inspecting {
			return m, m.press(msg.String())
		}
		if msg.String() == "q" && m.inspector.prompt == nil && m.inspector.question == nil {
			m.inspecting = false
			return m, nil
		}
	case tea.MouseMsg:
		if !m.inspecting {
			return m, nil
		}
	}
	_, cmd := m.inspector.Update(msg)
	return m, cmd
}

func (m *demoModel) look() {
	switch m.run = m.stage.Snapshot(); {
	case !m.run.Finished:
		m.summary, m.summarised, m.finishedAt = false, false, time.Time{}
	case m.finishedAt.IsZero():
		m.finishedAt = time.Now()
	case !m.summarised && time.Since(m.finishedAt) > lastLook:
		m.summary, m.summarised = true, true
	}
}

func (m *demoModel) View() tea.View {
	if m.inspecting {
		return m.inspector.View()
	}
	return screen(m.inspector.theme, m.lines(m.inspector.width, m.inspector.height))
}

// demoKey is a key of the demo. The table drives dispatch and the footer.
type demoKey struct {
	keys        []string
	label, word string
	// on, if set, says whether what the key switches is on.
	on  func(*demo.Snapshot) bool
	run func(*demoModel) tea.Cmd
}

var (
	demoSpeeds    = []float64{1, 2, 5, 10, 20, 50, 100}
	demoIntervals = []time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute}
	demoClients   = []int{1, 10, 100, demo.MaxClients}
)

// demoKeys are the footer's two rows.
var demoKeys = [2][]demoKey{{
	{keys: keys("space", "p"), label: "space", word: "pause", on: func(s *demo.Snapshot) bool { return s.Paused }, run: func(m *demoModel) tea.Cmd {
		return m.adjust(m.run.Speed, !m.run.Paused && !m.run.Finished, m.run.Push)
	}},
	{keys: keys("r"), label: "r", word: "restart", run: func(m *demoModel) tea.Cmd { return m.restart(m.run.Settings) }},
	{keys: keys("+", "="), label: "+ -", word: "speed", run: func(m *demoModel) tea.Cmd {
		return m.adjust(max(above(demoSpeeds, m.run.Speed), m.run.Speed), m.run.Paused, m.run.Push)
	}},
	{keys: keys("-"), run: func(m *demoModel) tea.Cmd {
		return m.adjust(min(below(demoSpeeds, m.run.Speed), m.run.Speed), m.run.Paused, m.run.Push)
	}},
	{keys: keys("i"), label: "i I", word: "interval", run: restartWith(func(s *demo.Settings) { s.Interval = below(demoIntervals, s.Interval) })},
	{keys: keys("I"), run: restartWith(func(s *demo.Settings) { s.Interval = above(demoIntervals, s.Interval) })},
	{keys: keys("c"), label: "c", word: "clients", run: restartWith(func(s *demo.Settings) { s.Clients = above(demoClients, s.Clients) })},
	{keys: keys("C"), run: restartWith(func(s *demo.Settings) { s.Clients = below(demoClients, s.Clients) })},
	{keys: keys("enter"), label: "enter", word: "summary", run: func(m *demoModel) tea.Cmd {
		if m.run.Finished {
			m.summary, m.summarised = !m.summary, true
		}
		return nil
	}},
}, {
	fateKey("d", "drop", demo.PushDrop), fateKey("t", "twice", demo.PushTwice), fateKey("f", "forge", demo.PushForged),
	{keys: keys("o"), label: "o", word: "receiver down", on: func(s *demo.Snapshot) bool { return s.Down }, run: func(m *demoModel) tea.Cmd {
		m.stage.SetDown(!m.run.Down)
		m.look()
		return nil
	}},
	{keys: keys("tab"), label: "tab", word: "inspector", run: func(m *demoModel) tea.Cmd {
		m.inspecting = true
		return nil
	}},
	{keys: keys("q", "ctrl+c"), label: "q", word: "quit", run: func(*demoModel) tea.Cmd { return tea.Quit }},
}}

// fateKey switches what happens to the push, and starts again if it is too late for this one.
func fateKey(key, word string, fate demo.Push) demoKey {
	return demoKey{keys: keys(key), label: key, word: word, on: func(s *demo.Snapshot) bool { return s.Push == fate }, run: func(m *demoModel) tea.Cmd {
		settings := m.run.Settings
		if settings.Push = fate; m.run.Push == fate {
			settings.Push = demo.PushOK
		}
		if m.run.Now > m.run.Job*9/10 {
			return m.restart(settings)
		}
		return m.adjust(settings.Speed, m.run.Paused, settings.Push)
	}}
}

func restartWith(change func(*demo.Settings)) func(*demoModel) tea.Cmd {
	return func(m *demoModel) tea.Cmd {
		settings := m.run.Settings
		if change(&settings); settings.Check() != nil {
			return nil
		}
		return m.restart(settings)
	}
}

// above is the next larger step, going round to the smallest; below is its mirror.
func above[T float64 | int | time.Duration](steps []T, value T) T {
	return steps[max(slices.IndexFunc(steps, func(step T) bool { return step > value }), 0)]
}

func below[T float64 | int | time.Duration](steps []T, value T) T {
	at, _ := slices.BinarySearch(steps, value)
	return steps[(at+len(steps)-1)%len(steps)]
}

func (m *demoModel) press(key string) tea.Cmd {
	for _, k := range slices.Concat(demoKeys[:]...) {
		if slices.Contains(k.keys, key) {
			return k.run(m)
		}
	}
	return nil
}

func (m *demoModel) adjust(speed float64, paused bool, push demo.Push) tea.Cmd {
	m.stage.Adjust(speed, paused, push)
	m.look()
	return nil
}

// restart waits only for requests in flight on loopback. Doing it here keeps
// quick key presses in their order.
func (m *demoModel) restart(settings demo.Settings) tea.Cmd {
	m.stage.Restart(settings)
	m.look()
	return nil
}

func (m *demoModel) footer(width int) []pretty.Line {
	var lines []pretty.Line
	for _, row := range demoKeys {
		var line pretty.Line
		for _, k := range row {
			switch {
			case k.label == "" || k.word == "summary" && !m.run.Finished:
			case k.word == "summary" && m.summary:
				line = line.Join(hint(k.label, "counters"))
			case k.on != nil && k.on(&m.run):
				line = line.Add(pretty.Title, " "+k.label+" ").Add(pretty.Match, k.word).Add(pretty.Plain, " ")
			default:
				line = line.Join(hint(k.label, k.word))
			}
		}
		lines = append(lines, line.Cut(width))
	}
	return lines
}
