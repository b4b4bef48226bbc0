package ui

import (
	"errors"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay/poll"
	"hookloupe/storage/filter"
	"hookloupe/ui/pretty"
)

// polling is the inspector's poll, and the answers that the next one starts from.
type polling struct {
	url, until, push string
	pane             *pollPane
	// unseen is set where the poll ended while its view was closed.
	unseen bool
}

func (p *polling) running() bool { return p.pane != nil && p.pane.result == nil }

// promptPoll asks for a new poll, or goes back to the one that is under way.
func (m *model) promptPoll() tea.Cmd {
	if m.polling.running() || m.polling.unseen {
		m.showPoll()
		return nil
	}
	log := PollLog{Reveal: m.options.Reveal, private: m.private}
	shown := log.URL(m.polling.url)
	m.ask(&prompt{label: "poll", hint: "The status URL, such as https://api.example.com/jobs/1", accepted: func(m *model, text string) (tea.Cmd, error) {
		if text == shown {
			text = m.polling.url // with the credentials that the prompt masked
		}
		if _, err := poll.ParseURL(text); err != nil {
			return nil, err
		}
		m.polling.url = text
		m.askFilter("until", "The answer that ends it, such as body.status:completed; empty watches on", &m.polling.until, (*model).promptPush)
		return nil, nil
	}}, shown)
	return nil
}

func (m *model) askFilter(label, hint string, into *string, then func(*model) (tea.Cmd, error)) {
	m.ask(&prompt{label: label, hint: hint, accepted: func(m *model, text string) (tea.Cmd, error) {
		if _, err := filter.Parse(text, time.Now()); err != nil {
			return nil, err
		}
		*into = strings.TrimSpace(text)
		return then(m)
	}}, *into)
}

func (m *model) promptPush() (tea.Cmd, error) {
	m.askFilter("push", "A webhook to race against, such as type:video.completed; empty for none", &m.polling.push, (*model).beginPoll)
	return nil, nil
}

func (m *model) beginPoll() (tea.Cmd, error) {
	if m.polling.push != "" && !m.status.Listening {
		return nil, errors.New("nothing is listening, so no push can arrive; leave this empty")
	}
	ctx, service := m.ctx, m.options.Service
	job := PollJob{Options: poll.Options{URL: m.polling.url, Until: m.polling.until}, Push: m.polling.push, Reveal: m.options.Reveal}
	return func() tea.Msg {
		var err error
		if job.Race, err = inspector.NewRace(ctx, service, job.Options, job.Push); err != nil {
			return report(nil, err)
		}
		return change(func(m *model) tea.Cmd {
			if m.polling.running() {
				m.polling.pane.stop()
			}
			m.polling.pane = startPoll(ctx, job)
			m.showPoll()
			return followPoll(m.polling.pane)
		})
	}, nil
}

func (m *model) showPoll() {
	p := m.polling.pane
	m.viewer, m.polling.unseen = nil, false
	m.openViewer(&p.viewer)
	m.arrange()
	p.setPrivate(m.private)
}

func followPoll(p *pollPane) tea.Cmd {
	return p.next(func(u pollUpdate) tea.Msg {
		return change(func(m *model) tea.Cmd {
			if p.apply(u); u.result != nil && p == m.polling.pane && m.viewer != &p.viewer {
				m.polling.unseen = true
				m.say(pretty.Text(pretty.Plain, "poll: ").Join(PollSummary(u.result)[0]).Add(pretty.Dim, " · P shows it"))
			}
			return followPoll(p)
		})
	})
}

func (m *model) stopPoll() tea.Cmd {
	m.polling.pane.stop()
	return nil
}

func noPoll(m *model) string {
	return reason(!m.polling.running(), "the poll has ended; P starts another")
}

func pollInView(m *model) string {
	return reason(m.place() == inPoll && m.polling.running(), "this poll is still running; s stops it")
}
