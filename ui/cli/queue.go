package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

func (a *app) queueCommand() *cobra.Command {
	queue := &cobra.Command{
		Use: "queue pause|resume|step|retry", Short: "Pause, resume, step or retry delivery",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what the queue should do: pause, resume, step or retry")
		},
	}
	for _, action := range []struct {
		name        string
		run         func(*ops.Session, context.Context) error
		short, done string
	}{
		{"pause", (*ops.Session).Pause, "Pause delivery; capture continues", "paused; events wait in the queue"},
		{"resume", (*ops.Session).Resume, "Resume delivery", "resumed"},
		{"step", (*ops.Session).Step, "Pause, and deliver one event to each target", "delivering one event; the queue is paused"},
	} {
		queue.AddCommand(&cobra.Command{
			Use: action.name, Short: action.short, Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				session, err := a.session()
				if err == nil {
					err = action.run(session, cmd.Context())
				}
				if err != nil {
					return err
				}
				return a.done(action.name, 0, action.done)
			},
		})
	}
	retry := &cobra.Command{
		Use: "retry [IDS]", Short: "Queue the failed events again, and selected refused ones that verify now",
		RunE: func(cmd *cobra.Command, args []string) error { return a.retry(cmd.Context(), args) },
	}
	a.addFilter(retry)
	queue.AddCommand(retry)
	return queue
}

func (a *app) retry(ctx context.Context, ids []string) error {
	selection, err := a.selectEvents(ctx, ids)
	if err != nil {
		return err
	}
	retried, err := selection.Retry(ctx)
	if err != nil {
		return err
	}
	return a.done("retry", retried.Requeued+retried.Accepted, report.Retried(retried))
}

// done reports what a command changed.
func (a *app) done(action string, events int, text string) error {
	if a.settings.JSON {
		return a.out.json.Encode(doneLine{"done", action, events})
	}
	a.out.lines(pretty.Text(pretty.Plain, text))
	return nil
}
