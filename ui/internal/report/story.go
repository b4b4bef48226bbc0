package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

// StoryTitle names a story.
func StoryTitle(t *ops.Timeline) pretty.Line {
	return pretty.Text(pretty.Bold, "Story of ").Add(pretty.Title, t.Name)
}

// StoryTotals counts a story's events, and what went wrong with them. It leaves out the
// counts that do not fit in room; 0 is no limit.
func StoryTotals(t *ops.Timeline, room int) pretty.Line {
	var failed, late, repeats int
	for i := range t.Steps {
		step := &t.Steps[i]
		if hasFailed(&step.Summary) {
			failed++
		}
		if step.ArrivedAfter != 0 {
			late++
		}
		if step.RepeatOf != 0 {
			repeats++
		}
	}
	line := pretty.Text(pretty.Dim, pretty.Count(len(t.Steps), "event"))
	add := func(n int, role pretty.Role, text string) {
		longer := line.Join(pretty.Text(pretty.Dim, " · ").Add(role, text))
		if n > 0 && (room == 0 || longer.Width() <= room) {
			line = longer
		}
	}
	add(failed, pretty.Bad, fmt.Sprint(failed, " failed"))
	add(late, pretty.Warn, fmt.Sprint(late, " out of order"))
	add(repeats, pretty.Dim, pretty.Count(repeats, "repeat"))
	add(t.Hidden, pretty.Dim, fmt.Sprint(t.Hidden, " filtered out"))
	return line
}

// StoryRefused says how many refused events were left out. It is nil if there are none.
func StoryRefused(t *ops.Timeline) pretty.Line {
	if t.Refused == 0 {
		return nil
	}
	return pretty.Text(pretty.Warn, pretty.Count(t.Refused, "refused event")+" left out")
}

func hasFailed(s *event.Summary) bool { return s.State == event.Failed || s.Status >= 300 }

// Story lays out a timeline as a table.
type Story struct {
	timeline *ops.Timeline
	rail     *rail
	// rows and widths have the columns before the notes.
	rows   [][storyColumns]pretty.Line
	widths [storyColumns]int
	// gap is the space after each column, and room the width of the notes.
	gap, room int
}

const (
	storyID = iota
	storyTime
	storyRail
	storyType
	storySubject
	storyResult
	storyColumns
)

const (
	// From roomyWidth on, the columns are two spaces apart.
	roomyWidth = 110
	// notesWidth is the room that the notes get before the subject and the time: enough for a change of status.
	notesWidth                            = 27
	minTypeWidth, maxTypeWidth            = 22, 40
	maxStorySubjectWidth, maxChangedValue = 18, 24
)

// NewStory lays out t for a width. A width of 0 has no limit.
func NewStory(t *ops.Timeline, width int, now time.Time) *Story {
	s := &Story{timeline: t, rail: newRail(t), rows: make([][storyColumns]pretty.Line, len(t.Steps)), gap: 2}
	var start time.Time
	for i := range t.Steps {
		step, row := &t.Steps[i], &s.rows[i]
		row[storyID] = pretty.Text(pretty.Dim, strconv.Itoa(int(step.ID)))
		if at := step.Subject.OccurredAt; !at.IsZero() && step.RepeatOf == 0 {
			if start.IsZero() {
				start, row[storyTime] = at, pretty.Text(pretty.Dim, strings.TrimSpace(pretty.Clock(at, now)))
			} else {
				row[storyTime] = pretty.Text(pretty.Dim, "+"+elapsed(at.Sub(start)))
			}
		}
		row[storyType] = pretty.What(&step.Summary)
		row[storySubject] = pretty.Text(s.rail.role(step.Object), shortName(step.Subject.Name, t.Name))
		row[storyResult] = result(&step.Summary, now)
		if step.RepeatOf != 0 {
			row[storyType], row[storySubject] = row[storyType].As(pretty.Dim), row[storySubject].As(pretty.Dim)
		}
		if width > 0 {
			row[storySubject] = cutName(row[storySubject])
		}
		for c, cell := range row {
			s.widths[c] = max(s.widths[c], cell.Width())
		}
	}
	s.widths[storyRail] = s.rail.width()
	s.fit(width)
	return s
}

// fit gives up columns until the notes have room.
func (s *Story) fit(width int) {
	if width == 0 {
		s.room = math.MaxInt32
		return
	}
	if width < roomyWidth {
		s.gap = 1
	}
	w := &s.widths
	w[storyType] = min(w[storyType], maxTypeWidth)
	room := func() int { return width - s.offset(storyColumns) }
	if room() < notesWidth {
		w[storySubject] = 0
	}
	if room() < notesWidth/2 {
		w[storyType] = max(w[storyType]+room()-notesWidth/2, min(w[storyType], minTypeWidth))
	}
	if room() < 0 {
		w[storyTime] = 0
	}
	if room() < 0 {
		w[storyType] = max(w[storyType]+room(), 1)
	}
	s.room = room()
}

// offset is where a column begins.
func (s *Story) offset(column int) (offset int) {
	for _, width := range s.widths[:column] {
		if width > 0 {
			offset += width + s.gap
		}
	}
	return offset
}

// Row draws a step in one line. cause, if not nil, takes the place of its changes.
func (s *Story) Row(i int, cause pretty.Line) pretty.Line {
	notes := lateness(&s.timeline.Steps[i])
	if notes != nil {
		notes = notes.Join(pretty.Space(2))
	}
	if room := s.room - notes.Width(); cause == nil && (notes == nil || room >= notesWidth/2) {
		cause = s.changes(i, room)
	}
	return s.columns(i).Join(notes.Join(cause).Cut(max(s.room, 0)))
}

// Lines draws every step, with a line under it for a late arrival and for the cause of a failure.
func (s *Story) Lines(causes ops.Causes) []pretty.Line {
	var lines []pretty.Line
	for i := range s.rows {
		step := &s.timeline.Steps[i]
		lines = append(lines, s.columns(i).Join(s.changes(i, s.room)).TrimRight())
		under := func(note pretty.Line) {
			margin := pretty.Space(s.offset(storyRail)).Join(s.rail.below(i), pretty.Space(s.gap))
			room := s.room + s.offset(storyColumns) - margin.Width()
			for _, row := range note.Wrap(room, 2) {
				lines = append(lines, margin.Join(row))
			}
		}
		if step.Note != "" {
			under(pretty.NoteLine(step.Note))
		}
		if step.ArrivedAfter != 0 {
			under(lateness(step).Add(pretty.Dim, ", which happened later"))
		}
		if cause, found := causes[step.ID]; found && hasFailed(&step.Summary) {
			under(pretty.Text(pretty.Bad, "✗ "+cause.Summary))
		} else if found {
			under(pretty.Text(pretty.Warn, "! "+cause.Summary))
		}
	}
	return lines
}

func (s *Story) columns(i int) (line pretty.Line) {
	row := s.rows[i]
	row[storyRail] = s.rail.row(i)
	for c, cell := range row {
		if s.widths[c] == 0 {
			continue
		}
		if c == storyID || c == storyTime {
			cell = cell.Right(s.widths[c])
		}
		line = line.Join(cell.Fit(s.widths[c]), pretty.Space(s.gap))
	}
	return line
}

func lateness(step *ops.TimelineStep) pretty.Line {
	if step.ArrivedAfter == 0 {
		return nil
	}
	return pretty.Textf(pretty.Warn, "↯ arrived after %d", step.ArrivedAfter)
}

// maxChanges is the most changes that a step lists.
const maxChanges = 3

// changes lists as many of a step's changes as fit, and counts the rest.
func (s *Story) changes(i, room int) (line pretty.Line) {
	step := &s.timeline.Steps[i]
	switch {
	case room <= 0:
		return nil
	case step.RepeatOf != 0:
		return pretty.Textf(pretty.Dim, "repeat of %d", step.RepeatOf).Cut(room)
	case step.State == event.Duplicate:
		line = pretty.Outcome(&step.Summary, time.Time{})
	}
	rest := func(listed int) pretty.Line {
		if listed == len(step.Changes) {
			return nil
		}
		return pretty.Textf(pretty.Dim, "  +%d", len(step.Changes)-listed)
	}
	listed := 0
	for _, change := range step.Changes[:min(len(step.Changes), maxChanges)] {
		longer := changeLine(change)
		if line != nil {
			longer = line.Add(pretty.Dim, ", ").Join(longer)
		}
		if listed > 0 && longer.Width()+rest(listed+1).Width() > room {
			break
		}
		line, listed = longer, listed+1
	}
	if whole := line.Join(rest(listed)); whole.Width() <= room {
		return whole
	}
	if line.Width() > room && listed == 1 && step.Changes[0].From != "" && step.State != event.Duplicate {
		change := step.Changes[0] // the new value tells more than the old
		change.From = "…"
		line = changeLine(change)
	}
	return line.Cut(room)
}

func changeLine(c ops.FieldChange) pretty.Line {
	line := pretty.Text(pretty.Dim, c.Field+": ")
	if c.From != "" {
		c.From, c.To = fromFirstDifference(c.From, c.To)
		line = line.Join(pretty.Text(pretty.Plain, c.From).Cut(maxChangedValue)).Add(pretty.Dim, " → ")
		return line.Join(pretty.Text(pretty.Bold, c.To).Cut(maxChangedValue))
	}
	return line.Join(pretty.Text(pretty.Plain, c.To).Cut(maxChangedValue))
}

// fromFirstDifference drops most of a long start that two values share, so that they still differ when they are cut.
func fromFirstDifference(from, to string) (string, string) {
	const kept = 6
	a, b := []rune(from), []rune(to)
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < maxChangedValue-kept || max(len(a), len(b)) <= maxChangedValue {
		return from, to
	}
	return "…" + string(a[shared-kept:]), "…" + string(b[shared-kept:])
}

// result is the handler's result in the fewest columns.
func result(s *event.Summary, now time.Time) pretty.Line {
	switch {
	case !s.SendingSince.IsZero() || s.State == event.Queued || s.MissedDeadline():
		return pretty.Outcome(s, now)
	case s.Status >= 300 || s.Status != 0 && s.State != event.Failed:
		return pretty.Status(s.Status)
	case s.State == event.Failed:
		return pretty.Text(pretty.Bad, "failed")
	case s.State == event.Delivered:
		return pretty.Text(pretty.Good, "ok")
	default:
		return nil
	}
}

// shortName leaves out of a name what the root's name already says: in the story of
// acme/shop#12, acme/shop#12/review/7 is review/7.
func shortName(name, root string) string {
	if rest, found := strings.CutPrefix(name, root+"/"); found {
		return rest
	}
	if at := strings.IndexAny(root, "#!@"); at > 0 && len(name) > at && name[:at] == root[:at] && strings.ContainsRune("/#!@:", rune(name[at])) {
		return strings.TrimPrefix(name[at:], "/")
	}
	return name
}

// CutSubject shortens a subject to a width. A random id is known by its start, and a path
// such as acme/shop#12 by its end.
func CutSubject(name pretty.Line, width int) pretty.Line {
	if strings.Contains(name.String(), "/") {
		return name.CutStart(width)
	}
	return name.Cut(width)
}

// cutName shortens a long subject in a story. Little of a random id is needed to know it again.
func cutName(name pretty.Line) pretty.Line {
	if name.Width() > maxStorySubjectWidth && !strings.Contains(name.String(), "/") {
		return name.Cut(12)
	}
	return CutSubject(name, maxStorySubjectWidth)
}

// elapsed writes a span in at most two units.
func elapsed(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(large, small time.Duration, largeName, smallName string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s%02d%s", d/large, largeName, rest, smallName)
		}
		return fmt.Sprintf("%d%s", d/large, largeName)
	}
	switch {
	case d >= 10*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= day:
		return two(day, time.Hour, "d", "h")
	case d >= time.Hour:
		return two(time.Hour, time.Minute, "h", "m")
	case d >= time.Minute:
		return two(time.Minute, time.Second, "m", "s")
	default:
		return strconv.FormatFloat(d.Truncate(100*time.Millisecond).Seconds(), 'f', -1, 64) + "s"
	}
}
