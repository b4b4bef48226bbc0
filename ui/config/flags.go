package config

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// commandLineOnly are flags that no variable or file can set.
var commandLineOnly = []string{
	"yes", "reveal", "config", "help", "version", "force", "probe", "fresh-ids", "map", "now", "start", "story", "subject",
}

const commandLineAnnotation = "command-line-only"

// CommandLineOnly keeps variables and the config file from setting the named flags of one
// command. They may hold a value that is meant for another command's flag of the same name.
func CommandLineOnly(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		_ = flags.SetAnnotation(name, commandLineAnnotation, []string{"true"}) // it fails only for an unknown flag
	}
}

// collector is a flag that keeps its values as text, for Load to read.
type collector struct {
	key    *key
	values []string
}

func (c *collector) Set(value string) error {
	c.values = append(c.values, value)
	return nil
}

// String stays empty, so that no help or error text can show a secret.
func (c *collector) String() string { return "" }

// GetSlice returns the values that the command line gave.
func (c *collector) GetSlice() []string { return c.values }

func (c *collector) Type() string {
	if c.key.arg == "" {
		return "bool"
	}
	return c.key.arg
}

// AddFlags gives a command the flags of the named keys.
func AddFlags(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		k := keyNamed(name)
		flag := flags.VarPF(&collector{key: k}, k.name, k.short, k.usage)
		if k.arg == "" {
			flag.NoOptDefVal = "true"
		}
	}
}

func fromFlags(flags *pflag.FlagSet, dir string) []setting {
	var settings []setting
	flags.Visit(func(flag *pflag.Flag) {
		if c, ok := flag.Value.(*collector); ok {
			settings = append(settings, setting{name: flag.Name, values: c.values, where: "--" + flag.Name, dir: dir})
		}
	})
	return settings
}

func fromEnvironment(flags *pflag.FlagSet, dir string) []setting {
	var names []string
	for _, k := range keys {
		names = append(names, k.name)
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		if keyNamed(flag.Name) == nil && !slices.Contains(commandLineOnly, flag.Name) {
			names = append(names, flag.Name)
		}
	})
	var settings []setting
	for _, name := range names {
		variable := "HOOKLOUPE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		// An empty variable counts as unset, except for the secret: an empty one must not turn verification off.
		if value, set := os.LookupEnv(variable); value != "" || set && name == "secret" {
			settings = append(settings, setting{name: name, values: []string{value}, where: variable, dir: dir})
		}
	}
	return settings
}
