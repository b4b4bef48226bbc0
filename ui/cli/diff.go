package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/pretty"
)

func (a *app) diffCommand() *cobra.Command {
	var options diff.Options
	var responses bool
	cmd := &cobra.Command{
		Use: "diff A [B]", Short: "Compare two events, or one with the previous of its type", Args: takes(1, 2),
		Example: "  hookloupe diff 3 7\n  hookloupe diff last --stable --ignore 'body.items.*.price'\n  hookloupe diff 7 --responses",
		RunE: func(cmd *cobra.Command, args []string) error {
			parts := []string{"body", "header", "query", "path", "origin", "method", "status", "error", "*"}
			for _, path := range options.Ignore {
				if part, _, _ := strings.Cut(path, "."); !slices.Contains(parts, part) {
					return fmt.Errorf("--ignore %q names no part of an event; write body.PATH, header.NAME or query.NAME", path)
				}
			}
			pick := a.requestsToDiff
			if responses {
				pick = a.responsesToDiff
			}
			from, to, err := pick(cmd.Context(), args)
			if err != nil {
				return err
			}
			options.Reveal = a.reveal
			return a.printDiff(from.title, to.title, diff.Compare(from.Side, to.Side, options))
		},
	}
	cmd.Flags().StringArrayVar(&options.Ignore, "ignore", nil, "leave out a `PATH` and all under it, such as body.data.id or header.date (repeatable)")
	cmd.Flags().BoolVar(&options.Stable, "stable", false, "hide changes of ids, timestamps and signatures")
	cmd.Flags().BoolVar(&responses, "responses", false, "compare the handler's last responses; with one id, its last two")
	return cmd
}

// titledSide is a side of a diff, with the words that name it.
type titledSide struct {
	diff.Side
	title pretty.Line
}

func (a *app) requestsToDiff(ctx context.Context, args []string) (from, to titledSide, err error) {
	second, source, err := a.one(ctx, args[len(args)-1])
	if err != nil {
		return from, to, err
	}
	var first *event.Event
	if len(args) == 1 {
		first, err = diff.Previous(ctx, source.service, &second.Summary)
	} else {
		first, _, err = a.one(ctx, args[0])
	}
	if err != nil {
		return from, to, err
	}
	side := func(e *event.Event) titledSide {
		return titledSide{diff.OfEvent(e), pretty.Textf(pretty.Title, "Event %d  ", e.ID).Join(pretty.What(&e.Summary))}
	}
	return side(first), side(second), nil
}

func (a *app) responsesToDiff(ctx context.Context, args []string) (from, to titledSide, err error) {
	var sides []titledSide
	each := 2 / len(args)
	for _, arg := range args {
		e, _, err := a.one(ctx, arg)
		if err != nil {
			return from, to, err
		}
		if len(e.Deliveries) < each {
			return from, to, fmt.Errorf("event %d has %s, too few to compare; 'hookloupe replay %[1]d' gets another", e.ID, pretty.Count(len(e.Deliveries), "response"))
		}
		for i := len(e.Deliveries) - each; i < len(e.Deliveries); i++ {
			d := &e.Deliveries[i]
			sides = append(sides, titledSide{diff.OfDelivery(d), pretty.Textf(pretty.Title, "Event %d, response %d  ", e.ID, i+1).Join(pretty.Answer(d))})
		}
	}
	return sides[0], sides[1], nil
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
		a.out.lines(pretty.Text(pretty.Bad, "- ").Join(from), pretty.Text(pretty.Good, "+ ").Join(to), pretty.Text(pretty.Bold, result.Summary()))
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
