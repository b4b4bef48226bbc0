package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hookloupe/replay/sample"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// sampleLine is a line of send --list: a scenario, or a type that has a sample.
type sampleLine struct {
	Kind     string   `json:"kind"`
	Provider string   `json:"provider"`
	Name     string   `json:"name"`
	About    string   `json:"about,omitempty"`
	Types    []string `json:"types,omitempty"`
}

// listSamples prints the scenarios and types of one provider, or of all.
func (a *app) listSamples(provider string) error {
	if _, err := verify.New(verify.Config{Provider: provider, Schemes: a.settings.Schemes()}); err != nil {
		return err
	}
	var lines []sampleLine
	var scenarios, types []pretty.Line
	for _, s := range sample.Scenarios() {
		if provider == "" || s.Provider == provider {
			lines = append(lines, sampleLine{"scenario", s.Provider, s.Name, s.About, s.Types})
			scenarios = append(scenarios, pretty.Text(pretty.Accent, "  "+s.Name).Pad(25).Add(pretty.Plain, s.About))
		}
	}
	for _, name := range providersWithSamples() {
		if provider != "" && name != provider {
			continue
		}
		kinds := sample.Types(name)
		for _, kind := range kinds {
			lines = append(lines, sampleLine{Kind: "sample", Provider: name, Name: kind})
			if provider != "" {
				types = append(types, pretty.Text(pretty.Plain, "  "+kind))
			}
		}
		if provider == "" {
			row := pretty.Text(pretty.Accent, "  "+name).Pad(25).Add(pretty.Plain, kinds[0])
			if len(kinds) > 1 {
				row = row.Addf(pretty.Dim, " and %d more", len(kinds)-1)
			}
			types = append(types, row)
		}
	}
	switch {
	case len(lines) == 0:
		a.say(pretty.Warn, "%s has no sample types; 'hookloupe send --list' shows the providers that do", provider)
	case a.settings.JSON:
		for _, line := range lines {
			_ = a.out.json.Encode(line) // Main reports a write error
		}
	default:
		if len(scenarios) > 0 {
			a.out.lines(pretty.Text(pretty.Title, "Scenarios, for --scenario"))
			a.out.lines(append(scenarios, pretty.Space(0))...)
		}
		a.out.lines(pretty.Text(pretty.Title, "Types, for --type"))
		a.out.lines(types...)
	}
	return nil
}

func providersWithSamples() []string {
	var names []string
	for _, s := range verify.Providers() {
		if len(sample.Types(s.Name)) > 0 {
			names = append(names, s.Name)
		}
	}
	slices.Sort(names)
	return names
}

// completeSamples adds shell completion for --provider, --type and --scenario.
func completeSamples(cmd *cobra.Command) {
	complete := func(flag string, choices func(provider string) []string) {
		// This fails only for a flag that does not exist.
		_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return slices.DeleteFunc(choices(givenProvider(cmd)), func(choice string) bool { return !strings.HasPrefix(choice, typed) }),
				cobra.ShellCompDirectiveNoFileComp
		})
	}
	complete("provider", func(string) (names []string) {
		for _, s := range verify.Providers() {
			if s.CanSign() {
				names = append(names, s.Name)
			}
		}
		return names
	})
	complete("type", func(provider string) (types []string) {
		if provider != "" {
			return sample.Types(provider)
		}
		for _, name := range providersWithSamples() {
			for _, kind := range sample.Types(name) {
				types = append(types, cobra.CompletionWithDesc(kind, name))
			}
		}
		return types
	})
	complete("scenario", func(provider string) (names []string) {
		for _, s := range sample.Scenarios() {
			if provider == "" || s.Provider == provider {
				names = append(names, cobra.CompletionWithDesc(s.Name, s.About))
			}
		}
		return names
	})
}
