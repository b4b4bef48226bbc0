package cli

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

type repairLine struct {
	Kind   string `json:"kind"`
	File   string `json:"file"`
	Events int    `json:"events"`
	Queued int    `json:"queued"`
	Whole  bool   `json:"whole"`

	Lost            [][2]event.ID `json:"lost"`
	PossiblyLost    [][2]event.ID `json:"possibly_lost"`
	Partial         [][2]event.ID `json:"partial"`
	Outdated        [][2]event.ID `json:"outdated"`
	PossiblyDeleted [][2]event.ID `json:"possibly_deleted"`
	LostDeliveries  [][2]event.ID `json:"lost_deliveries"`

	Paused   bool     `json:"paused"`
	NextID   event.ID `json:"next_id"`
	Warnings []string `json:"warnings"`
}

func (a *app) repairCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use: "repair [--db FILE] -o NEW", Short: "Copy what is readable in a damaged database to a new one", Args: takes(0, 0),
		Long: "Copies every readable event, with its id and its queue state, to a new database, and\n" +
			"says what is gone. It never changes the original. Stop the listener first.\n" +
			"The exit status is 0 if nothing is lost or in doubt, 1 if something is, and 2 if NEW\n" +
			"was not written.",
		Example: "  hookloupe repair -o repaired.db\n  hookloupe repair --db broken.db -o repaired.db --json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if output == "" || output == "-" {
				return errors.New("name the new database with -o, as in 'hookloupe repair -o repaired.db'")
			}
			life := a.untilInterrupted(evenIfUnread(cmd)) // so that the temporary file is removed
			defer life.end()
			repaired, err := ops.Repair(life.stop, a.settings, output)
			if err != nil {
				return err
			}
			if a.settings.JSON {
				err = a.out.json.Encode(newRepairLine(repaired, output))
			} else {
				a.printRepaired(repaired, output)
			}
			if err == nil && !repaired.Whole() {
				return errFound
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the database `NEW`, which must not exist")
	config.CommandLineOnly(cmd.Flags(), "output")
	return cmd
}

func newRepairLine(r *ops.Repaired, file string) repairLine {
	pairs := func(ids ops.IDRanges) [][2]event.ID {
		list := make([][2]event.ID, len(ids))
		for i, one := range ids {
			list[i] = [2]event.ID{one.From, one.To}
		}
		return list
	}
	return repairLine{
		Kind: "repair", File: file, Events: r.Events, Queued: r.Queued, Whole: r.Whole(),
		Lost: pairs(r.Lost), PossiblyLost: pairs(r.PossiblyLost), Partial: pairs(r.Partial), Outdated: pairs(r.Outdated),
		PossiblyDeleted: pairs(r.PossiblyDeleted), LostDeliveries: pairs(r.LostDeliveries),
		Paused: r.Paused, NextID: r.NextID, Warnings: repairWarnings(r),
	}
}

func repairWarnings(r *ops.Repaired) []string {
	warnings := []string{}
	if r.LastCommitUnknown {
		warnings = append(warnings, fmt.Sprintf("the record of the last commit is lost, so the newest events, deliveries "+
			"and deletions may be missing; ids continue at %d", r.NextID))
	}
	if r.OldSettings {
		warnings = append(warnings, "the sources' cursors, and whether the queue was paused, may be out of date")
	}
	if r.Paused {
		warnings = append(warnings, "the queue is paused, as its state is in doubt; "+
			"check 'hookloupe list --filter state:queued', then run 'hookloupe queue resume'")
	}
	return warnings
}

func (a *app) printRepaired(r *ops.Repaired, file string) {
	a.out.lines(pretty.Textf(pretty.Plain, "copied %s to %s, with %s in the queue",
		pretty.Count(r.Events, "event"), file, pretty.Count(r.Queued, "event")))
	for _, group := range []struct {
		ids  ops.IDRanges
		role pretty.Role
		what string
	}{
		{r.Lost, pretty.Bad, "lost"},
		{r.PossiblyLost, pretty.Bad, "lost, unless deleted earlier"},
		{r.Partial, pretty.Warn, "copied without method, URL, time, verdict and state, and not queued"},
		{r.Outdated, pretty.Warn, "copied from an older page, so the state or the note may be out of date"},
		{r.PossiblyDeleted, pretty.Warn, "copied, but may have been deleted, or have an old state"},
		{r.LostDeliveries, pretty.Warn, "copied, but a delivery or the reply is lost"},
	} {
		if len(group.ids) > 0 {
			a.out.lines(pretty.Textf(group.role, "%s %s: ", pretty.Count(group.ids.Count(), "event"), group.what).
				Add(pretty.Plain, group.ids.Text(math.MaxInt)))
		}
	}
	for _, warning := range repairWarnings(r) {
		a.out.lines(pretty.Text(pretty.Warn, warning))
	}
	if r.Whole() {
		a.out.lines(pretty.Text(pretty.Plain, "nothing was lost"))
	}
	a.out.lines(pretty.Textf(pretty.Dim, "%s is unchanged; to use the copy, move that away, and give the copy its name", a.settings.DB))
}
