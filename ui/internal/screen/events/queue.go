package events

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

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

// retry retries the marked events, or else all that failed.
func (m *Model) retry() tea.Cmd {
	if len(m.marks) == 0 {
		return m.retryMatching("state:failed")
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
