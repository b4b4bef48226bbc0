package events

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/ui/pretty"
)

// job is work that runs beside the screen, shows its progress and can be stopped.
type job struct {
	doing   string
	started time.Time
	total   int
	done    atomic.Int64
	cancel  context.CancelFunc
	// opensView is set if the keys that follow are meant for the view that the job opens.
	opensView bool
}

// latest gives contexts to work of which only the newest is wanted.
type latest struct{ cancel context.CancelFunc }

// next stops the work so far, and returns the context for the next.
func (l *latest) next(parent context.Context) (ctx context.Context) {
	l.stop()
	ctx, l.cancel = context.WithCancel(parent)
	return ctx
}

func (l *latest) stop() {
	if l.cancel != nil {
		l.cancel()
	}
}

// start runs work in a command. work must not touch the model, except through
// the change that it returns.
func (m *Model) start(doing string, total int, work func(context.Context, *job) change) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	j := &job{doing: doing, started: m.now(), total: total, cancel: cancel}
	m.jobs = append(m.jobs, j)
	m.flashUntil = time.Time{}
	return func() tea.Msg {
		defer cancel()
		result := work(ctx, j)
		if ctx.Err() != nil {
			result = showResult(pretty.Text(pretty.Warn, "stopped "+doing).Join(j.count()), nil)
		}
		return change(func(m *Model) tea.Cmd {
			m.jobs = slices.DeleteFunc(m.jobs, func(other *job) bool { return other == j })
			return result(m)
		})
	}
}

// startOpening is start for work that is usually quick, and ends by opening a view.
func (m *Model) startOpening(doing string, work func(context.Context, *job) change) tea.Cmd {
	cmd := m.start(doing, 0, work)
	m.jobs[len(m.jobs)-1].opensView = true
	return cmd
}

func (j *job) count() pretty.Line {
	if j.total < 2 {
		return nil
	}
	return pretty.Textf(pretty.Plain, " %d/%d", j.done.Load(), j.total)
}

// line shows the progress. stop says how to stop the job from where the user is.
func (j *job) line(now time.Time, stop string) pretty.Line {
	line := pretty.Text(pretty.Accent, j.doing).Join(j.count())
	if j.total > 1 {
		line = line.Join(pretty.Space(1), pretty.Bar(float64(j.done.Load())/float64(j.total), 20))
	}
	return line.Addf(pretty.Dim, "  %.0f s · %s", now.Sub(j.started).Seconds(), stop)
}
