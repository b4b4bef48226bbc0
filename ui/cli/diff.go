package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/ui/config"
	"hookloupe/ui/diff"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

func (a *app) diffCommand() *cobra.Command {
	var options ops.CompareOptions
	cmd := &cobra.Command{
		Use: "diff A [B]", Short: "Compare two events, or one with the previous of its type", Args: takes(1, 2),
		Example: "  hookloupe diff 3 7\n" +
			"  hookloupe diff last --stable --ignore 'body.items.*.price'\n" +
			"  hookloupe diff 7 --subject\n" +
			"  hookloupe diff 7 --responses",
		RunE: func(cmd *cobra.Command, args []string) error { return a.diff(cmd.Context(), args, options) },
	}
	cmd.Flags().StringArrayVar(
		&options.Ignore, "ignore", nil,
		"leave out a `PATH` and all under it, such as body.data.id or header.date (repeatable)",
	)
	cmd.Flags().BoolVar(&options.Stable, "stable", false, "hide changes of ids, timestamps and signatures")
	cmd.Flags().BoolVar(&options.Responses, "responses", false, "compare the handler's last responses; with one id, its last two")
	cmd.Flags().BoolVar(&options.Sent, "sent", false, "compare the event with the request that was last sent to the handler")
	cmd.Flags().BoolVar(&options.Subject, "subject", false, "with one id, prefer the previous event about the same object")
	// diff did not always have this flag, so a filter in the config or the environment must not apply.
	cmd.Flags().StringVar(&options.Filter, "filter", "", "with one id, choose the previous event among those that match `FILTER`")
	config.CommandLineOnly(cmd.Flags(), "filter")
	return cmd
}

func (a *app) diff(ctx context.Context, args []string, options ops.CompareOptions) error {
	parts := []string{"body", "header", "query", "path", "origin", "method", "status", "error", "*"}
	for _, path := range options.Ignore {
		if part, _, _ := strings.Cut(path, "."); !slices.Contains(parts, part) {
			return fmt.Errorf("--ignore %q names no part of an event; write body.PATH, header.NAME or query.NAME", path)
		}
	}
	if options.Sent && (options.Responses || len(args) > 1) {
		return errors.New("--sent compares one event with its own delivery; give one id, and no --responses")
	}
	if (options.Subject || options.Filter != "") && (options.Sent || options.Responses || len(args) > 1) {
		return errors.New("--subject and --filter choose the request to compare with; give one id, and neither --responses nor --sent")
	}
	session, err := a.session()
	if err != nil {
		return err
	}
	id, err := session.ResolveID(ctx, args[len(args)-1])
	if err == nil && len(args) == 2 {
		options.From, err = session.ResolveID(ctx, args[0])
	}
	if err != nil {
		return err
	}
	comparison, err := session.Compare(ctx, id, options)
	if tooFew := new(ops.TooFewResponsesError); errors.As(err, &tooFew) {
		return fmt.Errorf("%w; 'hookloupe replay %d' gets another response", err, tooFew.ID)
	}
	if err != nil {
		return err
	}
	return a.printDiff(diffTitle(&comparison.From), diffTitle(&comparison.To), comparison.Result)
}

func diffTitle(side *ops.Compared) pretty.Line {
	if side.Sent {
		return pretty.Textf(pretty.Title, "Event %d, as sent in attempt %d", side.Event.ID, side.Attempt)
	}
	if side.Response == nil {
		return pretty.Textf(pretty.Title, "Event %d  ", side.Event.ID).Join(pretty.What(&side.Event))
	}
	return pretty.Textf(pretty.Title, "Event %d, response %d  ", side.Event.ID, side.Attempt).Join(pretty.Answer(side.Response))
}

func (a *app) printDiff(from, to pretty.Line, result *diff.Result) error {
	if a.settings.JSON {
		changes := result.Changes
		for _, part := range result.Layout {
			changes = append(changes, diff.Change{Path: part, Kind: diff.Changed})
		}
		for _, change := range changes {
			if err := a.out.json.Encode(change); err != nil {
				return err
			}
		}
		for _, note := range result.Notes {
			a.say(pretty.Warn, "%s", note)
		}
	} else {
		a.out.lines(
			pretty.Text(pretty.Bad, "- ").Join(from), pretty.Text(pretty.Good, "+ ").Join(to),
			pretty.Text(pretty.Bold, result.Summary()),
		)
		if lines := result.Lines(a.out.width()); len(lines) > 0 {
			a.out.lines(nil)
			a.out.lines(lines...)
		}
	}
	if !result.Same() {
		return errFound
	}
	return nil
}
