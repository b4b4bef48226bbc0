package cli

import (
	"github.com/spf13/cobra"

	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify [IDS]", Short: "Verify again, and explain each failure",
		Long: "Verifies events with the secrets that are set now, as of their arrival, and\n" +
			"searches for the cause of each failure. Nothing is changed.",
		Example: "  hookloupe verify last\n  hookloupe verify --file incident.jsonl --secret env:SECRET",
		RunE:    a.verify,
	}
	config.AddFlags(cmd.Flags(), "provider", "secret", "tolerance")
	a.addSelection(cmd)
	a.addFile(cmd)
	return cmd
}

type verifyLine struct {
	ID       event.ID         `json:"id"`
	Verdict  verify.Verdict   `json:"verdict"`
	Provider string           `json:"provider"`
	Type     string           `json:"type"`
	EventID  string           `json:"event_id"`
	Findings []verify.Finding `json:"findings"`
	Reason   string           `json:"reason,omitempty"`
	Tried    []string         `json:"tried,omitempty"`
}

func (a *app) verify(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	selection, err := a.selectEvents(ctx, args)
	if err != nil {
		return err
	}
	defer selection.Close()
	counts := map[verify.Verdict]int{}
	failed := false
	err = selection.Verify(ctx, a.warning, func(v *ops.Verification) {
		counts[v.Verdict]++
		failed = failed || v.Failed()
		a.printVerdict(v)
	})
	if err != nil {
		return err
	}
	if !a.settings.JSON {
		var tally pretty.Line
		for _, verdict := range verify.Verdicts {
			if counts[verdict] > 0 {
				tally = tally.Addf(pretty.Bold, "%d %s  ", counts[verdict], verdict)
			}
		}
		a.out.lines(tally)
	}
	if failed {
		return errFound
	}
	return nil
}

func (a *app) printVerdict(v *ops.Verification) {
	e := v.Event
	x := &v.Explained
	identity := v.Identity
	if a.settings.JSON {
		// Main reports a write error
		_ = a.out.json.Encode(
			verifyLine{
				e.ID, x.Verdict, x.Scheme.Name, identity.Type, identity.EventID,
				append([]verify.Finding{}, x.Findings...), x.Reason, x.Tried,
			},
		)
		return
	}
	e.Type = identity.Type
	line := pretty.Textf(pretty.Bold, "#%d ", e.ID).Join(pretty.Verdict(x.Verdict).Fit(12)).
		Add(pretty.Accent, x.Scheme.Name+" ").Join(pretty.What(&e.Summary).Cut(40))
	if x.Reason != "" {
		line = line.Add(pretty.Dim, ": "+x.Reason)
	}
	a.out.lines(line)
	for _, sentence := range pretty.Explained(x) {
		sentence = pretty.Space(3).Join(sentence)
		if a.out.width() > 0 {
			a.out.lines(sentence.Wrap(a.out.width(), 3)...)
		} else {
			a.out.lines(sentence)
		}
	}
}
