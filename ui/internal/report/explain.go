package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// Explanations groups the events that have one cause, in the order of each group's first.
type Explanations struct {
	groups []*group
	byKey  map[string]*group
}

type group struct {
	// lines explains the group's first event.
	lines []pretty.Line
	title pretty.Line
	ids   []event.ID
}

// particular matches what differs between events with one cause: words that hold a digit,
// such as ids and times. A line number stays, since it tells two bugs apart.
var particular = regexp.MustCompile(`(\.\w+:\d+)|[\w-]*\d[\w-]*`)

// Add puts an event into its group.
func (x *Explanations) Add(e *ops.Explanation) {
	key := fmt.Sprint(e.Cause, e.Proven, e.Event.State, e.Event.Verdict, particular.ReplaceAllString(e.Summary, "$1"))
	if d := e.Delivery; d != nil {
		key += fmt.Sprint(d.Target, d.Status)
	}
	if probe := e.Probe; probe != nil {
		key += probe.Outcome
	}
	if x.byKey[key] == nil {
		if x.byKey == nil {
			x.byKey = map[string]*group{}
		}
		x.byKey[key] = &group{lines: Explanation(e), title: pretty.What(&e.Event.Summary).Cut(50)}
		x.groups = append(x.groups, x.byKey[key])
	}
	x.byKey[key].ids = append(x.byKey[key].ids, e.Event.ID)
}

// Lines renders every group.
func (x *Explanations) Lines() (lines []pretty.Line) {
	for i, g := range x.groups {
		if i > 0 {
			lines = append(lines, nil)
		}
		title := pretty.Textf(pretty.Title, "#%d ", g.ids[0]).Join(g.title)
		if others := g.ids[1:]; len(others) > 0 {
			title = title.Addf(pretty.Bold, ", and %d more like it", len(others)).Add(pretty.Dim, ": "+idList(others))
		}
		lines = append(append(lines, title), g.lines...)
	}
	return lines
}

// maxListedRanges keeps a group's title short.
const maxListedRanges = 8

// idList writes ids as commands take them: "3..5,9".
func idList(ids []event.ID) string {
	var parts []string
	for len(ids) > 0 && len(parts) < maxListedRanges {
		n := 1
		for n < len(ids) && ids[n] == ids[n-1]+1 {
			n++
		}
		part := fmt.Sprint(ids[0])
		if n > 1 {
			part += fmt.Sprint("..", ids[n-1])
		}
		parts, ids = append(parts, part), ids[n:]
	}
	if len(ids) > 0 {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ",")
}

// Explanation tells one event's outcome, step by step.
func Explanation(x *ops.Explanation) []pretty.Line {
	e := x.Event
	lines := []pretty.Line{pretty.Fact("Signature", signature(x))}
	if x.Signature != nil {
		for _, line := range pretty.Explained(&x.Signature.Explained) {
			lines = append(lines, pretty.Fact("", line))
		}
	}
	switch e.State {
	case event.Refused, event.Handshake:
	case event.Duplicate:
		lines = append(lines, pretty.Fact("Dedup", pretty.Outcome(&e.Summary, e.ReceivedAt)))
	default:
		lines = append(lines, pretty.Fact("Dedup", pretty.Text(pretty.Plain, "not a duplicate")))
		lines = append(lines, routing(e)...)
	}
	if d := x.Delivery; d != nil {
		attempt := 1 + slices.IndexFunc(e.Deliveries, func(other event.Delivery) bool { return other.At.Equal(d.At) })
		delivery := pretty.Answer(d).Addf(pretty.Dim, ", attempt %d, by %s → ", attempt, d.Trigger).Add(pretty.Plain, pretty.TargetName(d.Target))
		lines = append(lines, pretty.Fact("Delivery", delivery))
	}
	lines = append(lines, Probed(x.Probe)...)
	if x.Cause == diagnose.None && x.Delivery != nil {
		return lines
	}
	finding := x.Finding
	if x.Signature != nil && x.Cause == diagnose.NotSent {
		finding.Proven = false // the signature's findings are above
		finding.Fix = fmt.Sprintf("Once it verifies, 'hookloupe queue retry %d' delivers it.", e.ID)
	}
	return append(lines, pretty.Finding(&finding)...)
}

func signature(x *ops.Explanation) pretty.Line {
	line := pretty.Verdict(x.Event.Verdict)
	if x.Event.Verdict == "" {
		line = pretty.Text(pretty.Dim, "not recorded")
	}
	if x.Event.Provider != "" {
		line = line.Add(pretty.Dim, ", "+x.Event.Provider)
	}
	if x.Signature != nil && x.Signature.Verdict != x.Event.Verdict {
		line = line.Add(pretty.Plain, "; with the present secrets it is ").Join(pretty.Verdict(x.Signature.Verdict))
	}
	return line
}

func routing(e *event.Event) (lines []pretty.Line) {
	for _, leg := range e.Legs {
		state := pretty.State(&event.Summary{State: leg.State})
		lines = append(lines, pretty.Fact("Routing", pretty.Text(pretty.Plain, pretty.TargetName(leg.Target)+": ").Join(state)))
	}
	if len(lines) == 0 && e.State == event.Captured {
		return []pretty.Line{pretty.Fact("Routing", pretty.Text(pretty.Plain, "to no target"))}
	}
	return lines
}
