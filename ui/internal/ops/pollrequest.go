package ops

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/config"
	"hookloupe/ui/internal/words"
	"hookloupe/verify"
)

// ParsePollInterval reads the value of --interval.
func ParsePollInterval(text string) (time.Duration, error) {
	interval, err := event.ParseSpan(text)
	if err != nil {
		return 0, fmt.Errorf("--interval: %w", err)
	}
	if interval <= 0 {
		return 0, errors.New("--interval must be longer than 0")
	}
	return interval, nil
}

var shellVariable = regexp.MustCompile(`(^| )\$\{?[A-Z_][A-Z_0-9]*\}?$`)

// ParsePollRequest reads a status URL with the flags that may go with it, quoted as in a shell.
// previous is the request that View.PollRequest put in the prompt. A credential that is
// still masked keeps its value, but only for the same server.
func ParsePollRequest(text string, previous poll.Options) (o poll.Options, err error) {
	args, err := words.Split(text)
	if err != nil {
		return o, errors.New("a quote is not closed")
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	config.AddFlags(flags, "header", "insecure", "ca-file")
	interval := flags.String("interval", poll.DefaultInterval.String(), "")
	if flags.Parse(args) != nil {
		return o, errors.New("use -H 'Name: value', --interval 5s, -k or --ca-file FILE after the URL")
	}
	if flags.NArg() > 1 {
		return o, errors.New("give one URL, and put a header in quotes: -H 'Name: value'")
	}
	if o.Interval, err = ParsePollInterval(*interval); err != nil {
		return o, err
	}
	if o.Wire, err = config.PollFlags(flags); err != nil {
		return o, err
	}
	o.URL = flags.Arg(0)
	if o.URL == Masked.PollURL(previous.URL) {
		o.URL = previous.URL
	}
	address, err := poll.ParseURL(o.URL)
	if err != nil {
		return o, err
	}
	if strings.Contains(o.URL, event.Mask) {
		return o, errors.New("the URL has changed, so type its credential again in place of " + event.Mask)
	}
	before, err := poll.ParseURL(previous.URL)
	sameServer := err == nil && before.Scheme == address.Scheme && before.Host == address.Host
	kept := slices.Clone(previous.Wire.Headers)
	for i, h := range o.Wire.Headers {
		if shellVariable.MatchString(h.Value) {
			return o, errors.New("a variable is not expanded here; paste its value")
		}
		if h.Value != event.Mask {
			continue
		}
		at := slices.IndexFunc(kept, func(old verify.Header) bool { return old.Name == h.Name })
		if !sameServer || at < 0 {
			return o, fmt.Errorf("type the value of %s again; it is kept only for the same server", h.Name)
		}
		o.Wire.Headers[i] = kept[at]
		kept = slices.Delete(kept, at, at+1)
	}
	return o, nil
}

// PollRequest writes a request as ParsePollRequest reads it. It masks the value
// of every header, since an API may give its key any name.
func (v View) PollRequest(o poll.Options) string {
	args := []string{words.Quote(v.PollURL(o.URL))}
	for _, h := range o.Wire.Headers {
		if v != Revealed {
			h.Value = event.Mask
		}
		args = append(args, "-H", words.Quote(h.Name+": "+h.Value))
	}
	if o.Interval != 0 && o.Interval != poll.DefaultInterval {
		args = append(args, "--interval", o.Interval.String())
	}
	if o.Wire.Insecure {
		args = append(args, "-k")
	}
	if o.Wire.CAFile != "" {
		args = append(args, "--ca-file", words.Quote(o.Wire.CAFile))
	}
	return strings.Join(args, " ")
}
