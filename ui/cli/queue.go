package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

func (a *app) queueCommand() *cobra.Command {
	queue := &cobra.Command{
		Use: "queue pause|resume|step|retry", Short: "Steer delivery",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what the queue should do: pause, resume, step or retry")
		},
	}
	for _, verb := range []struct {
		action      inspector.Action
		short, done string
	}{
		{inspector.Pause, "Hold deliveries; capture goes on", "paused; events wait in the queue"},
		{inspector.Resume, "Deliver again", "resumed"},
		{inspector.Step, "Pause, and deliver one event to each target", "delivering one event; the queue is paused"},
	} {
		queue.AddCommand(&cobra.Command{
			Use: string(verb.action), Short: verb.short, Args: takes(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				client, err := a.connect()
				if err == nil {
					_, err = client.Do(cmd.Context(), inspector.Order{Action: verb.action})
				}
				if err != nil {
					return err
				}
				return a.done(string(verb.action), 0, verb.done)
			},
		})
	}
	retry := &cobra.Command{
		Use: "retry [IDS]", Short: "Queue the failed events again, and chosen refused ones that verify now",
		RunE: func(cmd *cobra.Command, args []string) error { return a.retry(cmd.Context(), args) },
	}
	a.addFilter(retry)
	queue.AddCommand(retry)
	return queue
}

func (a *app) retry(ctx context.Context, args []string) error {
	source, err := a.selectEvents(ctx, args)
	if err != nil {
		return err
	}
	var failed, refused []event.ID
	for e, err := range source.sorted().events(ctx, storage.Query{}) {
		if err != nil {
			return err
		}
		if e.State == event.Failed {
			failed = append(failed, e.ID)
		} else if e.State == event.Refused && source.sendable(e) {
			refused = append(refused, e.ID)
		}
	}
	n, err := inspector.DoAll(ctx, source.service, inspector.Retry, failed)
	if err != nil {
		return err
	}
	text := fmt.Sprintf("queued %s again", pretty.Count(n, "failed event"))
	admitted, err := inspector.DoAll(ctx, source.service, inspector.Admit, refused)
	if err != nil {
		return err
	}
	if len(refused) > 0 {
		text += fmt.Sprintf("; %d of %s verify now, and were accepted", admitted, pretty.Count(len(refused), "refused event"))
	}
	return a.done("retry", n+admitted, text)
}

// done reports what a command changed.
func (a *app) done(action string, events int, text string) error {
	if a.settings.JSON {
		return a.out.json.Encode(doneLine{"done", action, events})
	}
	a.out.lines(pretty.Text(pretty.Plain, text))
	return nil
}
