package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"hookloupe/ui/pretty"
)

// release is set by the linker in a packaged build.
var release string

// version is the release, else the version that the Go tool stamped from the
// checkout, else "devel".
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

type versionLine struct {
	Kind     string `json:"kind"`
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			line := versionLine{"version", version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if cmd.Flag("json").Changed {
				return a.out.json.Encode(line)
			}
			a.out.lines(pretty.Textf(pretty.Plain, "hookloupe %s (%s, %s)", line.Version, line.Go, line.Platform))
			return nil
		},
	}
}
