// Package ui is the inspector's screen: one Bubble Tea model, a file per pane
// and one key table. I/O happens only in commands, and change only in Update.
package ui

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/ui/pretty"
)

// Options is what the screen works on.
type Options struct {
	Service inspector.Service
	// Routes says how events are verified and where they usually go. Together
	// they cover every path.
	Routes func(context.Context) ([]replay.Route, error)
	// Name is the file that the events come from.
	Name string
	// Reveal shows credentials.
	Reveal bool
	// Terminal replaces the process's own terminal.
	Terminal []tea.ProgramOption
}

// Run shows the inspector until the user leaves or ctx ends.
func Run(ctx context.Context, options Options) error {
	work, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(work, options)
	defer m.discardDraft()
	return run(ctx, m, options.Terminal)
}

func run(ctx context.Context, model tea.Model, terminal []tea.ProgramOption) error {
	// The command handles signals itself, since it has more to finish than the screen.
	program := tea.NewProgram(model, append([]tea.ProgramOption{
		tea.WithoutSignalHandler(), tea.WithColorProfile(pretty.Profile(os.Stdout)), tea.WithFPS(30),
	}, terminal...)...)
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return fmt.Errorf("the screen failed: %w; --headless works without one", err)
	}
	return nil
}
