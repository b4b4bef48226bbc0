package events

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// place is a set of the views in which a key works.
type place uint8

const (
	inList place = 1 << iota
	inDetail
	inDiff
	inText // help and other reports
	inPoll

	onEvents   = inList | inDetail
	inPager    = inDetail | inDiff | inText | inPoll
	everywhere = inList | inPager
)

// binding describes one key. The table of them drives
// dispatch, the footer, the help and docs/inspector.md.
type binding struct {
	keys  []string
	label string // the keys as people write them
	help  string
	where place
	// word is the key's hint in the footer, in the views that footer lists.
	word   string
	footer place
	// unless says why the key cannot work now, or "".
	unless func(*Model) string
	run    func(*Model) tea.Cmd
}

type section struct {
	title    string
	bindings []binding
}

func keys(names ...string) []string { return names }

func with[T any](f func(*Model, T) tea.Cmd, arg T) func(*Model) tea.Cmd {
	return func(m *Model) tea.Cmd { return f(m, arg) }
}

// keyTable is a function because the help, which it opens, reads it.
func keyTable() []section {
	return []section{
		{"Move", []binding{
			{
				keys: keys("j", "down"), label: "j ↓", help: "Down",
				where: everywhere, run: with((*Model).move, 1),
			},
			{
				keys: keys("k", "up"), label: "k ↑", help: "Up",
				where: everywhere, run: with((*Model).move, -1),
			},
			{
				keys: keys("pgdown", "ctrl+d", "ctrl+f"), label: "pgdn", help: "A page down",
				where: everywhere, run: with((*Model).scrollPage, 1),
			},
			{
				keys: keys("pgup", "ctrl+u", "ctrl+b"), label: "pgup", help: "A page up",
				where: everywhere, run: with((*Model).scrollPage, -1),
			},
			{
				keys: keys("g", "home"), label: "g", help: "Go to the start",
				where: everywhere, run: (*Model).toStart,
			},
			{
				keys: keys("G", "end"), label: "G", help: "Go to the end; follow new events",
				where: everywhere, run: (*Model).toEnd,
			},
			{
				keys: keys("o"), label: "o", help: "Go to the original of a duplicate",
				where:  onEvents,
				unless: notDuplicate, run: (*Model).toOriginal,
			},
			{
				keys: keys("enter", "right", "l"), label: "enter", help: "Open the event; a failed one at its cause and response",
				where: inList, word: "open", footer: inList,
				unless: noEvent, run: (*Model).open,
			},
			{
				keys: keys("esc", "left", "h"), label: "esc", help: "Back; stop or clear",
				where: everywhere, word: "back", footer: inPager, run: (*Model).back,
			},
			{
				keys: keys("tab", "shift+tab"), label: "tab", help: "Switch panes",
				where:  onEvents,
				unless: noEvent, run: (*Model).switchPane,
			},
			{
				keys: keys("]"), label: "]", help: "The next tab",
				where: onEvents, word: "tab", footer: inDetail,
				unless: noEvent, run: with((*Model).shiftTab, 1),
			},
			{
				keys: keys("["), label: "[", help: "The previous tab",
				where:  onEvents,
				unless: noEvent, run: with((*Model).shiftTab, -1),
			},
		}},
		{"View", []binding{
			{
				keys: keys("f"), label: "f", help: "Follow the event's subject: show its story",
				where: onEvents, word: "story", footer: inList,
				unless: noStory, run: (*Model).openStory,
			},
			{
				keys: keys("/"), label: "/", help: "Filter the list",
				where: inList, word: "filter", footer: inList, run: (*Model).promptFilter,
			},
			{
				keys: keys("/"), label: "/", help: "Find in an open event or diff",
				where: inPager, word: "find", footer: inPager, run: (*Model).promptFind,
			},
			{
				keys: keys("n"), label: "n", help: "The next match",
				where: inPager, word: "next", footer: inPager,
				unless: noFind, run: with((*Model).findNext, 1),
			},
			{
				keys: keys("N"), label: "N", help: "The previous match",
				where:  inPager,
				unless: noFind, run: with((*Model).findNext, -1),
			},
			{
				keys: keys("enter", "right", "l"), label: "enter", help: "Fold or unfold JSON",
				where: inDetail, word: "fold", footer: inDetail,
				unless: noFolds, run: (*Model).fold,
			},
			{
				keys: keys("z"), label: "z", help: "Fold or unfold all",
				where:  onEvents,
				unless: noFolds, run: (*Model).foldAll,
			},
			{
				keys: keys("v"), label: "v", help: "Body: formatted, raw, hex",
				where: onEvents, word: "view", footer: inDetail,
				unless: noEvent, run: (*Model).nextView,
			},
			{
				keys: keys("*"), label: "*", help: "Mask secrets and personal data",
				where: everywhere, run: (*Model).togglePrivate,
			},
		}},
		{"Send", []binding{
			{
				keys: keys("n"), label: "n", help: "In the list: send a new sample event",
				where:  inList,
				unless: notListening, run: (*Model).sendSample,
			},
			{
				keys: keys("w"), label: "w", help: "Prove why it failed, by sending variants; asks first",
				where: onEvents, word: "probe", footer: onEvents,
				unless: cannotProbe, run: (*Model).planProbe,
			},
			{
				keys: keys("r"), label: "r", help: "Replay it, or all marked",
				where: onEvents, word: "replay", footer: onEvents,
				unless: noEvent, run: with((*Model).replay, ""),
			},
			{
				keys: keys("R"), label: "R", help: "Replay to another target",
				where:  onEvents,
				unless: noEvent, run: (*Model).promptTarget,
			},
			{
				keys: keys("F"), label: "F", help: "Replay with fresh ids: the marked events, else the story, else this event",
				where: onEvents, word: "fresh ids", footer: inList,
				unless: noEvent, run: (*Model).replayFresh,
			},
			{
				keys: keys("e"), label: "e", help: "Edit the body, then replay",
				where: onEvents, word: "edit", footer: onEvents,
				unless: noEvent, run: (*Model).edit,
			},
			{
				keys: keys("E"), label: "E", help: "Set one field, then replay",
				where:  onEvents,
				unless: noEvent, run: (*Model).promptSet,
			},
			{
				keys: keys("c"), label: "c", help: "Test the handler with it, or all marked",
				where:  onEvents,
				unless: noEvent, run: (*Model).promptCheck,
			},
		}},
		{"Compare", []binding{
			{
				keys: keys("d"), label: "d",
				help:  "Diff with the marked event, else the previous of its subject or type; inside Deliveries, diff responses",
				where: onEvents, word: "diff", footer: onEvents,
				unless: noEvent, run: (*Model).compare,
			},
			{
				keys: keys("O"), label: "O", help: "Diff the original with the request as it was last sent",
				where: onEvents, word: "original vs sent", footer: inDetail,
				unless: neverSent, run: (*Model).compareSent,
			},
			{
				keys: keys("i"), label: "i", help: "In a diff: hide ids and times",
				where: inDiff, word: "hide ids and times", footer: inDiff, run: (*Model).toggleStable,
			},
			{
				keys: keys("["), label: "[", help: "In a diff: earlier responses",
				where: inDiff, word: "earlier", footer: inDiff,
				unless: noPair(-1), run: with((*Model).shiftPair, -1),
			},
			{
				keys: keys("]"), label: "]", help: "In a diff: later responses",
				where: inDiff, word: "later", footer: inDiff,
				unless: noPair(1), run: with((*Model).shiftPair, 1),
			},
		}},
		{"Mark and copy", []binding{
			{
				keys: keys("m", "space"), label: "m", help: "Mark (space too)",
				where: onEvents, word: "mark", footer: inList,
				unless: noEvent, run: (*Model).mark,
			},
			{
				keys: keys("a"), label: "a", help: "Mark all filter matches, or the story",
				where: onEvents, word: "mark all", footer: inList,
				unless: noMatches, run: (*Model).markAll,
			},
			{
				keys: keys("#"), label: "#", help: "Write or edit its note",
				where: onEvents, word: "note", footer: onEvents,
				unless: cannotNote, run: (*Model).promptNote,
			},
			{
				keys: keys("y"), label: "y", help: "Copy the body",
				where: onEvents, word: "copy", footer: onEvents,
				unless: noEvent, run: (*Model).copyBody,
			},
			{
				keys: keys("Y"), label: "Y", help: "Copy a curl command",
				where:  onEvents,
				unless: noEvent, run: (*Model).copyCurl,
			},
			{
				keys: keys("u"), label: "u", help: "Copy the public URL",
				where: onEvents, word: "copy URL", footer: inList,
				unless: notListening, run: (*Model).copyURL,
			},
			{
				keys: keys("x"), label: "x",
				help:   "Export the marked events, else the story or filter matches, else this event",
				where:  onEvents,
				unless: noEvent, run: (*Model).promptExport,
			},
			{
				keys: keys("D", "delete"), label: "D", help: "Delete it, or all marked",
				where:  onEvents,
				unless: noEvent, run: (*Model).askDelete,
			},
		}},
		{"Queue", []binding{
			{
				keys: keys("p"), label: "p", help: "Pause or resume",
				where: onEvents, word: "pause", footer: inList, run: (*Model).togglePause,
			},
			{
				keys: keys("s"), label: "s", help: "Pause, and deliver one",
				where: onEvents, word: "step", footer: inList,
				unless: nothingQueued, run: (*Model).step,
			},
			{
				keys: keys("t"), label: "t", help: "Retry the failed and waiting events now (of the marked, if any)",
				where: onEvents, word: "retry", footer: inList,
				unless: nothingToRetry, run: (*Model).retry,
			},
			{
				keys: keys("M"), label: "M", help: "Move the backlog of a target that is gone or down",
				where:  onEvents,
				unless: nothingStranded, run: (*Model).promptMove,
			},
			{
				keys: keys("S"), label: "S", help: "Read the secrets again; deliver what verifies now",
				where:  onEvents,
				unless: notListening, run: (*Model).reload,
			},
		}},
		{"Poll", []binding{
			{
				keys: keys("P"), label: "P", help: "Poll a status URL, or go back to the poll",
				where: onEvents | inPoll, word: "poll", footer: inList | inPoll,
				unless: pollInView, run: (*Model).promptPoll,
			},
			{
				keys: keys("s"), label: "s", help: "In a poll: stop it",
				where: inPoll, word: "stop", footer: inPoll,
				unless: noPoll, run: (*Model).stopPoll,
			},
		}},
		{"Program", []binding{
			{
				keys: keys("T"), label: "T", help: "Open a public URL that needs no account; asks first",
				where:  onEvents,
				unless: cannotOpenTunnel, run: (*Model).askOpenTunnel,
			},
			{
				keys: keys("?"), label: "?", help: "Help",
				where: everywhere, run: (*Model).toggleHelp,
			},
			{
				keys: keys("q", "ctrl+c"), label: "q", help: "Quit; queued events are kept",
				where: everywhere, run: (*Model).quit,
			},
		}},
	}
}

func (m *Model) place() place {
	switch {
	case m.viewer != nil && m.viewer.comparison != nil:
		return inDiff
	case m.viewer != nil && m.viewer.poll != nil:
		return inPoll
	case m.viewer != nil:
		return inText
	case m.inDetail:
		return inDetail
	default:
		return inList
	}
}

func (b *binding) blocked(m *Model) string {
	if b.unless == nil {
		return ""
	}
	return b.unless(m)
}

func (m *Model) press(key tea.KeyPressMsg) tea.Cmd {
	for _, section := range m.keys {
		for _, b := range section.bindings {
			if b.where&m.place() == 0 || !slices.Contains(b.keys, key.String()) {
				continue
			}
			if reason := b.blocked(m); reason != "" {
				m.sayf(pretty.Dim, "%s", reason)
				return nil
			}
			return b.run(m)
		}
	}
	return nil
}

// footer shows the keys that work now, as many as fit.
func (m *Model) footer() pretty.Line {
	var hints []pretty.Line
	if m.story != nil && m.place() == inList {
		hints = append(hints, widget.Hint("esc", "back"))
	}
	for _, section := range m.keys {
		for _, b := range section.bindings {
			if b.footer&m.place() == 0 || b.blocked(m) != "" {
				continue
			}
			if b.word == "fresh ids" && m.story == nil && len(m.marks) == 0 {
				continue // it is seldom wanted for one event
			}
			if b.word == "pause" && m.status.Paused {
				b.word = "resume"
			}
			if b.word == "diff" && m.diffsResponses() {
				b.word = "diff responses"
			}
			hints = append(hints, widget.Hint(b.label, b.word))
		}
	}
	return widget.Footer(hints, widget.Hint("?", "help").Join(widget.Hint("q", cmp.Or(m.options.QuitLabel, "quit"))), m.width)
}
