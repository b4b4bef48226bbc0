package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/export"
	"hookloupe/ui/pretty"
)

func (a *app) exportCommand() *cobra.Command {
	var output, format string
	var options export.Options
	cmd := &cobra.Command{
		Use: "export [IDS]", Short: "Write events as archive lines, HAR or a curl script",
		Example: "  hookloupe export --filter since:1d --redact body.data.object.email -o incident.jsonl\n  hookloupe export 7 --format curl",
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.selectEvents(cmd.Context(), args)
			if err != nil {
				return err
			}
			ctx, progress := cmd.Context(), a.progress("exporting")
			options.Reveal, options.Format = a.reveal, cmp.Or(archive.Format(strings.ToLower(format)), archive.FormatOf(output))
			toStdout := output == "" || output == "-"
			events := func(yield func(*event.Event, error) bool) {
				for e, err := range source.sorted().events(ctx, storage.Query{Whole: true}) {
					if err == nil && (!toStdout || !a.out.terminal) {
						progress(float64(e.ID) / float64(source.last+1))
					}
					if !yield(e.Event, err) {
						return
					}
				}
			}
			var report *export.Report
			if toStdout {
				report, err = export.To(a.out, events, options)
			} else {
				life := a.untilInterrupted(ctx) // so that the temporary file is removed
				defer life.end()
				ctx = life.stop
				report, err = export.ToFile(output, events, options)
			}
			if progress(1); err != nil {
				return err
			}
			a.say(pretty.Plain, "exported %s", pretty.Count(report.Events, "event"))
			for _, note := range report.Notes() {
				a.say(pretty.Warn, "%s", note)
			}
			return nil
		},
	}
	a.addFilter(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`, whole or not at all")
	cmd.Flags().StringVar(&format, "format", "", "`FORMAT`: jsonl, har or curl (default: by the file's extension, else jsonl)")
	cmd.Flags().StringSliceVar(&options.Redact, "redact", nil, "mask the field at `PATH`, such as body.items.*.email; repeatable")
	return cmd
}
