package cli

import (
	"math"

	"github.com/spf13/cobra"

	"hookloupe/ui/pretty"
)

type importLine struct {
	doneLine
	Known int `json:"known"`
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE…", Short: "Add events from archives, HAR, ngrok or webhook.site", Args: takes(1, math.MaxInt),
		Long: "Adds the events of each file, or of - for standard input. They get new ids and\n" +
			"are never queued. What is already there is not added again.",
		Example: "  hookloupe import incident.jsonl\n  curl -s localhost:4040/api/requests/http | hookloupe import -",
		RunE: func(cmd *cobra.Command, args []string) error {
			session, err := a.session()
			if err != nil {
				return err
			}
			bar := a.progressBar()
			count, err := session.Import(cmd.Context(), args, bar.update)
			bar.clear()
			switch {
			case err != nil:
				return err
			case a.settings.JSON:
				return a.out.json.Encode(importLine{doneLine{"done", "import", count.Added}, count.Known})
			case count.Known > 0:
				a.out.lines(
					pretty.Textf(pretty.Plain, "imported %s; %d already there", pretty.Count(count.Added, "event"), count.Known),
				)
			default:
				a.out.lines(pretty.Text(pretty.Plain, "imported "+pretty.Count(count.Added, "event")))
			}
			return nil
		},
	}
}
