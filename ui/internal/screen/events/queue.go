package events

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

// controlQueue runs an operation on the queue, and shows done when it succeeds.
func (m *Model) controlQueue(operation func(context.Context) error, done string) tea.Cmd {
	ctx := m.ctx
	return func() tea.Msg { return showResult(pretty.Text(pretty.Plain, done), operation(ctx)) }
}

func (m *Model) togglePause() tea.Cmd {
	m.status.Paused = !m.status.Paused
	if m.status.Paused {
		return m.controlQueue(m.session().Pause, "paused: events wait in the queue; s delivers one, p resumes")
	}
	return m.controlQueue(m.session().Resume, "resumed")
}

func (m *Model) step() tea.Cmd {
	return m.controlQueue(m.session().Step, "delivering one event; p resumes")
}

// retry retries the marked events, or else all that failed or wait for a retry.
func (m *Model) retry() tea.Cmd {
	if len(m.marks) == 0 {
		return m.retryMatching("state:failed,queued")
	}
	selection := m.selection()
	return m.start("retrying", 0, func(ctx context.Context, _ *job) change { return retrySelection(ctx, selection) })
}

func (m *Model) retryMatching(filter string) tea.Cmd {
	session := m.session()
	return m.start("retrying", 0, func(ctx context.Context, _ *job) change {
		selection, err := session.Select(ctx, ops.Selector{Filter: filter})
		if err != nil {
			return showResult(nil, err)
		}
		return retrySelection(ctx, selection)
	})
}

func retrySelection(ctx context.Context, selection *ops.Selection) change {
	retried, err := selection.Retry(ctx)
	return showResult(pretty.Text(pretty.Plain, report.Retried(retried)), err)
}

func (m *Model) reload() tea.Cmd {
	session := m.session()
	return m.start("reading the secrets", 0, func(ctx context.Context, _ *job) change {
		verifying, err := session.ReloadSecrets(ctx)
		return func(m *Model) tea.Cmd {
			m.detail.showing = detailContent{} // the signature tab depends on the secrets
			if verifying == 0 || err != nil {
				return showResult(pretty.Text(pretty.Plain, "the secrets were read again"), err)(m)
			}
			m.question = &question{
				text: fmt.Sprintf("The new secrets verify %s. Deliver now?", pretty.Count(verifying, "refused event")),
				yes:  func(m *Model) tea.Cmd { return m.retryMatching("state:refused") },
			}
			return nil
		}
	})
}

// stranded returns a target whose backlog does not drain: one that is no longer
// configured, or else one that is down. It returns nil if there is none.
func (m *Model) stranded() (found *inspector.Target) {
	for i, t := range m.status.Targets {
		switch {
		case t.Queued > 0 && !t.Configured:
			return &m.status.Targets[i]
		case t.Queued > 0 && t.Health == replay.Down:
			found = &m.status.Targets[i]
		}
	}
	return found
}

// successor returns the configured target that a stranded backlog probably belongs to, or "".
func (m *Model) successor(stranded *inspector.Target) string {
	for _, t := range m.status.Targets {
		if t.Configured && t.Name != stranded.Name {
			return pretty.TargetName(t.Name)
		}
	}
	return ""
}

// warnings returns the listener's warnings. Where one names the command that moves a
// backlog, the screen offers its own key instead.
func (m *Model) warnings() []string {
	from := m.stranded()
	if from == nil || from.Configured || m.successor(from) == "" {
		return m.status.Warnings
	}
	offer := fmt.Sprintf("%d queued for %s, which is gone; M moves them to %s",
		from.Queued, pretty.TargetName(from.Name), m.successor(from))
	others := slices.DeleteFunc(slices.Clone(m.status.Warnings), func(w string) bool { return strings.Contains(w, "queue move") })
	return append([]string{offer}, others...)
}

func (m *Model) promptMove() tea.Cmd {
	from := *m.stranded()
	m.ask(&prompt{
		label: "move to", hint: fmt.Sprintf("the target for the %d queued for %s", from.Queued, pretty.TargetName(from.Name)),
		accepted: func(m *Model, to string) (tea.Cmd, error) {
			if err := ops.CheckTarget(to); err != nil {
				return nil, err
			}
			return m.moveBacklog(from.Name, to), nil
		},
	}, m.successor(&from))
	return nil
}

func (m *Model) moveBacklog(from, to string) tea.Cmd {
	session := m.session()
	return m.start("moving", 0, func(ctx context.Context, _ *job) change {
		backlog, err := session.Backlog(ctx, from)
		if err != nil {
			return showResult(nil, err)
		}
		moved, err := backlog.Move(ctx, to)
		return showResult(pretty.Text(pretty.Plain, report.Moved(moved)), err)
	})
}
