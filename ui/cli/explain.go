package cli

import (
	"github.com/spf13/cobra"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

func (a *app) explainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "explain [IDS]", Short: "Say what happened to events, and why the handler failed",
		Long: "Tells each event's outcome: its signature, deduplication, routing and delivery,\n" +
			"with the cause of a failure as the handler's response shows it. It sends nothing.",
		Example: "  hookloupe explain last\n  hookloupe explain --filter state:failed",
		RunE:    a.explain,
	}
	config.AddFlags(cmd.Flags(), "provider", "secret", "tolerance")
	a.addFilter(cmd)
	a.addFile(cmd)
	return cmd
}

type explainLine struct {
	ID         event.ID       `json:"id"`
	Cause      diagnose.Cause `json:"cause"`
	Proven     bool           `json:"proven"`
	Summary    string         `json:"summary"`
	Fix        string         `json:"fix"`
	Candidates []string       `json:"candidates,omitempty"`
}

func (a *app) explain(cmd *cobra.Command, args []string) error {
	selection, err := a.selectEvents(cmd.Context(), args)
	if err != nil {
		return err
	}
	defer selection.Close()
	var groups report.Explanations
	explained, failed := 0, false
	err = selection.Explain(cmd.Context(), func(x *ops.Explanation) error {
		explained++
		failed = failed || x.Failed()
		if a.settings.JSON {
			return a.out.json.Encode(explainLine{x.Event.ID, x.Cause, x.Proven, x.Summary, x.Fix, x.Candidates})
		}
		groups.Add(x)
		return nil
	})
	if err != nil {
		return err
	}
	a.wrapped(groups.Lines()...)
	if explained == 0 {
		a.say(pretty.Dim, "no such events")
	}
	if failed {
		return errFound
	}
	return nil
}

// wrapped prints labelled lines, and on a terminal wraps them under their values.
func (a *app) wrapped(lines ...pretty.Line) {
	for _, line := range lines {
		if width := a.out.width(); width > 0 && line.Width() > width {
			a.out.lines(line.Wrap(width, pretty.FactWidth)...)
		} else {
			a.out.lines(line)
		}
	}
}

// causeFields are the fields of a delivery's line that say why it went wrong.
type causeFields struct {
	Cause   diagnose.Cause `json:"cause,omitempty"`
	Summary string         `json:"summary,omitempty"`
}

func newCauseFields(s *event.Summary, d *event.Delivery) causeFields {
	if f := diagnose.Delivery(&event.Event{Summary: *s}, d); f.Cause != diagnose.None {
		return causeFields{f.Cause, f.Summary}
	}
	return causeFields{}
}
