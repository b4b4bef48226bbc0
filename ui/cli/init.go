package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"hookloupe/ui/config"
	"hookloupe/ui/pretty"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init [FILE]", Short: "Write a commented config file", Args: takes(0, 1),
		Long: "Writes a commented config file, by default ./" + config.FileName + ". It makes the folder a project, with its own\n" +
			"database and port. With - it prints a file that sets nothing.",
		RunE: func(cmd *cobra.Command, args []string) error {
			path := config.FileName
			if len(args) > 0 {
				path = args[0]
			} else if named := cmd.Flag("config"); named.Changed {
				path = named.Value.String()
			}
			if path == "-" {
				_, err := a.out.WriteString(config.Template)
				return err
			}
			return a.writeConfig(path)
		},
	}
}

func (a *app) writeConfig(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and was left as it is; 'hookloupe init -' prints a new one", path)
	} else if err != nil {
		return err
	}
	content := config.NewFileAt(path)
	_, err = file.WriteString(content.Text)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	a.say(pretty.Plain, "wrote %s; remove the # before each setting that you want", path)
	if content.Project != "" {
		a.say(pretty.Plain, "the project %s listens on %s, and keeps its events in .hookloupe/", content.Project, content.Addr)
	}
	return nil
}
