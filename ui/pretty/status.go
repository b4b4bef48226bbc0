package pretty

import (
	"strings"
	"time"

	"hookloupe/capture/inspector"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage/event"
)

// Tunnel renders a listener's public URL and the state of its tunnel.
func Tunnel(s *inspector.Status) Line {
	switch t := s.Tunnel; {
	case !s.Listening:
		return Text(Dim, "○ not listening")
	case t.Phase == tunnel.Online:
		return Text(Good, "● ").Add(Bold, t.URL)
	case t.Phase == tunnel.Connecting:
		return Text(Warn, "◌ connecting ").Add(Plain, s.LocalURL)
	case t.Phase == tunnel.Down:
		return Text(Bad, "✗ down since "+Clock(t.Since, time.Now())+" ").Add(Dim, s.URL())
	case t.Phase == tunnel.Failed:
		return Text(Bad, "✗ no tunnel ").Add(Plain, s.URL())
	case t.URL != "":
		return Text(Dim, "○ ").Add(Bold, t.URL)
	default:
		return Text(Dim, "○ local ").Add(Bold, s.LocalURL)
	}
}

// TargetName returns a target's address for display: masked, and without "http://".
func TargetName(name string) string { return strings.TrimPrefix(event.MaskURL(name), "http://") }

// Health renders whether a target is up, down, untried or no longer configured.
func Health(t *inspector.Target) Line {
	switch {
	case !t.Configured:
		return Text(Warn, "not a target now")
	case t.Health == replay.Up:
		return Text(Good, "● up")
	case t.Health == replay.Down:
		return Text(Bad, "✗ down")
	default:
		return Text(Dim, "○ untried")
	}
}

// Sparkline draws values as bars, scaled to the largest.
func Sparkline(values []int) string {
	bars := []rune("▁▂▃▄▅▆▇█")
	peak := 1
	for _, v := range values {
		peak = max(peak, v)
	}
	var b strings.Builder
	for _, v := range values {
		b.WriteRune(bars[(v*(len(bars)-1)+peak-1)/peak])
	}
	return b.String()
}

// Bar draws a share between 0 and 1 in the given columns.
func Bar(share float64, columns int) Line {
	filled := int(min(max(share, 0), 1) * float64(columns))
	return Repeat(Accent, "━", filled).Join(Repeat(Dim, "─", columns-filled))
}
