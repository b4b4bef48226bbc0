package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/replay"
	"hookloupe/ui/internal/ops"
)

func (a *app) addFilter(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.filter, "filter", "", "only the events that match `FILTER`, such as 'type:invoice.* status:5xx'")
}

// addSelection adds the flags of a command that takes IDS.
func (a *app) addSelection(cmd *cobra.Command) {
	a.addFilter(cmd)
	cmd.Flags().Func("story", "in place of IDS, the story of the event `ID`, or of a subject such as sub_123", func(arg string) error {
		if a.story = arg; strings.TrimSpace(arg) == "" { // it must not select every event
			return errors.New("give an event's id, last, or a subject")
		}
		return nil
	})
}

func (a *app) addFile(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.file, "file", "", "read the events from `ARCHIVE`, or - for standard input, instead of the database")
}

func (a *app) view() ops.View { return ops.ViewFor(a.reveal) }

// session opens the database, unless the command works on --file.
func (a *app) session() (*ops.Session, error) {
	if a.file != "" {
		return ops.WithoutDatabase(a.settings, a.view()), nil
	}
	var err error
	a.opened, err = ops.Open(a.settings, a.view())
	return a.opened, err
}

// selectEvents selects by the command's IDS, --story, --filter and --file.
func (a *app) selectEvents(ctx context.Context, ids []string) (*ops.Selection, error) {
	session, err := a.session()
	if err != nil {
		return nil, err
	}
	return unlessDone(ctx, func() (*ops.Selection, error) {
		return session.Select(ctx, ops.Selector{IDs: ids, Story: a.story, Filter: a.filter, File: a.file, Warn: a.warning})
	})
}

// signing is what the command line says about re-signing. A secret given there
// is the user's explicit request to sign even an event that does not verify.
func signing(cmd *cobra.Command) replay.Signing {
	if cmd.Flags().Changed("secret") {
		return replay.Always
	}
	return replay.WhenVerified
}
