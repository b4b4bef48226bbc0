package events

import (
	"context"
	"slices"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/replay/diagnose"
	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// cause is why an event went wrong.
type cause struct {
	diagnose.Finding
	// role is Bad for a failure. It is Warn for a success with an error in its response, and for an event that waits.
	role pretty.Role
}

// readCauses returns the cause of each row that has one.
func readCauses(ctx context.Context, session *ops.Session, rows []event.Summary) (map[event.ID]*cause, error) {
	findings, err := session.Causes(ctx, rows)
	causes := map[event.ID]*cause{}
	for i := range rows {
		s := &rows[i]
		finding, found := findings[s.ID]
		switch {
		case found && s.Status < 300 && s.State != event.Failed && s.State != event.Queued:
			causes[s.ID] = &cause{finding, pretty.Warn}
		case found:
			causes[s.ID] = &cause{finding, pretty.Bad}
		case s.Reason != "" && (s.State == event.Refused || s.State == event.Failed):
			finding = diagnose.Finding{Cause: diagnose.NotSent, Summary: diagnose.OneLine(s.Reason)}
			if s.Verdict.Failed() {
				finding.Fix = "The Signature tab says what was tried. After you correct a secret, S reads it again."
			}
			causes[s.ID] = &cause{finding, pretty.Bad}
		}
	}
	return causes, err
}

// causeOf returns why a row went wrong, or nil. An attempt that reaches no target is not
// recorded, so that cause comes from the target's health.
func (m *Model) causeOf(s *event.Summary) *cause {
	for _, leg := range s.Legs {
		if c := m.down[leg.Target]; c != nil && leg.State == event.Queued && s.OwnedBy(m.status.Project.Owner()) {
			return c
		}
	}
	return m.list.causes[s.ID]
}

// downTargets returns the cause for each target that is down, by its name.
func downTargets(targets []inspector.Target) map[string]*cause {
	causes := map[string]*cause{}
	for _, t := range targets {
		if t.Configured && t.Health == replay.Down {
			causes[t.Name] = &cause{diagnose.Delivery(&event.Event{}, &event.Delivery{Target: t.Name, Error: t.Reason}), pretty.Warn}
		}
	}
	return causes
}

// currentCause is the cause of the row under the cursor, or nil.
func (m *Model) currentCause() *cause {
	if s := m.list.current(); s != nil {
		return m.causeOf(s)
	}
	return nil
}

// lines says the cause, its fix and the other candidates.
func (c *cause) lines() []pretty.Line {
	sign := "✗ "
	if c.role == pretty.Warn {
		sign = "! "
	}
	summary := pretty.Text(c.role, sign+c.Summary)
	if c.Proven {
		summary = summary.Add(pretty.Good, " (proven)")
	}
	lines := []pretty.Line{summary}
	if c.Fix != "" {
		lines = append(lines, pretty.Text(pretty.Bold, "Fix: ").Add(pretty.Plain, c.Fix))
	}
	for _, candidate := range c.Candidates {
		lines = append(lines, pretty.Text(pretty.Dim, "Possibly: ").Add(pretty.Plain, candidate))
	}
	return lines
}

// maxNoteRows is the most rows that a cause takes from a pane, with its rule.
func (m *Model) maxNoteRows() int { return m.paneHeight() * 2 / 5 }

// note is the current row's note and a cause, which may be nil, for a pane of the given outer
// width. They are cut to leave room for the rest.
func (m *Model) note(c *cause, width int) (rows []pretty.Line) {
	most := m.maxNoteRows() - 1
	if s := m.list.current(); s != nil && s.Note != "" {
		rows = wrapWithin([]pretty.Line{pretty.NoteLine(s.Note)}, width, (most+1)/2)
	}
	if c != nil {
		rows = append(rows, wrapWithin(c.lines(), width, most-len(rows))...)
	}
	return rows
}

// wrapWithin wraps lines for a pane of the given outer width, and keeps the first rows.
func wrapWithin(lines []pretty.Line, width, most int) (rows []pretty.Line) {
	if most < 1 {
		return nil
	}
	for _, line := range lines {
		for _, row := range line.Wrap(width-4, 2) {
			rows = append(rows, pretty.Space(1).Join(row))
		}
	}
	if len(rows) > most {
		rows = slices.Clip(rows[:most])
		rows[most-1] = rows[most-1].Add(pretty.Dim, "…").Cut(width - 3)
	}
	return rows
}

// listNote is the note and the cause under the list. It is there only while the detail, which has it too, is hidden.
func (m *Model) listNote() []pretty.Line {
	if list, detail := m.paneWidths(); detail == 0 {
		return m.note(m.currentCause(), list)
	}
	return nil
}

// detailNote is the note and the cause above a tab. Deliveries has the whole cause in its own text.
func (m *Model) detailNote() []pretty.Line {
	_, width := m.paneWidths()
	switch {
	case width == 0:
		return nil
	case m.detail.tab == deliveriesTab || m.detail.tab == signatureTab && m.tabForCause() == signatureTab:
		return m.note(nil, width)
	default:
		return m.note(m.currentCause(), width)
	}
}

// tabForCause is the tab that has the evidence for the current row's cause.
func (m *Model) tabForCause() tab {
	if c := m.currentCause(); c != nil && c.Cause == diagnose.NotSent && m.list.current().Verdict.Failed() {
		return signatureTab
	}
	return deliveriesTab
}
