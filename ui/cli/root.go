// Package cli is hookloupe's command line, with a file per command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hookloupe/ui/config"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// errFound ends a command that ran and found something, which it has already
// reported: a difference, a failed signature, a failed delivery.
var errFound = errors.New("found something")

// app is what every command works with.
type app struct {
	// settings is loaded before a command runs.
	settings     *config.Settings
	load         func() (*config.Settings, error)
	reveal       bool
	filter, file string
	story        string
	out          *printer
	// abandoned is set if out is blocked in a write that nobody reads.
	abandoned bool
	// opened is the command's session on the database, if it has one.
	opened         *ops.Session
	reportedDamage string
	// namedDB is set if the command line chose the database.
	namedDB bool

	logMu sync.Mutex
	log   *printer
}

const (
	// gcPercent lets the heap, which is small, grow further between collections
	// than Go would.
	gcPercent = 200
	// memoryLimit makes collections frequent again when large bodies fill the heap. It is soft, and a
	// lower GOMEMLIMIT wins.
	memoryLimit = 512 << 20
)

// Main runs the command line and returns the exit status.
func Main() int {
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), memoryLimit))
	ctx, stdout := watchOutput(os.Stdout)
	a := &app{out: newPrinter(os.Stdout, stdout), log: newPrinter(os.Stderr, os.Stderr)}
	root := a.root()
	root.SetOut(stdout)
	err := a.withDamage(root.ExecuteContext(ctx))
	if a.settings != nil {
		// Any command that writes may have created the project's data folder.
		if ignoreErr := a.settings.IgnoreDataInGit(); ignoreErr != nil {
			a.warn(pretty.Text(pretty.Warn, ignoreErr.Error()))
		}
	}
	if !a.abandoned {
		if flushErr := a.out.flush(); flushErr != nil && (err == nil || errors.Is(err, errFound)) {
			err = fmt.Errorf("cannot write the output: %w", flushErr)
		}
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitReaderGone
	}
	a.fail(err)
	return 2
}

// firstFlags are the listener's flags that the root's help shows.
var firstFlags = []string{"forward-to", "addr", "tunnel", "from", "register", "secret", "sign-secret", "provider", "events", "headless"}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.listenCommand()
	root.Use = "hookloupe"
	root.Short = "A self-hosted webhook inspector for the terminal"
	root.Long = "hookloupe captures webhooks, verifies their signatures, queues them for your\n" +
		"handler, and lets you browse, diff and replay them. Without a command it listens."
	root.Args = nil
	root.Version = version()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetVersionTemplate("hookloupe {{.Version}}\n")
	cobra.AddTemplateFunc("flagList", a.flagList)
	root.SetUsageTemplate(
		strings.NewReplacer(
			".LocalFlags.FlagUsages", "flagList .LocalFlags", ".InheritedFlags.FlagUsages",
			"flagList .InheritedFlags",
		).Replace(root.UsageTemplate()),
	)
	root.SetUsageTemplate(root.UsageTemplate() + `{{if not .HasParent}}Use "hookloupe listen --help" for all the flags of the listener.` + "\n{{end}}")
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(firstFlags, flag.Name) })

	flags := root.PersistentFlags()
	config.AddFlags(flags, "db", "json", "env-file")
	flags.String("config", "", "the config `FILE` (default ./hookloupe.toml, then a project's in a parent folder, then your config folder)")
	flags.BoolVar(&a.reveal, "reveal", false, "show, copy and export credentials")

	addGroup(root, "Capture", a.listenCommand(), a.statusCommand(), a.queueCommand(), a.initCommand())
	addGroup(root, "Look at events",
		a.browseCommand(), a.listCommand(), a.showCommand(), a.storyCommand(), a.diffCommand(),
		a.explainCommand(), a.verifyCommand(),
	)
	addGroup(root, "Test a handler or a sender", a.sendCommand(), a.replayCommand(), a.checkCommand(), a.waitCommand(), a.mcpCommand())
	addGroup(root, "Share", a.noteCommand(), a.exportCommand(), a.importCommand(), a.feedCommand())
	addGroup(root, "Push against poll", a.pollCommand(), a.demoCommand())
	addGroup(root, "Keep the database", a.pruneCommand(), a.compactCommand(), a.backupCommand(), a.repairCommand())
	addGroup(root, "Reference", a.providersCommand(), a.manCommand(), a.versionCommand())
	root.SetHelpCommandGroupID("Reference")
	root.SetCompletionCommandGroupID("Reference")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		if worksWithoutConfig(cmd) {
			return nil
		}
		a.load = func() (*config.Settings, error) {
			if cmd.Name() == "demo" {
				return config.Load(cmd.Flags(), nil)
			}
			return config.Load(cmd.Flags(), func(name string) bool {
				return slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Flags().Lookup(name) != nil })
			})
		}
		if a.settings, err = a.load(); err != nil {
			return err
		}
		a.namedDB = cmd.Flags().Changed("db")
		for _, warning := range a.settings.Warnings() {
			a.warning(warning)
		}
		return a.checkMinutes(cmd)
	}
	return root
}

// flagList wraps at the terminal's width, and shows a switch by its name alone.
func (a *app) flagList(flags *pflag.FlagSet) string {
	const values = "[=true|false]"
	return strings.ReplaceAll(flags.FlagUsagesWrapped(a.out.width()), values, strings.Repeat(" ", len(values)))
}

// worksWithoutConfig names the commands that a broken config must not stop.
func worksWithoutConfig(cmd *cobra.Command) bool {
	words := strings.Fields(cmd.CommandPath())
	return len(words) > 1 && slices.Contains(
		[]string{"init", "version", "man", "help", "completion", cobra.ShellCompRequestCmd}, words[1],
	)
}

// takes checks the number of arguments, and shows the usage where it is wrong.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("an argument is missing; the usage is: %s", cmd.UseLine())
		}
		if len(args) > most {
			return fmt.Errorf("too many arguments; the usage is: %s", cmd.UseLine())
		}
		return nil
	}
}

// say prints a message on standard error, after all output so far.
func (a *app) say(role pretty.Role, format string, args ...any) {
	_ = a.out.flush() // Main reports a write error
	a.warn(pretty.Textf(role, format, args...))
}

// warn prints on standard error, from any goroutine.
func (a *app) warn(line pretty.Line) {
	a.logMu.Lock()
	defer a.logMu.Unlock()
	a.log.lines(line)
	_ = a.log.flush() // there is nowhere left to report it
}

func (a *app) fail(err error) {
	if a.namedDB && errors.Is(err, ops.ErrDamaged) { // or the advice would be followed on another database
		err = fmt.Errorf("%w\nadd --db %s to such a command", err, a.settings.DB)
	}
	for i, line := range strings.Split(strings.TrimRight(a.view().Text(err.Error()), "\n"), "\n") {
		prefix := pretty.Text(pretty.Bad, "hookloupe: ")
		if i > 0 {
			prefix = pretty.Space(2)
		}
		a.warn(prefix.Add(pretty.Plain, strings.TrimLeft(line, "\t")))
	}
}

// warning prints a warning about the settings.
func (a *app) warning(text string) { a.say(pretty.Warn, "%s", text) }
