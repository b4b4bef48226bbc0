package events

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

type tab int

const (
	bodyTab tab = iota
	headersTab
	signatureTab
	deliveriesTab
)

var tabNames = []string{"Body", "Headers", "Signature", "Deliveries"}

// detailPane shows the event under the list's cursor.
type detailPane struct {
	tab tab
	// returnTo is the tab to go back to on leaving an event that was opened at its cause.
	returnTo *tab
	view     pretty.View
	folded   bool
	pager    widget.Pager

	// event is in the private view if eventPrivate is set.
	event        *event.Event
	eventPrivate bool
	// showing is what the pager holds, and kind the body's format.
	showing detailContent
	kind    string
	loading bool

	// seek is a move that is yet to be started.
	seek    *seek
	seeking latest
}

// choose turns to a tab, and stays on it for other events.
func (d *detailPane) choose(t tab) { d.tab, d.returnTo = t, nil }

// detailContent is all that a tab's content depends on.
type detailContent struct {
	id      event.ID
	tab     tab
	view    pretty.View
	private bool
	deliveryProgress
	// cause is the text of the cause that heads the deliveries.
	cause string
	// repeats changes whenever the event's series may have.
	repeats int64
}

// deliveryProgress is the part of an event that changes as it is delivered, or gets a note.
type deliveryProgress struct {
	state    event.State
	reason   string
	note     string
	attempts int
	// sendingFor counts the seconds of a delivery in flight, from 1.
	sendingFor int
}

func (m *Model) progressOf(s *event.Summary) deliveryProgress {
	p := deliveryProgress{state: s.State, reason: s.Reason, note: s.Note, attempts: s.Attempts}
	if !s.SendingSince.IsZero() {
		p.sendingFor = 1 + int(m.now().Sub(s.SendingSince)/time.Second)
	}
	return p
}

func (m *Model) wanted(row *event.Summary) detailContent {
	s := detailContent{id: row.ID, tab: m.detail.tab, private: m.private}
	if s.tab == bodyTab {
		s.view = m.detail.view
	} else {
		s.deliveryProgress = m.progressOf(row)
	}
	if s.tab == headersTab || s.tab == deliveriesTab {
		s.repeats = m.status.Counts[event.Duplicate]
		if row.SenderAttempt.Number > 0 {
			s.repeats = int64(m.status.Revision)
		}
	}
	if c := m.causeOf(row); c != nil && s.tab == deliveriesTab {
		s.cause = c.Summary
	}
	return s
}

// detailBehind reports whether the detail has the focus, but not yet the content that the user asked for.
func (m *Model) detailBehind() bool {
	_, width := m.paneWidths()
	return m.place() == inDetail && width > 0 && !m.detail.showing.samePage(m.wanted(m.list.current()))
}

// samePage reports whether the two differ at most by what has happened to the event meanwhile.
func (s detailContent) samePage(other detailContent) bool {
	return s.id == other.id && s.tab == other.tab && s.view == other.view
}

// loadDetail brings the pane up to date, with one load at a time.
func (m *Model) loadDetail() tea.Cmd {
	d := &m.detail
	row := m.list.current()
	if _, width := m.paneWidths(); row == nil || width == 0 || d.loading || d.showing == m.wanted(row) {
		return nil
	}
	d.loading = true
	ctx := m.ctx
	session := m.session()
	want := m.wanted(row)
	why := m.causeOf(row)
	e := d.event
	staleSeries := want.repeats != 0 && want.repeats != d.showing.repeats
	if e != nil && (e.ID != row.ID || staleSeries || m.progressOf(&e.Summary) != m.progressOf(row) || d.eventPrivate != m.private) {
		e = nil
	}
	return func() tea.Msg {
		var err error
		if e == nil {
			e, err = session.Event(ctx, want.id)
		}
		doc := pretty.LinesDoc(nil)
		kind := ""
		if err == nil {
			doc, kind, err = buildTab(ctx, session, e, want, why)
		}
		if err != nil {
			doc = pretty.LinesDoc([]pretty.Line{pretty.Text(pretty.Bad, err.Error())})
		}
		return change(func(m *Model) tea.Cmd {
			m.detail.loading = false
			if want.private == m.private { // otherwise the user pressed * meanwhile
				m.detail.show(e, want, doc, kind)
			}
			return nil
		})
	}
}

func (d *detailPane) show(e *event.Event, s detailContent, doc pretty.Doc, kind string) {
	same := d.showing.samePage(s)
	d.seeking.stop()
	d.event = e
	d.showing = s
	d.kind = kind
	d.folded = false
	d.eventPrivate = s.private
	if same {
		d.pager.Swap(doc)
	} else {
		d.pager.Open(doc, s.tab != bodyTab || s.view != pretty.Formatted)
	}
}

func buildTab(
	ctx context.Context, session *ops.Session, e *event.Event, s detailContent, why *cause,
) (doc pretty.Doc, kind string, err error) {
	var lines []pretty.Line
	switch s.tab {
	case bodyTab:
		if len(e.Body) > 0 {
			doc, kind = pretty.BodyDoc(e.Headers, e.Body, s.view)
			return doc, kind + " " + pretty.Size(e.Size), nil
		}
		lines = []pretty.Line{pretty.Text(pretty.Dim, "This request has no body.")}
		if e.Size > 0 {
			lines = []pretty.Line{pretty.State(&e.Summary)}
		}
	case headersTab:
		lines = slices.Concat(pretty.Facts(e), []pretty.Line{nil}, pretty.Headers(e.Headers))
	case signatureTab:
		lines, err = signatureLines(ctx, session, e.ID)
	case deliveriesTab:
		lines = deliveriesLines(e, why)
	}
	return pretty.LinesDoc(lines), "", err
}

// deliveriesLines puts the cause first, and the response that it was read from next.
func deliveriesLines(e *event.Event, why *cause) []pretty.Line {
	lines := []pretty.Line{pretty.State(&e.Summary)}
	if why != nil {
		lines = why.lines()
	}
	lines = append(lines, pretty.LatestDeliveries(e, "O")...)
	if len(e.Deliveries) == 0 && e.SendingSince.IsZero() {
		lines = append(lines, nil, pretty.Text(pretty.Dim, "Not sent anywhere yet. r sends it now, and R to a target of your choice."))
	}
	if e.Reply != nil {
		lines = append(append(lines, nil), pretty.Reply(e.Reply)...)
	}
	return append(lines, pretty.Series(e)...)
}

func signatureLines(ctx context.Context, session *ops.Session, id event.ID) (lines []pretty.Line, err error) {
	err = session.SelectMarked([]event.ID{id}, "").Verify(ctx, nil, func(v *ops.Verification) {
		lines = pretty.Signature(v.Event, v.Event, &v.Explained)
	})
	return lines, err
}

// tabTitle is the pane's title, and the column at which each tab's label ends.
func (m *Model) tabTitle(width int) (title pretty.Line, ends []int) {
	title = pretty.Textf(pretty.Title, "#%d ", m.list.current().ID)
	short := title.Width()+len(strings.Join(tabNames, "  "))+6 > width
	for i, name := range tabNames {
		switch {
		case tab(i) == m.detail.tab:
			title = title.Add(pretty.Title, "["+name+"]")
		case short:
			title = title.Add(pretty.Dim, " "+name[:1]+" ")
		default:
			title = title.Add(pretty.Dim, " "+name+" ")
		}
		ends = append(ends, title.Width()+2)
	}
	return title, ends
}

func (m *Model) detailFrame(width int) widget.Frame {
	d := &m.detail
	f := widget.Frame{Focused: m.inDetail, Content: d.pager.Content(m.inDetail)}
	f.Title, _ = m.tabTitle(width)
	f.Note, f.NoteOnTop = m.detailNote(), true
	f.Position = pretty.Text(pretty.Dim, strings.TrimSpace(d.kind+"  "+d.pager.Position()))
	if m.inDetail && d.pager.Doc != nil {
		f.Footnote = pretty.Text(pretty.Accent, d.pager.Doc.Path(d.pager.Cursor))
	}
	if list, _ := m.paneWidths(); list == 0 && f.Title.Width()+20 < width {
		row := m.list.current()
		f.Corner = pretty.What(row).Cut(width-f.Title.Width()-10).Join(pretty.Space(1), pretty.VerdictMark(row.Verdict))
	}
	return f
}

func (m *Model) shiftTab(by int) tea.Cmd {
	m.detail.choose((m.detail.tab + tab(by+len(tabNames))) % tab(len(tabNames)))
	if _, width := m.paneWidths(); width == 0 {
		m.inDetail = true
	}
	return nil
}

func (m *Model) fold() tea.Cmd {
	if p := &m.detail.pager; p.Doc != nil {
		p.GoTo(p.Doc.Fold(p.Cursor))
	}
	return nil
}

func (m *Model) foldAll() tea.Cmd {
	if d := &m.detail; d.pager.Doc != nil {
		d.folded = !d.folded
		d.pager.Doc.FoldAll(d.folded)
		d.pager.GoTo(0)
	}
	return nil
}

func (m *Model) nextView() tea.Cmd {
	m.detail.choose(bodyTab)
	m.detail.view = (m.detail.view + 1) % (pretty.Hex + 1)
	return nil
}
