package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"hookloupe/capture/demo"
	"hookloupe/ui/internal/report"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

const (
	laneLabel = report.LaneLabelWidth
	pollRole  = report.PollRole
	pushRole  = report.PushRole
)

func (m *model) lines(width, height int) []pretty.Line {
	if width < 60 || height < 22 {
		return []pretty.Line{pretty.Text(pretty.Warn, "the demo needs 60x22 or more; q quits").Cut(width)}
	}
	s := &m.run
	large := width >= 136 && height >= 40
	var gap []pretty.Line
	if height >= 30 {
		gap = []pretty.Line{nil}
	}
	footer := m.footer(width)
	lines := slices.Concat([]pretty.Line{demoHeader(s, width)}, gap, timeline(s, width), gap)
	if m.summary {
		if large {
			lines = slices.Concat(lines, counters(s, width, large), gap, report.DemoAdvice())
		} else {
			lines = append(lines, report.DemoSummary(s)...)
		}
	} else {
		lines = slices.Concat(lines, counters(s, width, large), []pretty.Line{nil})
		lines = append(lines, loadPlot(s, width, min(height-len(lines)-len(footer)-1, 12))...)
	}
	lines = append(lines, make([]pretty.Line, height)...)[:height-len(footer)]
	for i := range lines {
		lines[i] = lines[i].Cut(width)
	}
	return append(lines, footer...)
}

func demoHeader(s *demo.Snapshot, width int) pretty.Line {
	clock := pretty.Text(pretty.Bold, demo.Clock(s.Now))
	switch {
	case s.Paused:
		clock = clock.Add(pretty.Plain, " ").Add(pretty.Match, " PAUSED ")
	case s.Speed == 1:
		clock = clock.Add(pretty.Dim, " real time")
	default:
		clock = clock.Addf(pretty.Accent, " %g× speed", s.Speed)
	}
	title := pretty.Text(pretty.Title, " Push against poll  ")
	story := pretty.Text(pretty.Plain, s.Story())
	if title.Width()+story.Width()+clock.Width()+2 > width {
		title = pretty.Space(1)
	}
	return pretty.Spread(title.Join(story), clock.Add(pretty.Plain, " "), width)
}

// markSymbols holds the symbol for each kind of mark in a lane. Each differs in shape, not only in colour.
var markSymbols = map[demo.What]pretty.Line{
	demo.PollWasted: pretty.Text(pollRole, "╋"), demo.PollFound: pretty.Text(pollRole, "●"),
	demo.PushHandled: pretty.Text(pushRole, "●"), demo.PushRepeat: pretty.Text(pushRole, "○"),
	demo.PushRefused: pretty.Text(pretty.Bad, "✗"), demo.PushFailed: pretty.Text(pretty.Bad, "×"),
	demo.PushLost: pretty.Text(pretty.Bad, "?"),
}

// timeline is the first client's two lanes on one clock.
func timeline(s *demo.Snapshot, width int) []pretty.Line {
	columns := width - laneLabel - 1
	end := -1
	if slices.ContainsFunc(s.Marks, func(m demo.Mark) bool { return m.What == demo.JobEnded }) {
		end = s.Place(s.Job, columns)
	}
	endLine := pretty.Text(pretty.Bold, "│")
	// beside puts a caption under a lane, and the job's end beside it.
	beside := func(caption pretty.Line) pretty.Line {
		if end >= 0 && caption.Width() < end {
			caption = caption.Fit(end).Join(endLine)
		}
		return pretty.Space(laneLabel).Join(caption)
	}
	lane := func(name string, role pretty.Role, polls bool) pretty.Line {
		cells := make([]pretty.Line, columns)
		for i := range cells {
			cells[i] = pretty.Text(pretty.Dim, "·")
			if i <= s.Place(s.Now, columns) {
				cells[i] = pretty.Text(pretty.Dim, "─")
			}
		}
		if end >= 0 {
			cells[end] = endLine
		}
		for _, mark := range s.Marks {
			if mark.What != demo.JobEnded && mark.IsPoll() == polls {
				cells[s.Place(mark.At, columns)] = markSymbols[mark.What]
			}
		}
		return pretty.Text(role, " "+name).Fit(laneLabel).Join(cells...)
	}
	var top pretty.Line
	if s.Clients > 1 {
		top = pretty.Text(pretty.Dim, "the first client")
	}
	if label := pretty.Textf(pretty.Bold, "the job ends, %s ", demo.Clock(s.Job)); end >= label.Width() {
		top = top.Fit(end-label.Width()).Join(label).Add(pretty.Bold, "╮")
	} else if end >= 0 {
		top = pretty.Space(end).Add(pretty.Bold, "╭ ").Join(label)
	}
	var axis pretty.Line
	for _, at := range s.Ticks(columns / 9) {
		if column := s.Place(at, columns); column+6 <= columns {
			axis = axis.Pad(column).Add(pretty.Dim, demo.Clock(at))
		}
	}
	return []pretty.Line{
		pretty.Space(laneLabel).Join(top),
		lane("POLL", pollRole, true), beside(pollCaption(s)), beside(nil),
		lane("PUSH", pushRole, false), beside(pushCaption(s)),
		pretty.Space(laneLabel).Join(axis), nil,
	}
}

// lastMark is the first client's last mark in one lane.
func lastMark(s *demo.Snapshot, polls bool) (last demo.Mark, count int) {
	for _, mark := range s.Marks {
		if mark.What != demo.JobEnded && mark.IsPoll() == polls {
			last = mark
			count++
		}
	}
	return last, count
}

func pollCaption(s *demo.Snapshot) pretty.Line {
	switch last, count := lastMark(s, true); last.What {
	case demo.PollWasted:
		return pretty.Text(pretty.Plain, "GET …/status → ").Add(pollRole, `{"status":"processing"}`).
			Addf(pretty.Plain, " ×%d", count)
	case demo.PollFound:
		return pretty.Text(pollRole, `{"status":"completed"}`).Add(pretty.Plain, ", "+verify.Span(last.Delay)+" late")
	default:
		return pretty.Text(pretty.Plain, "will ask for the status every "+verify.Span(s.Interval))
	}
}

func pushCaption(s *demo.Snapshot) pretty.Line {
	last, _ := lastMark(s, false)
	bad := func(text string) pretty.Line { return pretty.Text(pretty.Bad, text) }
	switch {
	case s.Err != nil:
		return bad(s.Err.Error())
	case last.What == demo.PushHandled:
		return pretty.Text(pushRole, "one signed POST").Add(pretty.Plain, ", verified and handled after "+verify.Span(last.Delay))
	case last.What == demo.PushRepeat:
		return pretty.Text(pushRole, "it came twice").Add(pretty.Plain, "; the duplicate (○) was kept from the handler")
	case last.What == demo.PushRefused:
		return bad("a forged \"completed\" (✗)").Add(pretty.Plain, " was refused with 401")
	case last.What == demo.PushLost:
		return bad("lost permanently (?)").Add(pretty.Plain, "; only polling can find the result")
	case last.What == demo.PushFailed && last.Retry > 0:
		return bad("no reply (×)").Add(pretty.Plain, "; the sender backs off, and retries at "+demo.Clock(last.Retry))
	case s.Down:
		return bad("the receiver is down")
	default:
		return pretty.Text(pretty.Plain, "sends nothing, and waits for the webhook")
	}
}

func counters(s *demo.Snapshot, width int, large bool) []pretty.Line {
	each := (width - laneLabel) / 4
	head := pretty.Space(laneLabel)
	for _, name := range []string{"REQUESTS", "WASTED", "BYTES", "DELAY"} {
		head = head.Join(pretty.Text(pretty.Bold, name).Fit(each))
	}
	lines := []pretty.Line{head}
	for _, lane := range []struct {
		name    string
		role    pretty.Role
		figures demo.Figures
	}{{"POLL", pollRole, s.Poll}, {"PUSH", pushRole, s.Hooks}} {
		rows := make([]pretty.Line, len(pretty.Digits("0", large)))
		rows[len(rows)/2] = pretty.Text(lane.role, " "+lane.name)
		size, sizeUnit, _ := strings.Cut(pretty.Size(lane.figures.Bytes), " ")
		delay, delayUnit := lane.figures.Delay()
		for column, figure := range [][2]string{
			shortCount(lane.figures.Requests), shortCount(lane.figures.Wasted()), {size, sizeUnit},
			{delay, delayUnit},
		} {
			for i, row := range pretty.Digits(figure[0], large) {
				cell := pretty.Text(lane.role, row)
				if i == len(rows)-1 {
					cell = cell.Add(pretty.Bold, figure[1])
				}
				rows[i] = rows[i].Fit(laneLabel + column*each).Join(cell)
			}
		}
		if large {
			lines = append(lines, nil)
		}
		lines = append(lines, rows...)
	}
	return lines
}

// shortCount writes a count in at most three digits and a unit.
func shortCount(n int) [2]string {
	switch {
	case n < 1000:
		return [2]string{fmt.Sprint(n), ""}
	case n < 99_950:
		return [2]string{fmt.Sprintf("%.1f", float64(n)/1000), "k"}
	default:
		return [2]string{fmt.Sprint(n / 1000), "k"}
	}
}

// loadPlot draws the requests of all clients under the same clock, polls above
// pushes and to one scale.
func loadPlot(s *demo.Snapshot, width, height int) []pretty.Line {
	if height < 3 {
		return nil
	}
	polls, hooks := s.Load(width - laneLabel - 1)
	pollPeak := max(slices.Max(polls), 1)
	hookPeak := max(slices.Max(hooks), 1)
	rows := height - 1
	if s.Clients == 1 {
		rows = min(rows, 4)
	}
	hookRows := min(max(rows*hookPeak/(pollPeak+hookPeak), 1), rows-1)
	// The requests that fill a row, with a little space above the highest bar.
	perRow := 1.15 * max(float64(pollPeak)/float64(rows-hookRows), float64(hookPeak)/float64(hookRows))
	lines := []pretty.Line{
		pretty.Space(laneLabel).Add(pretty.Bold, "SERVER LOAD").
			Addf(pretty.Plain, "  polling peaks at %s requests a second", humanize.FtoaWithDigits(s.PeakRate(), 2)),
	}
	plot := func(name string, role pretty.Role, counts []int, rows int) {
		for floor := rows - 1; floor >= 0; floor-- {
			var bars strings.Builder
			for _, n := range counts {
				eighths := max(int(math.Round(8*float64(n)/perRow)), min(n, 1))
				bars.WriteRune([]rune(" ▁▂▃▄▅▆▇█")[min(max(eighths-floor*8, 0), 8)])
			}
			label := pretty.Space(laneLabel)
			if floor == 0 {
				label = pretty.Text(role, name).Fit(laneLabel)
			}
			lines = append(lines, label.Add(role, bars.String()))
		}
	}
	plot(" POLL", pollRole, polls, rows-hookRows)
	plot(" PUSH", pushRole, hooks, hookRows)
	return lines
}
