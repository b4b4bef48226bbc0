package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
)

// deletesByFilter is the annotation of a command that deletes the events that its filter selects.
const deletesByFilter = "deletes-by-filter"

// checkMinutes warns about a capital M in the durations and filters that are a command's
// own flags, wherever their values came from. In a filter that deletes, it is an error.
func (a *app) checkMinutes(cmd *cobra.Command) error {
	for _, name := range []string{"interval", "job"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			if warning := event.SpanWarning(flag.Value.String()); warning != "" {
				a.warning("--" + name + ": " + warning)
			}
		}
	}
	for _, name := range []string{"filter", "until", "fail", "push"} {
		flag := cmd.Flags().Lookup(name)
		if flag == nil {
			continue
		}
		info, _ := ops.CheckFilter(flag.Value.String()) // the command reports an invalid filter
		if info.Warning == "" {
			continue
		}
		if _, deletes := cmd.Annotations[deletesByFilter]; deletes {
			return fmt.Errorf("--%s: a capital M is refused where it deletes events: %s", name, info.Warning)
		}
		a.warning("--" + name + ": " + info.Warning)
	}
	return nil
}

// spanFlag is a duration flag that accepts what every other duration does, and keeps the text as written.
type spanFlag struct {
	to   *time.Duration
	text string
}

func newSpanFlag(to *time.Duration, initial time.Duration) *spanFlag {
	*to = initial
	return &spanFlag{to: to, text: initial.String()}
}

func (f *spanFlag) Set(text string) (err error) {
	f.text = text
	*f.to, err = event.ParseSpan(text)
	return err
}

func (f *spanFlag) String() string { return f.text }

func (f *spanFlag) Type() string { return "duration" }
