package demo

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/demo"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// demoKey is a key of the demo. The table drives dispatch and the footer.
type demoKey struct {
	keys        []string
	label, word string
	// on, if set, says whether what the key switches is on.
	on  func(*demo.Snapshot) bool
	run func(*model) tea.Cmd
}

var (
	demoSpeeds    = []float64{1, 2, 5, 10, 20, 50, 100}
	demoIntervals = []time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 30 * time.Second, time.Minute}
	demoClients   = []int{1, 10, 100, demo.MaxClients}
)

// demoKeys are the footer's two rows.
var demoKeys = [2][]demoKey{{
	{keys: []string{"space", "p"}, label: "space", word: "pause", on: func(s *demo.Snapshot) bool { return s.Paused }, run: func(m *model) tea.Cmd {
		return m.adjust(m.run.Speed, !m.run.Paused && !m.run.Finished, m.run.Push)
	}},
	{keys: []string{"r"}, label: "r", word: "restart", run: func(m *model) tea.Cmd { return m.restart(m.run.Settings) }},
	{keys: []string{"+", "="}, label: "+ -", word: "speed", run: func(m *model) tea.Cmd {
		return m.adjust(max(above(demoSpeeds, m.run.Speed), m.run.Speed), m.run.Paused, m.run.Push)
	}},
	{keys: []string{"-"}, run: func(m *model) tea.Cmd {
		return m.adjust(min(below(demoSpeeds, m.run.Speed), m.run.Speed), m.run.Paused, m.run.Push)
	}},
	{keys: []string{"i"}, label: "i I", word: "interval", run: restartWith(func(s *demo.Settings) { s.Interval = below(demoIntervals, s.Interval) })},
	{keys: []string{"I"}, run: restartWith(func(s *demo.Settings) { s.Interval = above(demoIntervals, s.Interval) })},
	{keys: []string{"c"}, label: "c", word: "clients", run: restartWith(func(s *demo.Settings) { s.Clients = above(demoClients, s.Clients) })},
	{keys: []string{"C"}, run: restartWith(func(s *demo.Settings) { s.Clients = below(demoClients, s.Clients) })},
	{keys: []string{"enter"}, label: "enter", word: "summary", run: func(m *model) tea.Cmd {
		if m.run.Finished {
			m.summary, m.summarised = !m.summary, true
		}
		return nil
	}},
}, {
	fateKey("d", "drop", demo.PushDrop), fateKey("t", "twice", demo.PushTwice), fateKey("f", "forge", demo.PushForged),
	{keys: []string{"o"}, label: "o", word: "receiver down", on: func(s *demo.Snapshot) bool { return s.Down }, run: func(m *model) tea.Cmd {
		m.stage.SetDown(!m.run.Down)
		m.look()
		return nil
	}},
	{keys: []string{"tab"}, label: "tab", word: "inspector", run: func(m *model) tea.Cmd {
		m.inspecting = true
		return nil
	}},
	{keys: []string{"q", "ctrl+c"}, label: "q", word: "quit", run: func(*model) tea.Cmd { return tea.Quit }},
}}

// fateKey switches what happens to the push, and starts again if it is too late for this one.
func fateKey(key, word string, fate demo.Push) demoKey {
	return demoKey{keys: []string{key}, label: key, word: word, on: func(s *demo.Snapshot) bool { return s.Push == fate }, run: func(m *model) tea.Cmd {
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

func restartWith(change func(*demo.Settings)) func(*model) tea.Cmd {
	return func(m *model) tea.Cmd {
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

func (m *model) press(key string) tea.Cmd {
	for _, k := range slices.Concat(demoKeys[:]...) {
		if slices.Contains(k.keys, key) {
			return k.run(m)
		}
	}
	return nil
}

func (m *model) adjust(speed float64, paused bool, push demo.Push) tea.Cmd {
	m.stage.Adjust(speed, paused, push)
	m.look()
	return nil
}

// restart waits only for requests in flight on loopback. Doing it here keeps
// quick key presses in their order.
func (m *model) restart(settings demo.Settings) tea.Cmd {
	m.stage.Restart(settings)
	m.look()
	return nil
}

func (m *model) footer(width int) []pretty.Line {
	var lines []pretty.Line
	for _, row := range demoKeys {
		var line pretty.Line
		for _, k := range row {
			switch {
			case k.label == "" || k.word == "summary" && !m.run.Finished:
			case k.word == "summary" && m.summary:
				line = line.Join(widget.Hint(k.label, "counters"))
			case k.on != nil && k.on(&m.run):
				line = line.Add(pretty.Title, " "+k.label+" ").Add(pretty.Match, k.word).Add(pretty.Plain, " ")
			default:
				line = line.Join(widget.Hint(k.label, k.word))
			}
		}
		lines = append(lines, line.Cut(width))
	}
	return lines
}
