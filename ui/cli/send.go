package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/capture"
	"hookloupe/replay"
	"hookloupe/replay/sample"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (a *app) sendCommand() *cobra.Command {
	var data, kind string
	cmd := &cobra.Command{
		Use: "send TARGET --provider P --secret S", Short: "Sign and send a sample event, or your own body", Args: takes(1, 1),
		Example: "  hookloupe send localhost:3000/webhooks --provider stripe --secret whsec_test\n  hookloupe send 4141 --provider github --secret env:SECRET --type push --data @push.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			var body []byte
			if cmd.Flags().Changed("data") || data != "" {
				var err error
				if body, err = readData(data); err != nil {
					return err
				}
			}
			sender, err := a.senderTo(args[0])
			if err != nil {
				return err
			}
			defer sender.Close()
			e, err := makeEvent(sender, kind, body)
			if err != nil {
				return err
			}
			if kind != "" && kind != e.Type && kind != verify.Family(e.Provider, e.Type) {
				a.say(pretty.Warn, "--type %s did not take effect: %s", kind, whyNoType(e.Provider, body != nil))
			}
			return a.printSent(e, sender.Replay(cmd.Context(), sender.Targets[0], replay.Job{Event: e, Signing: replay.Verbatim}))
		},
	}
	config.AddFlags(cmd.Flags(), slices.DeleteFunc(slices.Clone(sendingFlags), func(name string) bool { return name == "tolerance" })...)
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

// senderTo sends to target, under the settings of the endpoint for its path.
func (a *app) senderTo(target string) (*replay.Sender, error) {
	routes, err := a.settings.Routes(nil)
	if err != nil {
		return nil, err
	}
	for i := range routes {
		routes[i].Targets, routes[i].Verify.Provider = []string{target}, cmp.Or(routes[i].Verify.Provider, "generic")
	}
	senders, err := replay.NewSenders(routes)
	if err != nil {
		return nil, err
	}
	return senders.For(addressOf(senders[0].Targets[0])), nil
}

// addressOf is the URL that a target's handler sees.
func addressOf(target *replay.Target) string {
	u := verify.SplitURL(target.Name)
	if u.Scheme() != "http" && u.Scheme() != "https" {
		return "http://localhost/"
	}
	return u.Scheme() + "://" + u.Host() + cmp.Or(u.Path, "/") + u.Query
}

func makeEvent(sender *replay.Sender, kind string, body []byte) (*event.Event, error) {
	verifier, now := sender.Verifier(), time.Now()
	scheme := verifier.Scheme(sender.Route.Verify.Provider)
	if !scheme.CanSign() {
		return nil, fmt.Errorf("%s signs with a private key that only it has; replay one of its real events instead", scheme.Name)
	}
	if !verifier.HasSecret() {
		return nil, errors.New("send signs what it sends; give the handler's secret with --secret")
	}
	request, err := sample.New(scheme.Name, kind, addressOf(sender.Targets[0]), body, now)
	if err != nil {
		return nil, err
	}
	for _, h := range sender.Route.Options.Headers { // some of them may be signed
		request.Headers.Set(h.Name, h.Value)
	}
	if host := request.Headers.Get("Host"); host != "" {
		u := verify.SplitURL(request.URL)
		request.URL = u.Scheme() + "://" + host + u.Path + u.Query
	}
	if request, err = verifier.Sign(request, now); err != nil {
		return nil, err
	}
	e := &event.Event{Summary: event.Summary{Provider: scheme.Name, Type: scheme.Identify(&request).Type, Verdict: verify.Valid}}
	e.SetRequest(request)
	return e, nil
}

type sentLine struct {
	Kind     string `json:"kind"`
	Provider string `json:"provider"`
	Type     string `json:"type"`
	archive.DeliveryLine
}

func (a *app) printSent(e *event.Event, result replay.Result) error {
	d := result.Delivery
	if !a.reveal {
		d.Headers, d.Target = event.MaskHeaders(d.Headers), event.MaskURL(d.Target)
	}
	if a.settings.JSON {
		_ = a.out.json.Encode(sentLine{"delivery", e.Provider, e.Type, archive.NewDeliveryLine(&d)}) // Main reports it
	} else {
		a.out.lines(pretty.Text(pretty.Accent, e.Provider+" ").Join(pretty.What(&e.Summary)).Add(pretty.Dim, " → ").Add(pretty.Plain, pretty.TargetName(d.Target)+"  ").Join(pretty.Answer(&d)))
		for line := range pretty.Body(d.Headers, d.Body) {
			if len(d.Body) > 0 {
				a.out.lines(line)
			}
		}
	}
	if result.Unreachable {
		a.say(pretty.Warn, "cannot reach %s, so nothing was sent; check the target and that its handler runs", event.MaskURL(result.Target))
	}
	if !d.OK() {
		return errFound
	}
	return nil
}
