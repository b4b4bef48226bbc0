package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
)

type explainer struct {
	*app
	probe, yes bool
}

func (a *app) explainCommand() *cobra.Command {
	x := &explainer{app: a}
	cmd := &cobra.Command{
		Use: "explain [IDS]", Short: "Say what happened to events, and why the handler failed",
		Long: "Tells each event's outcome: its signature, deduplication, routing and delivery,\n" +
			"with the cause of a failure as the handler's response shows it. It sends nothing,\n" +
			"unless --probe asks it to prove the cause by sending variants of a failed event.",
		Example: "  hookloupe explain last\n  hookloupe explain --filter state:failed\n  hookloupe explain 7 --probe",
		RunE:    x.run,
	}
	flags := cmd.Flags()
	config.AddFlags(flags, append([]string{"forward-to"}, sendingFlags...)...)
	a.addSelection(cmd)
	a.addFile(cmd)
	flags.BoolVar(&x.probe, "probe", false, "prove the cause: send variants of the event to its target until one is accepted")
	flags.BoolVarP(&x.yes, "yes", "y", false, "do not ask before a probe")
	return cmd
}

type explainLine struct {
	ID         event.ID       `json:"id"`
	Cause      diagnose.Cause `json:"cause"`
	Proven     bool           `json:"proven"`
	Summary    string         `json:"summary"`
	Fix        string         `json:"fix"`
	Candidates []string       `json:"candidates,omitempty"`
	Probe      *probeFields   `json:"probe,omitempty"`
}

type probeFields struct {
	Outcome  string   `json:"outcome"`
	RuledOut []string `json:"ruled_out,omitempty"`
	Unclear  []string `json:"unclear,omitempty"`
}

func newExplainLine(x *ops.Explanation) explainLine {
	line := explainLine{ID: x.Event.ID, Cause: x.Cause, Proven: x.Proven, Summary: x.Summary, Fix: x.Fix, Candidates: x.Candidates}
	if c := x.Probe; c != nil {
		line.Probe = &probeFields{c.Outcome, c.RuledOut, c.Unclear}
	}
	return line
}

func (x *explainer) run(cmd *cobra.Command, args []string) error {
	selection, err := x.selectEvents(cmd.Context(), args)
	if err != nil {
		return err
	}
	defer selection.Close()
	var probed *ops.Explanation
	if x.probe {
		if probed, err = x.runProbe(cmd, selection); err != nil {
			return err
		}
	}
	var groups report.Explanations
	explained, failed := 0, false
	err = selection.Explain(cmd.Context(), func(e *ops.Explanation) error {
		if probed != nil && probed.Event.ID == e.Event.ID {
			e = probed
		}
		explained++
		failed = failed || e.Failed()
		if x.settings.JSON {
			return cmp.Or(x.out.json.Encode(newExplainLine(e)), cmd.Context().Err())
		}
		groups.Add(e)
		return nil
	})
	if err != nil {
		return err
	}
	x.out.wrapped(groups.Lines()...)
	if explained == 0 && selection.Session().Damage() == nil {
		x.say(pretty.Dim, "no such events")
	}
	if failed {
		return errFound
	}
	return nil
}

// runProbe asks, and then probes one selected event. It returns nil if none has failed at a handler.
func (x *explainer) runProbe(cmd *cobra.Command, selection *ops.Selection) (*ops.Explanation, error) {
	probe, err := selection.PlanProbe(cmd.Context(), cmd.Flags().Changed("forward-to"))
	if errors.Is(err, ops.ErrNothingToProbe) {
		x.say(pretty.Dim, "%s", err)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if probe.Others > 0 {
		x.say(pretty.Dim, "a probe takes one event; of the %d that failed, this is the last", probe.Others+1)
	}
	x.log.wrapped(report.ProbePlan(probe)...)
	_ = x.log.flush() // there is nowhere left to report it
	if !x.yes {
		if !isTerminal(os.Stdin) {
			return nil, errors.New("nothing was sent: a probe runs your handler, and there is no terminal to ask on; pass --yes")
		}
		if err := x.confirm("Send them?", "nothing was sent"); err != nil {
			return nil, err
		}
	}
	x.warn(nil)
	defer x.warn(nil)
	return probe.Run(evenIfUnread(cmd), func(step ops.ProbeStep) { x.warn(report.ProbeStep(step)) })
}

// wrapped prints labelled lines, and on a terminal wraps them under their values.
func (p *printer) wrapped(lines ...pretty.Line) {
	for _, line := range lines {
		if width := p.width(); width > 0 && line.Width() > width {
			p.lines(line.Wrap(width, pretty.FactWidth)...)
		} else {
			p.lines(line)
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
