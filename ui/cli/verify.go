package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify [IDS]", Short: "Verify again, and explain each failure",
		Long:    "Verifies events under the secrets that are set now, as of their arrival, and\nsearches for the cause of each failure. Nothing is changed.",
		Example: "  hookloupe verify last\n  hookloupe verify --file incident.jsonl --secret env:SECRET",
		RunE:    a.verify,
	}
	config.AddFlags(cmd.Flags(), "provider", "secret", "tolerance")
	a.addFilter(cmd)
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
	source, err := a.selectEvents(ctx, args)
	if err != nil {
		return err
	}
	defer source.close()
	senders, err := a.senders(ctx, source)
	if err != nil {
		return err
	}
	defer senders.Close()
	for _, warning := range senders.Warnings() {
		a.say(pretty.Warn, "%s", warning)
	}
	counts, failed := map[verify.Verdict]int{}, false
	for e, err := range source.events(ctx, storage.Query{Whole: true}) {
		if err != nil {
			return err
		}
		x := judgeAgain(cmd, source, senders, e.Event)
		counts[x.Verdict]++
		failed = failed || x.Verdict != verify.Valid && x.Reason != ""
		a.printVerdict(e.Event, &x)
	}
	if !slices.ContainsFunc(senders, func(s *replay.Sender) bool { return s.Verifier().HasSecret() }) {
		a.say(pretty.Warn, "no secret is set, so nothing was checked; add --secret")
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

func judgeAgain(cmd *cobra.Command, source *source, senders replay.Senders, e *event.Event) inspector.Explained {
	if unsigned := e.State == event.Handshake && e.Verdict == verify.Unchecked; unsigned || int64(len(e.Body)) < e.Size {
		// There is no signature by design, or no body to check it against.
		return inspector.Explained{Explanation: verify.Explanation{Result: verify.Result{Verdict: verify.Unchecked, Scheme: verify.Builtin(e.Provider)}}}
	}
	return inspector.Explain(cmd.Context(), source.service, senders, e)
}

func (a *app) printVerdict(e *event.Event, x *inspector.Explained) {
	request := e.Request()
	identity := x.Scheme.Identify(&request)
	if a.settings.JSON {
		_ = a.out.json.Encode(verifyLine{e.ID, x.Verdict, x.Scheme.Name, identity.Type, identity.EventID, append([]verify.Finding{}, x.Findings...), x.Reason, x.Tried}) // Main reports it
		return
	}
	e.Type = identity.Type
	line := pretty.Textf(pretty.Bold, "#%d ", e.ID).Join(pretty.Verdict(x.Verdict).Fit(12)).Add(pretty.Accent, x.Scheme.Name+" ").Join(pretty.What(&e.Summary).Cut(40))
	if x.Reason != "" {
		line = line.Add(pretty.Dim, ": "+x.Reason)
	}
	a.out.lines(line)
	for _, sentence := range pretty.Explained(x) {
		if sentence = pretty.Space(3).Join(sentence); a.out.width() > 0 {
			a.out.lines(sentence.Wrap(a.out.width(), 3)...)
		} else {
			a.out.lines(sentence)
		}
	}
}
