package config

import (
	"slices"

	"github.com/spf13/pflag"

	"hookloupe/capture"
	"hookloupe/replay"
)

// PollOptions returns the request options for polling. Headers, --insecure and
// the timeout come from the command line only. In the environment and the config
// file they are meant for the handler, whose token must never reach a status URL.
func (s *Settings) PollOptions() (replay.Options, error) {
	var e capture.Endpoint
	err := applyAll(&e, slices.DeleteFunc(slices.Concat(s.file.top, s.environment, s.flags), func(v setting) bool {
		return v.name != "ca-file" && v.where != "--"+v.name
	}))
	return e.Options, err
}

// PollFlags returns the request options in flags that were typed into a prompt.
func PollFlags(flags *pflag.FlagSet) (replay.Options, error) {
	return (&Settings{flags: fromFlags(flags, ".")}).PollOptions()
}
