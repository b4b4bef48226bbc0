package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hookloupe/replay"
	"hookloupe/ui/internal/ops"
)

func (a *app) addFilter(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.filter, "filter", "", "only the events that match `FILTER`, such as 'type:invoice.* status:5xx'")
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
	return ops.Open(a.settings, a.view())
}

// selectEvents selects by the command's IDS, --filter and --file.
func (a *app) selectEvents(ctx context.Context, ids []string) (*ops.Selection, error) {
	session, err := a.session()
	if err != nil {
		return nil, err
	}
	return session.Select(ctx, ops.Selector{IDs: ids, Filter: a.filter, File: a.file})
}

// signing is what the command line says about re-signing. A secret given there
// is the user's explicit request to sign even an event that does not verify.
func signing(cmd *cobra.Command) replay.Signing {
	if cmd.Flags().Changed("secret") {
		return replay.Always
	}
	return replay.WhenVerified
}
