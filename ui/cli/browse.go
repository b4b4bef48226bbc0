package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"hookloupe/ui/config"
)

func (a *app) browseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "browse [FILE]", Short: "Open the inspector without a listener", Args: takes(0, 1),
		Long: "Opens the inspector on the database, or on the running process that holds it.\nLeaving it stops nothing.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				if _, err := os.Stat(args[0]); err != nil {
					return fmt.Errorf("cannot browse: %w", err)
				}
				a.settings.DB = args[0]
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
			return a.inspect(life.stop, client)
		},
	}
	config.AddFlags(cmd.Flags(), append([]string{"forward-to"}, sendingFlags...)...)
	return cmd
}
