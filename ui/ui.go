// Package ui holds the released entry points to the screens and their reports.
// Each forwards to a package under ui/internal, where new code belongs.
package ui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/demo"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/replay/drill"
	"hookloupe/replay/poll"
	"hookloupe/storage/event"
	"hookloupe/ui/diff"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/report"
	demoscreen "hookloupe/ui/internal/screen/demo"
	"hookloupe/ui/internal/screen/events"
	pollscreen "hookloupe/ui/internal/screen/poll"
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
	session := ops.New(options.Service, options.Routes, ops.ViewFor(options.Reveal))
	return events.Run(ctx, events.Options{Session: session, Name: options.Name}, options.Terminal...)
}

// RunDemo shows the demo until the user leaves or ctx ends.
func RunDemo(ctx context.Context, stage *demo.Demo) error { return demoscreen.Run(ctx, stage) }

// DemoSummary sets a demo's figures side by side, and says when to poll.
func DemoSummary(s *demo.Snapshot) []pretty.Line { return report.DemoSummary(s) }

// PollJob is a poll that is ready to run.
type PollJob struct {
	Race *inspector.Race
	// Options and Push are what Race was made from.
	Options poll.Options
	Push    string
	Reveal  bool
}

func (j *PollJob) internal() ops.PollJob {
	return ops.PollJob{Race: j.Race, Options: j.Options, Push: j.Push, View: ops.ViewFor(j.Reveal)}
}

// Terms says what the poll asks for, and how often.
func (j *PollJob) Terms() pretty.Line { return report.PollTerms(j.internal()) }

// RunPoll shows a poll until it ends, the user leaves or ctx ends. It returns
// the result, and the last change for the caller to leave on the terminal.
func RunPoll(ctx context.Context, job PollJob) (inspector.RaceResult, []pretty.Line, error) {
	return pollscreen.Run(ctx, job.internal())
}

// PollSummary is how a poll ended, what it cost, and who won its race.
func PollSummary(r *inspector.RaceResult) []pretty.Line { return report.PollSummary(r) }

// PollLog puts a poll into words.
type PollLog struct {
	// Reveal shows credentials.
	Reveal bool

	log report.PollLog
}

// PollEntry is a notice in words.
type PollEntry struct {
	Lines []pretty.Line
	// Folded is how many polls the one line counts. From 2 on, it replaces the entry before it.
	Folded int
}

// Add describes the next notice.
func (l *PollLog) Add(n inspector.RaceNotice) PollEntry {
	l.log.View = ops.ViewFor(l.Reveal)
	return PollEntry(l.log.Add(n))
}

// Compare is the diff of a step that has both a Before and an After.
func (l *PollLog) Compare(step *poll.Step) *diff.Result {
	return ops.ViewFor(l.Reveal).CompareResponses(step.Before, step.After)
}

// URL masks the credentials in an address, unless Reveal is set.
func (l *PollLog) URL(address string) string { return ops.ViewFor(l.Reveal).PollURL(address) }

// SideEffects is the warning to show before the drills run.
const SideEffects = report.SideEffects

// SameBody reports whether two responses agree, apart from their ids, times and layout.
func SameBody(recorded, got *event.Delivery) bool { return ops.SameBody(recorded, got) }

// NewSeed picks a seed for the drills that is short enough to type again.
func NewSeed() uint64 { return ops.NewSeed() }

// Score is a drill's row in the scorecard, with the diff, the fix and the seed
// of a failure below it. A width of 0 is no limit.
func Score(r *drill.Result, seed uint64, width int) []pretty.Line {
	return report.Score(r, seed, width)
}

// Evidence is the diff between what a drill wanted and what it got.
func Evidence(r *drill.Result, width int) []pretty.Line { return report.Evidence(r, width) }

// Tally counts the results by outcome.
func Tally(results []drill.Result) string { return report.Tally(results) }
