package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/ui/pretty"
)

type importLine struct {
	doneLine
	Known int `json:"known"`
}

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import FILE…", Short: "Add events from archives, HAR, ngrok or webhook.site", Args: takes(1, math.MaxInt),
		Long:    "Adds the events of each file, or of - for standard input. They get new ids and\nare never queued. What is already there is not added again.",
		Example: "  hookloupe import incident.jsonl\n  curl -s localhost:4040/api/requests/http | hookloupe import -",
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := a.connect()
			if err != nil {
				return err
			}
			count, err := a.importFiles(cmd.Context(), client, args)
			switch {
			case err != nil:
				return err
			case a.settings.JSON:
				return a.out.json.Encode(importLine{doneLine{"done", "import", count.Added}, count.Known})
			case count.Known > 0:
				a.out.lines(pretty.Textf(pretty.Plain, "imported %s; %d already there", pretty.Count(count.Added, "event"), count.Known))
			default:
				a.out.lines(pretty.Text(pretty.Plain, "imported "+pretty.Count(count.Added, "event")))
			}
			return nil
		},
	}
}

// importFiles checks every file to its end before it stores anything.
func (a *app) importFiles(ctx context.Context, service inspector.Service, names []string) (inspector.ImportCount, error) {
	importer := inspector.NewImporter(service)
	defer a.progress("")(1)
	var files []*archiveFile
	for _, name := range names {
		file, err := openArchive(name)
		if err != nil {
			return importer.ImportCount, err
		}
		defer file.close()
		for e, err := range file.events(a.progress("checking " + file.name)) {
			if err != nil {
				return importer.ImportCount, fmt.Errorf("%w\nnothing was imported", err)
			}
			importer.Expect(e)
		}
		files = append(files, file)
	}
	for _, file := range files {
		if err := importer.Add(ctx, file.events(a.progress("importing "+file.name))); err != nil {
			return importer.ImportCount, fmt.Errorf("%w\n%d were imported; run it again to add the rest", err, importer.Added)
		}
	}
	return importer.ImportCount, nil
}
