package cli

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

func (a *app) showCommand() *cobra.Command {
	var body, curl bool
	cmd := &cobra.Command{
		Use: "show ID", Short: "Print one event whole", Args: takes(1, 1),
		Example: "  hookloupe show last\n  hookloupe show 7 --body > body.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			e, _, err := a.one(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case body && curl:
				return errors.New("--body and --curl cannot go together; choose one")
			case body:
				return a.showBody(e)
			case curl:
				return a.showCurl(*e)
			}
			if !a.reveal {
				*e = e.Masked()
			}
			if a.settings.JSON {
				return a.out.json.Encode(archive.NewLine(e))
			}
			a.out.lines(pretty.Textf(pretty.Title, "Event %d", e.ID))
			a.out.lines(slices.Concat(pretty.Facts(e), []pretty.Line{nil}, pretty.Headers(e.Headers), []pretty.Line{nil})...)
			for line := range pretty.Body(e.Headers, e.Body) {
				a.out.lines(line)
			}
			a.out.lines(pretty.Deliveries(e)...)
			return nil
		},
	}
	cmd.Flags().BoolVar(&body, "body", false, "write the body's exact bytes")
	cmd.Flags().BoolVar(&curl, "curl", false, "print a command that sends the exact request")
	return cmd
}

func (a *app) showBody(e *event.Event) error {
	if int64(len(e.Body)) < e.Size {
		return errors.New("this event has no body to write: " + e.Reason)
	}
	steers := func(r rune) bool { return event.Unsafe(r) && r != '\n' && r != '\t' }
	if a.out.terminal && (!utf8.Valid(e.Body) || strings.ContainsFunc(strings.ReplaceAll(string(e.Body), "\r\n", ""), steers)) {
		for line := range pretty.RawBody(e.Body) {
			a.out.lines(line)
		}
		a.say(pretty.Warn, "control characters are spelled out on a terminal; redirect to a file for the exact bytes")
		return nil
	}
	_, err := a.out.Write(e.Body)
	return err
}

func (a *app) showCurl(e event.Event) error {
	var removed []string
	if !a.reveal {
		e, removed = e.WithoutCredentials()
	}
	_, err := a.out.WriteString(archive.Curl(e.Request()) + "\n")
	if len(removed) > 0 {
		a.say(pretty.Warn, "left out: %s; --reveal keeps them", strings.Join(removed, ", "))
	}
	return err
}
