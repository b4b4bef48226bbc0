package events

import (
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/replay/poll"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	pollscreen "hookloupe/ui/internal/screen/poll"
	"hookloupe/ui/pretty"
)

// polling is the inspector's poll, and the prompt values that the next one starts with.
type polling struct {
	request     poll.Options
	until, push string
	pane        *pollscreen.Pane
	// unseen is set where the poll ended while its view was closed.
	unseen bool
}

func (p *polling) running() bool { return p.pane != nil && p.pane.Result == nil }

// promptPoll asks for a new poll, or goes back to the one that is under way.
func (m *Model) promptPoll() tea.Cmd {
	if m.polling.running() || m.polling.unseen {
		m.showPoll()
		return nil
	}
	accepted := func(m *Model, text string) (tea.Cmd, error) {
		request, err := ops.ParsePollRequest(text, m.polling.request)
		if err != nil {
			return nil, err
		}
		m.polling.request = request
		m.askFilter(
			"until", "The response that ends it, such as body.status:completed; empty never ends",
			&m.polling.until, (*Model).promptPush,
		)
		return nil, nil
	}
	const hint = "The status URL, then optionally -H 'Authorization: Bearer …' and --interval 5s"
	m.ask(&prompt{label: "poll", hint: hint, accepted: accepted}, m.session().View().PollRequest(m.polling.request))
	return nil
}

func (m *Model) askFilter(label, hint string, into *string, then func(*Model) (tea.Cmd, error)) {
	m.ask(&prompt{label: label, hint: hint, accepted: func(m *Model, text string) (tea.Cmd, error) {
		if _, err := ops.CheckFilter(text); err != nil {
			return nil, err
		}
		*into = strings.TrimSpace(text)
		return then(m)
	}}, *into)
}

func (m *Model) promptPush() (tea.Cmd, error) {
	m.askFilter(
		"push", "A webhook to race against, such as type:video.completed; empty for none", &m.polling.push,
		(*Model).beginPoll,
	)
	return nil, nil
}

func (m *Model) beginPoll() (tea.Cmd, error) {
	if m.polling.push != "" && !m.status.Listening {
		return nil, errors.New("nothing is listening, so no push can arrive; leave this empty")
	}
	ctx, session := m.ctx, m.options.Session // the pane keeps a private view of its own
	options := m.polling.request
	options.Until = m.polling.until
	push := m.polling.push
	return func() tea.Msg {
		job, err := session.PreparePoll(ctx, options, push)
		if err != nil {
			return showResult(nil, err)
		}
		return change(func(m *Model) tea.Cmd {
			if m.polling.running() {
				m.polling.pane.Stop()
			}
			m.polling.pane = pollscreen.Start(ctx, job)
			m.showPoll()
			return followPoll(m.polling.pane)
		})
	}, nil
}

func (m *Model) showPoll() {
	p := m.polling.pane
	m.viewer = nil
	m.polling.unseen = false
	m.openViewer(&viewer{poll: p, text: &p.Text})
	m.arrange()
	p.SetPrivate(m.private)
}

func followPoll(p *pollscreen.Pane) tea.Cmd {
	return p.Next(func(u pollscreen.Update) tea.Msg {
		return change(func(m *Model) tea.Cmd {
			p.Apply(u)
			if p.Result != nil && p == m.polling.pane && m.place() != inPoll {
				m.polling.unseen = true
				m.say(pretty.Text(pretty.Plain, "poll: ").Join(report.PollSummary(p.Result)[0]).Add(pretty.Dim, " · P shows it"))
			}
			return followPoll(p)
		})
	})
}

func (m *Model) stopPoll() tea.Cmd {
	m.polling.pane.Stop()
	return nil
}

func noPoll(m *Model) string {
	return reason(!m.polling.running(), "the poll has ended; P starts another")
}

func pollInView(m *Model) string {
	return reason(m.place() == inPoll && m.polling.running(), "this poll is still running; s stops it")
}
