package cli

import (
	"strings"

	mango "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	manEnvironment = "HOOKLOUPE_<FLAG> sets a flag, such as HOOKLOUPE_DB. A flag overrides it, and it overrides the config file.\n" +
		"NGROK_AUTHTOKEN opens a public tunnel. --tunnel quick opens one without an account."
	manExitStatus = "0 means success. 1 means that it ran and found something, such as a failed signature. " +
		"2 means that it could not run."
)

func (a *app) manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Short: "Print the man page", Args: takes(0, 0), Example: "  hookloupe man | man -l -",
		RunE: func(cmd *cobra.Command, _ []string) error {
			forManual(cmd.Root())
			page, err := mango.NewManPage(1, cmd.Root())
			if err != nil {
				return err
			}
			page = page.WithSection("Environment", manEnvironment).WithSection("Exit status", manExitStatus)
			_, err = a.out.WriteString(page.Build(roff.NewDocument()) + "\n")
			return err
		},
	}
}

// forManual rewrites the help of cmd and all below it, since the library keeps
// line breaks and leaves out what a flag takes.
func forManual(cmd *cobra.Command) {
	cmd.Long = strings.ReplaceAll(cmd.Long, "\n", " ")
	describe := func(flag *pflag.Flag) {
		if value, usage := pflag.UnquoteUsage(flag); value != "" && !strings.Contains(flag.Name, " ") {
			flag.Name = flag.Name + " " + value
			flag.Usage = usage
		}
	}
	cmd.Flags().VisitAll(describe)
	cmd.PersistentFlags().VisitAll(describe)
	for _, below := range cmd.Commands() {
		forManual(below)
	}
}
