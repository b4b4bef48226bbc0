package events

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

// maxCopy is about the most that terminals and tmux take through OSC 52.
const maxCopy = 512 << 10

// copied puts text on the system's clipboard, if that is the user's, and asks the terminal to
// copy it too. The terminal never replies, and some, such as macOS's own, do nothing.
func copied(text, what, otherwise string) change {
	return func(m *Model) tea.Cmd {
		write := m.clipboard
		return func() tea.Msg {
			isText := utf8.ValidString(text) && !strings.Contains(text, "\x00")
			done := os.Getenv("SSH_CONNECTION") == "" && isText && write(text) == nil
			return change(func(m *Model) tea.Cmd {
				fits := len(text) <= maxCopy
				switch {
				case done:
					m.sayf(pretty.Good, "copied %s", what)
				case fits:
					m.sayf(pretty.Good, "asked the terminal to copy %s", what)
				default:
					m.sayf(pretty.Warn, "%s is too much for a terminal's clipboard; use %s", pretty.Size(len(text)), otherwise)
				}
				if !fits {
					return nil
				}
				// Even if done: a local tmux session may be attached from another machine.
				return tea.SetClipboard(text)
			})
		}
	}
}

func (m *Model) copyURL() tea.Cmd {
	return copied(m.status.URL(), m.status.URL(), "hookloupe status")(m)
}

func (m *Model) copyBody() tea.Cmd {
	ctx, session, id := m.ctx, m.options.Session, m.list.current().ID // the exact bytes, even while the screen is masked
	return func() tea.Msg {
		e, err := session.Event(ctx, id)
		if err != nil {
			return showResult(nil, err)
		}
		what := fmt.Sprintf("the body of #%d, %s", id, pretty.Size(len(e.Body)))
		return copied(string(e.Body), what, fmt.Sprintf("hookloupe show %d --body", id))
	}
}

func (m *Model) copyCurl() tea.Cmd {
	ctx := m.ctx
	session := m.session()
	id := m.list.current().ID
	return func() tea.Msg {
		command, leftOut, err := session.SelectMarked([]event.ID{id}, "").Curl(ctx)
		if err != nil {
			return showResult(nil, err)
		}
		what := fmt.Sprintf("a curl command for #%d", id)
		if len(leftOut) > 0 {
			what += ", without " + strings.Join(leftOut, ", ")
		}
		return copied(command, what, fmt.Sprintf("hookloupe show %d --curl", id))
	}
}
