package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"hookloupe/ui/pretty"
)

type compactLine struct {
	Kind   string `json:"kind"`
	Before int64  `json:"bytes_before"`
	After  int64  `json:"bytes_after"`
}

func (a *app) compactCommand() *cobra.Command {
	return &cobra.Command{
		Use: "compact", Short: "Shrink the database after deleting events", Args: takes(0, 0),
		Long: "Copies the database into a smaller file, and swaps that in. It needs room for the\n" +
			"copy. If a listener is running, it goes on capturing meanwhile.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			before, err := os.Stat(a.settings.DB)
			if err != nil {
				return fmt.Errorf("there is nothing to compact: %w", err)
			}
			session, err := a.session()
			if err != nil {
				return err
			}
			if err := session.Compact(evenIfUnread(cmd)); err != nil {
				return err
			}
			after, err := os.Stat(a.settings.DB)
			if err != nil {
				return err
			}
			if a.settings.JSON {
				return a.out.json.Encode(compactLine{"compact", before.Size(), after.Size()})
			}
			a.out.lines(
				pretty.Textf(
					pretty.Plain, "%s went from %s to %s", a.settings.DB, pretty.Size(before.Size()),
					pretty.Size(after.Size()),
				),
			)
			return nil
		},
	}
}
