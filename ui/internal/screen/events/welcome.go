package events

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// welcomeWidth is the most that the first screen's text takes, and welcomeIndent where its values start.
const welcomeWidth, welcomeIndent = 74, 13

// welcome says where things stand while the list is empty, and how to get a first event.
func (m *Model) welcome(width int) []pretty.Line {
	if !m.status.Listening {
		return widget.Centered([]pretty.Line{
			pretty.Text(pretty.Bold, "No events here yet."), nil,
			pretty.Text(pretty.Plain, "Start ").Add(pretty.Accent, "hookloupe listen").
				Add(pretty.Plain, " on this database, and they appear as they arrive."),
		}, width, m.paneHeight())
	}
	text := []pretty.Line{pretty.Text(pretty.Bold, "Waiting for the first webhook."), nil}
	wrapAt := min(width-2, welcomeWidth)
	fact := func(label string, value pretty.Line) {
		text = append(text, pretty.Text(pretty.Dim, label).Fit(welcomeIndent).Join(value).Wrap(wrapAt, welcomeIndent)...)
	}
	key := func(key, format string, args ...any) {
		text = append(text, pretty.Text(pretty.Title, key+"  ").Addf(pretty.Plain, format, args...).Wrap(wrapAt, 3)...)
	}

	fact("Local URL", pretty.Text(pretty.Plain, m.status.LocalURL))
	fact("Public URL", m.publicURL())
	if t := m.status.Tunnel; t.URL != "" && (t.Phase == tunnel.Online || t.Phase == tunnel.Off) && !m.setup.Registers {
		fact("", pretty.Text(pretty.Plain, "Give this to your provider."))
	}
	for _, source := range m.status.Sources {
		fact("Source", pretty.Text(pretty.Plain, source.Name+"  ").Join(pretty.Health(&inspector.Target{TargetState: source, Configured: true})))
	}
	fact("Signatures", m.checking())
	fact("Handler", m.handlers())

	text = append(text, nil)
	if m.setup.Signs {
		key("n", "Send a signed sample event")
	} else {
		key("n", "Send a sample event; it goes unsigned, since there is no secret")
	}
	if len(m.setup.Parties) > 0 {
		key("T", "Open a public URL; %s will see the traffic", strings.Join(m.setup.Parties, " or "))
	}
	if m.status.Tunnel.URL != "" {
		key("u", "Copy the public URL")
	} else {
		key("u", "Copy the local URL")
	}
	return widget.Centered(text, width, m.paneHeight())
}

func (m *Model) publicURL() pretty.Line {
	t := m.status.Tunnel
	switch {
	case t.Phase == tunnel.Connecting:
		return pretty.Text(pretty.Warn, "connecting… ").Add(pretty.Dim, t.Reason)
	case t.Phase == tunnel.Down:
		return pretty.Text(pretty.Bad, "down: ").Add(pretty.Plain, t.Reason)
	case t.URL != "":
		return pretty.Text(pretty.Title, t.URL)
	case t.Phase == tunnel.Failed:
		return pretty.Text(pretty.Bad, "none: ").Add(pretty.Plain, t.Reason)
	case m.setup.NoTunnel != nil:
		return pretty.Text(pretty.Plain, "none. ").Add(pretty.Dim, m.setup.NoTunnel.Error())
	case len(m.status.Sources) > 0:
		return pretty.Text(pretty.Plain, "none; a source needs none")
	default:
		return pretty.Text(pretty.Plain, "none yet, so no provider can send here")
	}
}

func (m *Model) checking() pretty.Line {
	switch s := m.setup; {
	case s.Checked == 0:
		return pretty.Text(pretty.Plain, "not checked; add ").Add(pretty.Accent, "--secret").Add(pretty.Plain, " to check them")
	case s.Checked < s.Endpoints:
		return pretty.Textf(pretty.Warn, "checked for %d of %d endpoints", s.Checked, s.Endpoints)
	default:
		return pretty.Text(pretty.Good, "checked")
	}
}

func (m *Model) handlers() (line pretty.Line) {
	for _, t := range m.status.Targets {
		if !t.Configured {
			continue
		}
		if line != nil {
			line = line.Add(pretty.Plain, ", ")
		}
		line = line.Add(pretty.Plain, pretty.TargetName(t.Name))
		if t.Health != replay.Untried {
			line = line.Join(pretty.Space(1), pretty.Health(&t))
		}
	}
	if line == nil {
		return pretty.Text(pretty.Plain, "none, so events are only stored; add ").Add(pretty.Accent, "-f PORT/PATH")
	}
	return line
}

// changesSetup reports whether the listener's setup must be read again.
func changesSetup(before, after *inspector.Status) bool {
	return after.Listening && (before.LocalURL != after.LocalURL || before.Tunnel.Phase != after.Tunnel.Phase)
}

func (m *Model) sendSample() tea.Cmd {
	session := m.session()
	return m.start("sending a sample", 1, func(ctx context.Context, _ *job) change {
		sent, err := session.SendSample(ctx)
		switch {
		case err != nil:
			return showResult(nil, err)
		case sent.Event.ID == 0:
			return showResult(pretty.Replayed(&sent.Event, &sent.Result), nil)
		case !sent.Signed:
			return showResult(pretty.Textf(pretty.Warn, "sent the sample #%d unsigned, since there is no secret", sent.Event.ID), nil)
		}
		return showResult(pretty.Textf(pretty.Good, "sent the sample #%d, signed as %s would", sent.Event.ID, sent.Event.Provider), nil)
	})
}

func cannotOpenTunnel(m *Model) string {
	if why := notListening(m); why != "" || m.setup.NoTunnel == nil {
		return why
	}
	return m.setup.NoTunnel.Error()
}

func (m *Model) askOpenTunnel() tea.Cmd {
	ctx, session := m.ctx, m.session()
	m.question = &question{
		text: fmt.Sprintf("%s will see the traffic. Open a public URL?", strings.Join(m.setup.Parties, " or ")),
		yes: func(*Model) tea.Cmd {
			return func() tea.Msg { return showResult(nil, session.OpenQuickTunnel(ctx)) }
		},
	}
	return nil
}
