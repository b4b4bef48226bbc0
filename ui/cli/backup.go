package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"hookloupe/ui/pretty"
)

type backupLine struct {
	Kind   string `json:"kind"`
	File   string `json:"file"`
	Events int    `json:"events"`
	Bytes  int64  `json:"bytes"`
}

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Copy the database to a new file, also while listening", Args: takes(1, 1),
		Long: "Writes a consistent copy of the database, with its queues, to FILE, which must not exist.\n" +
			"Senders do not wait for it. To restore a backup, stop the listener, and copy it over the database.",
		Example: "  hookloupe backup events-monday.db\n  hookloupe browse events-monday.db",
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if path == "" || path == "-" {
				return errors.New("give the backup a file's name; 'hookloupe export' writes events to standard output")
			}
			session, err := a.session()
			if err != nil {
				return err
			}
			life := a.untilInterrupted(evenIfUnread(cmd)) // so that the partial file is removed
			defer life.end()
			events, err := session.Backup(life.stop, path)
			if err != nil && life.stop.Err() != nil {
				return fmt.Errorf("interrupted; %s was not written", path)
			} else if err != nil {
				return err
			}
			info, err := os.Stat(path)
			if err != nil {
				return err
			}
			if a.settings.JSON {
				return a.out.json.Encode(backupLine{"backup", path, events, info.Size()})
			}
			a.out.lines(pretty.Textf(pretty.Plain, "copied %s to %s (%s)", pretty.Count(events, "event"), path, pretty.Size(info.Size())))
			return nil
		},
	}
}
