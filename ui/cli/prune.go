package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

func (a *app) pruneCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "prune [IDS]", Short: "Delete events",
		Example: "  hookloupe prune --filter 'until:30d -state:queued'\n  hookloupe prune 1..last --yes",
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.selectEvents(cmd.Context(), args)
			if err != nil {
				return err
			}
			if !source.chosen {
				return errors.New("say what to delete: ids, or --filter; 1..last is everything")
			}
			var ids []event.ID
			waiting := 0
			for e, err := range source.sorted().events(cmd.Context(), storage.Query{}) {
				if err != nil {
					return err
				}
				if ids = append(ids, e.ID); e.Waiting() {
					waiting++
				}
			}
			question := "Delete " + pretty.Count(len(ids), "event") + " for good?"
			if waiting > 0 {
				question += fmt.Sprintf(" %d of them are still queued.", waiting)
			}
			if len(ids) > 0 && !yes {
				if err := a.confirm(question, "nothing was deleted"); err != nil {
					return err
				}
			}
			n, err := inspector.DoAll(cmd.Context(), source.service, inspector.Delete, ids)
			if err != nil {
				return fmt.Errorf("after deleting %d: %w", n, err)
			}
			return a.done("prune", n, "deleted "+pretty.Count(n, "event")+"; 'hookloupe compact' gives the space back")
		},
	}
	a.addFilter(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// confirm asks on standard error, and fails unless the answer is yes.
func (a *app) confirm(question, otherwise string) error {
	fmt.Fprint(os.Stderr, pretty.Safe(question), " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
	if !isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, "\n")
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New(otherwise + "; answer y, or pass --yes")
	}
	return nil
}
