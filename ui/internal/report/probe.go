package report

import (
	"hookloupe/replay/diagnose"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// ProbePlan says what a probe will send, before the user agrees to it.
func ProbePlan(p *ops.Probe) []pretty.Line {
	lines := []pretty.Line{pretty.Fact("Probe", pretty.Textf(pretty.Bold, "#%d → %s", p.ID, pretty.TargetName(p.Target)))}
	lines = append(lines, bullets("Variants", p.Variants)...)
	lines = append(lines, bullets("Not tried", p.Omitted)...)
	return append(lines, pretty.Fact("Warning", pretty.Text(pretty.Warn, p.Warning())))
}

// ProbeStep renders one request of a running probe.
func ProbeStep(step ops.ProbeStep) pretty.Line {
	line := pretty.Textf(pretty.Dim, "%2d  ", step.Number).Add(pretty.Plain, step.Delivery.Probe+": ")
	if step.Delivery.Error != "" { // it may end with advice, which a duration would garble
		return line.Add(pretty.Bad, step.Delivery.Error)
	}
	return line.Join(pretty.Answer(&step.Delivery))
}

// Probed renders what a probe showed. c may be nil.
func Probed(c *diagnose.Conclusion) []pretty.Line {
	if c == nil {
		return nil
	}
	lines := []pretty.Line{pretty.Fact("Probe", pretty.Text(pretty.Plain, c.Outcome))}
	if c.Proven {
		return lines
	}
	return append(append(lines, bullets("Ruled out", c.RuledOut)...), bullets("Unclear", c.Unclear)...)
}

// bullets is a labelled list. It is empty without items.
func bullets(label string, items []string) (lines []pretty.Line) {
	for _, item := range items {
		lines = append(lines, pretty.Fact(label, pretty.Text(pretty.Dim, "• ").Add(pretty.Plain, item)))
		label = ""
	}
	return lines
}
