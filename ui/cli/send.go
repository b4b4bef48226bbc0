package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/capture"
	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (a *app) sendCommand() *cobra.Command {
	var data, kind string
	cmd := &cobra.Command{
		Use: "send TARGET --provider P --secret S", Short: "Sign and send a sample event, or your own body", Args: takes(1, 1),
		Example: "  hookloupe send localhost:3000/webhooks --provider stripe --secret whsec_test\n" +
			"  hookloupe send 4141 --provider github --secret env:SECRET --type push --data @push.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			var body []byte
			if cmd.Flags().Changed("data") || data != "" {
				var err error
				if body, err = readData(data); err != nil {
					return err
				}
			}
			session := ops.WithoutDatabase(a.settings.WithTarget(args[0]), a.view())
			sent, err := session.Send(cmd.Context(), ops.SendOptions{Type: kind, Body: body, Warn: a.warning})
			if err != nil {
				return err
			}
			e := &sent.Event
			if kind != "" && kind != e.Type && kind != verify.Family(e.Provider, e.Type) {
				a.say(pretty.Warn, "--type %s did not take effect: %s", kind, whyNoType(e.Provider, body != nil))
			}
			return a.printSent(e, sent.Result)
		},
	}
	config.AddFlags(
		cmd.Flags(),
		slices.DeleteFunc(slices.Clone(sendingFlags), func(name string) bool { return name == "tolerance" })...,
	)
	cmd.Flags().StringVarP(&data, "data", "d", "", "the body: `TEXT`, @FILE, or @- for standard input (default: a sample)")
	cmd.Flags().StringVar(&kind, "type", "", "the event's `TYPE`; 'hookloupe providers NAME' lists the samples")
	return cmd
}

func whyNoType(provider string, ownBody bool) string {
	if ownBody {
		return "--data is sent as it is, so put the type into it"
	}
	return "the sample for " + provider + " has no place for it"
}

func readData(data string) ([]byte, error) {
	path, isFile := strings.CutPrefix(data, "@")
	if !isFile {
		return append([]byte{}, data...), nil
	}
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, fmt.Errorf("cannot read --data: %w", err)
		}
		defer file.Close()
	}
	body, err := io.ReadAll(io.LimitReader(file, capture.MaxBody+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read --data: %w", err)
	}
	if len(body) > capture.MaxBody {
		return nil, fmt.Errorf("--data is over the limit of %d MiB", capture.MaxBody>>20)
	}
	return body, nil
}

type sentLine struct {
	Kind     string `json:"kind"`
	Provider string `json:"provider"`
	Type     string `json:"type"`
	archive.DeliveryLine
	causeFields
}

func (a *app) printSent(e *event.Summary, result replay.Result) error {
	d := result.Delivery
	if a.settings.JSON {
		_ = a.out.json.Encode(sentLine{"delivery", e.Provider, e.Type, archive.NewDeliveryLine(&d), newCauseFields(e, &d)}) // Main reports a write error
	} else {
		a.out.lines(
			pretty.Text(pretty.Accent, e.Provider+" ").Join(pretty.What(e)).Add(pretty.Dim, " → ").
				Add(pretty.Plain, pretty.TargetName(d.Target)+"  ").Join(pretty.Answer(&d)),
		)
		if f := diagnose.Delivery(&event.Event{Summary: *e}, &d); f.Cause != diagnose.None {
			a.out.wrapped(pretty.Finding(&f)...)
		}
		a.out.lines(pretty.ResponseBody(&d)...)
	}
	if result.Unreachable {
		a.say(pretty.Warn, "cannot reach %s, so nothing was sent; check the target and that its handler runs", result.Target)
	}
	if !d.OK() {
		return errFound
	}
	return nil
}
