package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/ui/config"
)

func (a *app) browseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "browse [FILE]", Short: "Open the inspector without a listener", Args: takes(0, 1),
		Long: "Opens the inspector on the database, on the running process that holds it, or on\nan archive, which it never changes. Leaving it stops nothing.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				cleanUp, err := a.useAsDatabase(cmd.Context(), args[0])
				defer cleanUp()
				if err != nil {
					return err
				}
			}
			client, err := a.connect()
			if err != nil {
				return err
			}
			if _, err := client.Status(cmd.Context()); err != nil {
				return err
			}
			if !a.out.terminal {
				return errors.New("browse needs a terminal; use 'hookloupe list', or 'ssh -t' over SSH")
			}
			life := a.untilInterrupted(cmd.Context())
			defer life.end()
			return a.inspect(life.stop, client, cmp.Or(strings.Join(args, ""), a.settings.DB))
		},
	}
	config.AddFlags(cmd.Flags(), append([]string{"forward-to"}, sendingFlags...)...)
	return cmd
}

// useAsDatabase points the settings at a file: at itself if it is a database,
// and else at a temporary one that holds its events.
func (a *app) useAsDatabase(ctx context.Context, name string) (cleanUp func(), err error) {
	if a.settings.DB = name; storage.IsDatabase(name) {
		return func() {}, nil
	}
	dir, err := os.MkdirTemp("", "hookloupe-browse")
	if err != nil {
		return func() {}, err
	}
	a.settings.DB = filepath.Join(dir, "events.db")
	_, err = a.importFiles(ctx, &inspector.File{Path: a.settings.DB}, []string{name})
	return func() { _ = os.RemoveAll(dir) }, err
}
