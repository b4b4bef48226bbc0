package events

import (
	"time"

	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// statusLine keeps the state that matters in view. Where it is too long, the
// program's name and the traffic go first, then the target's address, and last the project's name.
func (m *Model) statusLine() pretty.Line {
	name := pretty.Text(pretty.Title, " hookloupe  ")
	shortName := pretty.Space(1)
	if project := m.status.Project.Name; project != "" {
		name = shortName.Join(pretty.Text(pretty.Title, project).Cut(20), pretty.Space(2))
		shortName = name
	}
	public := pretty.Tunnel(&m.status)
	counts := m.counts()
	choices := [][2]pretty.Line{
		{name.Join(public, m.targets(true)), m.traffic().Join(counts)},
		{shortName.Join(public, m.targets(true)), m.traffic().Join(counts)},
		{name.Join(public, m.targets(true)), counts},
		{shortName.Join(public, m.targets(true)), counts},
		{shortName.Join(public, m.targets(false)), counts},
		{pretty.Space(1).Join(public, m.targets(false)), counts},
	}
	var left, right pretty.Line
	for _, choice := range choices {
		left = choice[0]
		right = choice[1].Add(pretty.Plain, " ")
		if left.Width()+right.Width() < m.width {
			break
		}
	}
	return pretty.Spread(left, right, m.width)
}

// targets shows the target that most needs attention.
func (m *Model) targets(named bool) pretty.Line {
	if !m.status.Listening {
		return pretty.Text(pretty.Dim, "  "+m.options.Name)
	}
	shown := -1
	others := -1
	for i, t := range m.status.Targets {
		if !t.Configured {
			continue
		}
		others++
		if shown < 0 || t.Health == replay.Down {
			shown = i
		}
	}
	line := pretty.Text(pretty.Dim, " → ")
	if shown < 0 {
		return line.Add(pretty.Dim, "capture only")
	}
	target := &m.status.Targets[shown]
	if named {
		line = line.Join(pretty.Text(pretty.Plain, pretty.TargetName(target.Name)).Cut(32), pretty.Space(1))
	}
	line = line.Join(pretty.Health(target))
	if others > 0 {
		line = line.Addf(pretty.Dim, " +%d", others)
	}
	return line
}

func (m *Model) traffic() pretty.Line {
	if !m.status.Listening {
		return nil
	}
	total := 0
	for _, n := range m.status.Traffic {
		total += n
	}
	return pretty.Text(pretty.Accent, pretty.Sparkline(m.status.Traffic[:])).Addf(pretty.Dim, " %d/min", total)
}

func (m *Model) counts() pretty.Line {
	var line pretty.Line
	if m.private {
		line = line.Add(pretty.Plain, "  ").Add(pretty.Selected, " MASKED ")
	}
	if m.polling.running() {
		line = line.Add(pretty.Accent, "  polling")
	}
	if m.status.Paused {
		line = line.Add(pretty.Plain, "  ").Add(pretty.Match, " PAUSED ")
	}
	for _, count := range []struct {
		n    int64
		role pretty.Role
		word string
	}{
		{m.status.Counts[event.Queued], pretty.Warn, "queued"},
		{m.status.Counts[event.Failed], pretty.Bad, "failed"},
		{m.status.TurnedAway, pretty.Bad, "got 503"},
	} {
		if count.n > 0 {
			line = line.Addf(count.role, "  %d %s", count.n, count.word)
		}
	}
	return line
}

// warningInterval is how long each of several warnings is shown.
const warningInterval = 5 * time.Second

// messageLine shows what just happened, or else what the user should know.
func (m *Model) messageLine(now time.Time) pretty.Line {
	line := pretty.Space(1)
	warnings := m.warnings()
	switch {
	case m.statusErr != nil:
		return line.Add(pretty.Bad, "! "+m.statusErr.Error())
	case now.Before(m.flashUntil):
		return line.Join(m.flash)
	case m.status.Trouble != "": // a storage error hides all warnings
		return line.Add(pretty.Bad, "! "+m.status.Trouble)
	case len(m.jobs) > 0 && now.Sub(m.jobs[len(m.jobs)-1].started) > widget.RefreshInterval:
		stop := "esc stops"
		if m.place() != inList {
			stop = "esc in the list stops"
		}
		return line.Join(m.jobs[len(m.jobs)-1].line(now, stop))
	case len(warnings) > 1:
		turn := int(now.UnixNano()/int64(warningInterval)) % len(warnings)
		return line.Addf(pretty.Warn, "! %d/%d %s", turn+1, len(warnings), warnings[turn])
	case len(warnings) == 1:
		return line.Add(pretty.Warn, "! "+warnings[0])
	case m.status.Tunnel.Phase == tunnel.Off:
		return line.Add(pretty.Dim, m.status.Tunnel.Reason)
	default:
		return nil
	}
}
