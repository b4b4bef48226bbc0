package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

const terminalLimit = 50

func (a *app) listCommand() *cobra.Command {
	var (
		limit           int
		follow, updates bool
	)
	cmd := &cobra.Command{
		Use: "list [IDS]", Short: "Print a line per event, oldest first",
		Example: "  hookloupe list --limit 10\n  hookloupe list --filter 'state:failed since:2h' --json\n" +
			"  hookloupe list --follow --updates --filter state:failed",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case limit < 0:
				return errors.New("--limit cannot be negative; 0 lists all")
			case updates && !follow && cmd.Flags().Changed("updates"):
				return errors.New("--updates prints changes as they happen, so it needs --follow; add that")
			case follow && len(args) > 0:
				return errors.New("--follow waits for new events, so it takes no ids")
			case follow && a.file != "":
				return errors.New("--follow waits for new events, which a file never gets; leave out --follow or --file")
			case limit == 0 && !cmd.Flags().Changed("limit") && a.out.terminal:
				limit = terminalLimit
			}
			l := &lister{app: a, follow: follow}
			if err := l.run(cmd.Context(), args, ops.FollowOptions{Limit: limit, Updates: updates}); cmd.Context().Err() == nil || !errors.Is(err, context.Canceled) {
				return err
			}
			return nil // the reader has all the lines that it wants, as with '| head'
		},
	}
	a.addSelection(cmd)
	a.addFile(cmd)
	config.CommandLineOnly(cmd.Flags(), "file")
	cmd.Flags().IntVar(&limit, "limit", 0, "keep the newest `N` (default 50 on a terminal, else all)")
	cmd.Flags().BoolVar(&follow, "follow", false, "keep running, and print events as they arrive")
	cmd.Flags().BoolVar(&updates, "updates", false, "with --follow, print an event again when its state, status or attempts change")
	return cmd
}

type lister struct {
	*app
	selection *ops.Selection
	idWidth   int
	// outcomeWidth grows to fit a sender's attempts, which come in runs.
	outcomeWidth int
	printed      int
	follow       bool
}

func (l *lister) run(ctx context.Context, ids []string, options ops.FollowOptions) (err error) {
	if l.selection, err = l.selectEvents(ctx, ids); err != nil {
		return err
	}
	defer l.selection.Close()
	l.idWidth = max(len(strconv.Itoa(int(l.selection.Last()))), 3)
	report := func(rows []event.Summary) error { return l.print(ctx, rows) }
	if l.follow {
		options.Behind = func() {
			l.warning("some changes were missed, as the output was read too slowly or the database was replaced; listing every matching event again")
		}
		return l.selection.Follow(ctx, options, report)
	}
	if err := l.selection.List(ctx, options.Limit, report); err != nil {
		return err
	}
	if l.printed == 0 && !l.settings.JSON && l.selection.Session().Damage() == nil {
		l.say(pretty.Dim, "no such events in %s", cmp.Or(l.file, l.settings.DB))
	}
	return nil
}

// print prints a batch of rows. It does so even if their causes cannot be read.
func (l *lister) print(ctx context.Context, rows []event.Summary) (err error) {
	var causes ops.Causes
	if !l.settings.JSON {
		causes, err = l.selection.Causes(ctx, rows)
		for i := range rows {
			if rows[i].SenderAttempt.Replied != 0 {
				l.outcomeWidth = max(l.outcomeWidth, pretty.Outcome(&rows[i], time.Now()).Width())
			}
		}
	}
	for i := range rows {
		l.row(&rows[i], causes[rows[i].ID].Summary)
	}
	if l.follow { // it outlasts a listener that stops during the read
		err = nil
		l.reportDamage()
	}
	return cmp.Or(l.out.flush(), err)
}

func (l *lister) row(s *event.Summary, cause string) {
	l.printed++
	if l.settings.JSON {
		_ = l.out.json.Encode(archive.NewEventLine(s)) // flush reports a write error
		return
	}
	now := time.Now()
	gap := pretty.Space(2)
	line := pretty.Text(pretty.Dim, strconv.Itoa(int(s.ID))).Right(max(l.idWidth, len(strconv.Itoa(int(s.ID))))).Join(
		pretty.NoteSign(s.Note).Fit(2), pretty.Text(pretty.Dim, pretty.Clock(s.ReceivedAt, now)),
		gap, pretty.Verdict(s.Verdict).Fit(11),
		gap, pretty.Outcome(s, now).Pad(max(l.outcomeWidth, 17)),
		gap, pretty.Text(pretty.Accent, s.Provider).Pad(8),
		gap, pretty.Text(pretty.Bold, s.Type).Pad(20),
		gap, pretty.Text(pretty.Dim, s.Method+" ").Add(pretty.Plain, verify.SplitURL(s.URL).Path),
	)
	if s.Subject.Name != "" {
		line = line.Join(gap, pretty.Text(pretty.Key, s.Subject.Name))
	}
	if cause != "" {
		line = line.Join(gap, pretty.Text(pretty.Bad, cause))
	}
	if s.Note != "" {
		line = line.Join(gap, pretty.NoteLine(s.Note))
	}
	if width := l.out.width(); l.out.terminal && width > 0 {
		line = line.Cut(width)
	}
	l.out.lines(line)
}
