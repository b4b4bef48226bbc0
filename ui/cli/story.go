package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

func (a *app) storyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "story ID|SUBJECT", Short: "Follow one object, such as a subscription, through its events", Args: takes(1, 1),
		Long: "Shows the events of an object and of what hangs from it, in the provider's order,\n" +
			"with what each one changed and the handler's result. Given an event's id, it starts\n" +
			"at what that event belongs to: an invoice's subscription, or a check's pull request.",
		Example: "  hookloupe story last\n  hookloupe story sub_1Qx4\n  hookloupe story 'acme/shop#12' --filter 'type:check*'",
		RunE:    func(cmd *cobra.Command, args []string) error { return a.printStory(cmd.Context(), args[0]) },
	}
	a.addFilter(cmd)
	a.addFile(cmd)
	config.CommandLineOnly(cmd.Flags(), "filter", "file")
	return cmd
}

// storyLine is an event line with the event's place in a story.
type storyLine struct {
	archive.EventLine
	OutOfOrder   bool     `json:"out_of_order"`
	ArrivedAfter event.ID `json:"arrived_after,omitempty"`
	RepeatOf     event.ID `json:"repeat_of,omitempty"`
}

func (a *app) printStory(ctx context.Context, arg string) error {
	if a.story = arg; strings.TrimSpace(arg) == "" {
		return errors.New("the argument is empty; give an event's id, last, or a subject")
	}
	selection, err := a.selectEvents(ctx, nil)
	if err != nil {
		return err
	}
	defer selection.Close()
	timeline, err := selection.Timeline(ctx)
	if err != nil {
		return err
	}
	if a.settings.JSON {
		for i := range timeline.Steps {
			step := &timeline.Steps[i]
			line := storyLine{archive.NewEventLine(&step.Summary), step.ArrivedAfter != 0, step.ArrivedAfter, step.RepeatOf}
			_ = a.out.json.Encode(line) // flush reports a write error
		}
	} else if err := a.drawStory(ctx, selection, timeline); err != nil {
		return err
	}
	if refused := report.StoryRefused(timeline); refused != nil {
		a.say(pretty.Warn, "%s; 'hookloupe explain --filter state:refused' says why", refused)
	}
	return nil
}

func (a *app) drawStory(ctx context.Context, selection *ops.Selection, timeline *ops.Timeline) error {
	if err := selection.ReadChanges(ctx, timeline, nil); err != nil {
		return err
	}
	causes, err := selection.Causes(ctx, timeline.Rows())
	if err != nil {
		return err
	}
	title, totals, width := report.StoryTitle(timeline), report.StoryTotals(timeline, 0), a.out.width()
	if heading := title.Join(pretty.Space(3), totals); width == 0 || heading.Width() <= width {
		a.out.lines(heading, nil)
	} else {
		a.out.lines(title, totals, nil)
	}
	a.out.lines(report.NewStory(timeline, width, time.Now()).Lines(causes)...)
	return nil
}
