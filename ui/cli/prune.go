package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/ui/pretty"
)

func (a *app) pruneCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use: "prune [IDS]", Short: "Delete events",
		Example:     "  hookloupe prune --filter 'until:30d -state:queued'\n  hookloupe prune 1..last --yes",
		Annotations: map[string]string{deletesByFilter: ""},
		RunE:        func(cmd *cobra.Command, args []string) error { return a.prune(evenIfUnread(cmd), args, yes) },
	}
	a.addSelection(cmd)
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

func (a *app) prune(ctx context.Context, ids []string, yes bool) error {
	selection, err := a.selectEvents(ctx, ids)
	if err != nil {
		return err
	}
	if !selection.Explicit() {
		return errors.New("say what to delete: ids, or --filter; 1..last is everything")
	}
	deletion, err := selection.PrepareDelete(ctx)
	if err != nil {
		return err
	}
	question := "Delete " + pretty.Count(deletion.Events, "event") + " permanently?"
	if deletion.Queued > 0 {
		question += fmt.Sprintf(" %d of them are still queued.", deletion.Queued)
	}
	if deletion.Noted > 0 {
		question += " That also deletes " + pretty.Count(deletion.Noted, "note") + "."
	}
	if deletion.Events > 0 && !yes {
		if err := a.confirm(question, "nothing was deleted"); err != nil {
			return err
		}
	}
	n, err := deletion.Run(ctx)
	if err != nil {
		return fmt.Errorf("after deleting %d: %w", n, err)
	}
	space := "; 'hookloupe compact' frees the disk space"
	if deletion.Compacted {
		space = ", and freed their disk space"
	}
	return a.done("prune", n, "deleted "+pretty.Count(n, "event")+space)
}

// confirm asks on standard error, and fails unless the answer is yes.
func (a *app) confirm(question, otherwise string) error {
	fmt.Fprint(os.Stderr, pretty.Safe(question), " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
	if !isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, "\n")
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	if answer != "y" && answer != "yes" {
		return errors.New(otherwise + "; answer y, or pass --yes")
	}
	return nil
}
