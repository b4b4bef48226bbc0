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

const (
	terminalLimit  = 50
	followInterval = 200 * time.Millisecond
)

func (a *app) listCommand() *cobra.Command {
	var (
		limit  int
		follow bool
	)
	cmd := &cobra.Command{
		Use: "list [IDS]", Short: "Print a line per event, oldest first",
		Example: "  hookloupe list --limit 10\n  hookloupe list --filter 'state:failed since:2h' --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case limit < 0:
				return errors.New("--limit cannot be negative; 0 lists all")
			case follow && len(args) > 0:
				return errors.New("--follow waits for new events, so it takes no ids")
			case follow && a.file != "":
				return errors.New("--follow waits for new events, which a file never gets; leave out --follow or --file")
			case limit == 0 && !cmd.Flags().Changed("limit") && a.out.terminal:
				limit = terminalLimit
			}
			selection, err := a.selectEvents(cmd.Context(), args)
			if err != nil {
				return err
			}
			defer selection.Close()
			l := &lister{app: a, selection: selection, idWidth: max(len(strconv.Itoa(int(selection.Last()))), 3)}
			if err := l.print(cmd.Context(), limit); err != nil {
				return err
			}
			if follow {
				return l.follow(cmd.Context())
			}
			if l.printed == 0 && !a.settings.JSON {
				a.say(pretty.Dim, "no such events in %s", cmp.Or(a.file, a.settings.DB))
			}
			return nil
		},
	}
	a.addSelection(cmd)
	a.addFile(cmd)
	config.CommandLineOnly(cmd.Flags(), "file")
	cmd.Flags().IntVar(&limit, "limit", 0, "keep the newest `N` (default 50 on a terminal, else all)")
	cmd.Flags().BoolVar(&follow, "follow", false, "keep running, and print events as they arrive")
	return cmd
}

type lister struct {
	*app
	selection *ops.Selection
	idWidth   int
	printed   int
}

// rowsPerBatch is how many rows have their causes read together.
const rowsPerBatch = 256

func (l *lister) print(ctx context.Context, limit int) error {
	var rows []event.Summary
	for s, err := range l.selection.Summaries(ctx, limit) {
		if err != nil {
			return errors.Join(l.printRows(ctx, rows), err)
		}
		if rows = append(rows, s); len(rows) == rowsPerBatch {
			if err := l.printRows(ctx, rows); err != nil {
				return err
			}
			rows = rows[:0]
		}
	}
	if err := l.printRows(ctx, rows); err != nil {
		return err
	}
	return l.out.flush()
}

func (l *lister) printRows(ctx context.Context, rows []event.Summary) (err error) {
	var causes ops.Causes
	if !l.settings.JSON {
		causes, err = l.selection.Causes(ctx, rows)
	}
	for i := range rows {
		l.row(&rows[i], causes[rows[i].ID].Summary)
	}
	return err
}

func (l *lister) follow(ctx context.Context) (err error) {
	for range time.Tick(followInterval) {
		if l.selection, err = l.selection.Newer(ctx); err != nil {
			return err
		}
		if err := l.print(ctx, 0); err != nil {
			return err
		}
	}
	return nil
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
		gap, pretty.Outcome(s, now).Pad(17),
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
