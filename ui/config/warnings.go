package config

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// Warnings returns what the user should know about settings that were accepted or skipped.
func (s *Settings) Warnings() []string { return s.warnings }

// checkMinutes warns about each duration with a capital M. In the retention of
// a listener, which deletes events, that is an error.
func (s *Settings) checkMinutes(flags *pflag.FlagSet) error {
	all := slices.Concat(s.file.all, s.environment, s.flags)
	var retain setting
	for _, v := range all {
		if v.name == "retain" {
			retain = v
		}
		if warning := v.minutesWarning(); warning != "" {
			s.warnings = append(s.warnings, v.where+": "+warning)
		}
	}
	if retain.name != "" && flags.Lookup("retain") != nil && retain.minutesWarning() != "" {
		return fmt.Errorf("%s: a capital M is refused where it deletes events: %s", retain.where, retain.minutesWarning())
	}
	return nil
}

func (v setting) minutesWarning() string {
	var arg string
	if k := keyNamed(v.name); k != nil {
		arg = k.arg
	}
	switch {
	case arg == "DURATION", v.name == "window", v.name == "time-limit": // the last two are a [[scheme]]'s
		return event.SpanWarning(v.one())
	case arg == "FILTER":
		f, _ := filter.Parse(v.one(), time.Now()) // an invalid filter is nil, and is reported elsewhere
		return f.Warning()
	}
	return ""
}
