package events

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// probing is a probe's view: first its plan, then each request as it is answered, then the result.
type probing struct {
	id event.ID
	// session is what the probe was planned in. Its view has masked all the texts.
	session *ops.Session
	viewer  *viewer
	// lines are labelled, as by pretty.Fact.
	result, steps []pretty.Line
}

func cannotProbe(m *Model) string {
	if m.probing != nil {
		return fmt.Sprintf("#%d is being probed; esc in the list stops that", m.probing.id)
	}
	c := m.currentCause()
	return reason(c == nil || c.Cause == diagnose.NotSent, "only an event that failed at its handler can be probed")
}

// planProbe shows what a probe of the current event would send, and asks for a yes.
func (m *Model) planProbe() tea.Cmd {
	m.list.stopFollowing(m.status.Last)
	p := &probing{id: m.list.current().ID, session: m.session()}
	return m.startOpening("planning the probe", func(ctx context.Context, _ *job) change {
		plan, err := p.session.PlanProbe(ctx, p.id)
		if err != nil {
			return showResult(nil, err)
		}
		return func(m *Model) tea.Cmd {
			p.result = report.ProbePlan(plan)
			p.viewer = newViewer(pretty.Textf(pretty.Title, "Why #%d fails", p.id), p.lines)
			p.viewer.cannotMask = true
			m.openViewer(p.viewer)
			m.question = &question{
				text: "An accepted variant runs your handler, with its side effects. Send them?",
				yes:  func(m *Model) tea.Cmd { return m.runProbe(p, plan) },
				no:   (*Model).closeViewer,
			}
			return nil
		}
	})
}

func (p *probing) lines(width int) (rows []pretty.Line) {
	for _, line := range p.result {
		rows = append(rows, line.Wrap(width, pretty.FactWidth)...)
	}
	if len(rows) > 0 && len(p.steps) > 0 {
		rows = append(rows, nil)
	}
	return slices.Concat(rows, p.steps)
}

// runProbe sends the variants beside the screen. It goes on if the user closes its view.
func (m *Model) runProbe(p *probing, plan *ops.Probe) tea.Cmd {
	m.probing, p.result = p, nil
	p.viewer.corner = pretty.Text(pretty.Accent, "running")
	p.viewer.text.Refresh()
	steps := make(chan ops.ProbeStep, diagnose.MaxRequests)
	var explanation *ops.Explanation
	run := m.start(fmt.Sprintf("probing #%d", p.id), 0, func(ctx context.Context, _ *job) change {
		defer close(steps)
		var err error
		explanation, err = plan.Run(ctx, func(step ops.ProbeStep) { steps <- step })
		return showResult(probeResult(p, explanation), err)
	})
	finish := func() tea.Msg {
		show, _ := run().(change)
		return change(func(m *Model) tea.Cmd {
			m.probing = nil
			p.finish(explanation)
			cmd := show(m)
			if explanation != nil && (m.viewer == p.viewer || m.session().View() != p.session.View()) {
				m.say(nil) // the view says it, or the user has pressed * meanwhile
			}
			return cmd
		})
	}
	return tea.Batch(finish, p.awaitStep(steps))
}

func (p *probing) awaitStep(steps <-chan ops.ProbeStep) tea.Cmd {
	return func() tea.Msg {
		step, running := <-steps
		if !running {
			return nil
		}
		return change(func(*Model) tea.Cmd {
			p.steps = append(p.steps, report.ProbeStep(step))
			p.viewer.text.Refresh()
			if p.result == nil {
				p.viewer.text.End()
			}
			return p.awaitStep(steps)
		})
	}
}

// finish shows the result, which is nil for a probe that was stopped or failed.
func (p *probing) finish(x *ops.Explanation) {
	if x == nil {
		p.viewer.corner = pretty.Text(pretty.Warn, "stopped")
		return
	}
	p.viewer.corner = pretty.Text(pretty.Warn, "no proof")
	if x.Proven {
		p.viewer.corner = pretty.Text(pretty.Good, "proven")
	}
	if x.Cause != diagnose.None {
		p.result = pretty.Finding(&x.Finding)
	}
	p.result = append(p.result, report.Probed(x.Probe)...)
	p.viewer.text.Refresh()
	p.viewer.text.GoTo(0)
}

// probeResult is the result in one line, for a user who has left the probe's view.
func probeResult(p *probing, x *ops.Explanation) pretty.Line {
	line := pretty.Textf(pretty.Bold, "#%d ", p.id)
	switch {
	case x == nil:
		return nil
	case x.Proven:
		return line.Add(pretty.Good, "proven: ").Add(pretty.Plain, x.Summary)
	default:
		return line.Add(pretty.Warn, "no proof: ").Add(pretty.Plain, x.Probe.Outcome)
	}
}
