package ui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage/event"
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
	tab    tab
	view   pretty.View
	folded bool
	pager  pager

	event *event.Event
	// showing is what the pager holds, and kind the body's format.
	showing subject
	kind    string
	loading bool
}

// subject is all that a tab's content depends on.
type subject struct {
	id      event.ID
	tab     tab
	view    pretty.View
	private bool
	progress
}

// progress is what changes in an event while it is shown.
type progress struct {
	state    event.State
	attempts int
}

func (m *model) wanted(row *event.Summary) subject {
	s := subject{id: row.ID, tab: m.detail.tab, private: m.private}
	if s.tab == bodyTab {
		s.view = m.detail.view
	} else {
		s.progress = progress{state: row.State, attempts: row.Attempts}
	}
	return s
}

// loadDetail brings the pane up to date, with one load at a time.
func (m *model) loadDetail() tea.Cmd {
	d, row := &m.detail, m.list.current()
	if _, width := m.paneWidths(); row == nil || width == 0 || d.loading || d.showing == m.wanted(row) {
		return nil
	}
	d.loading = true
	ctx, options, want, e := m.ctx, m.options, m.wanted(row), d.event
	if e != nil && (e.ID != row.ID || e.Attempts != row.Attempts || e.State != row.State) {
		e = nil
	}
	return func() tea.Msg {
		var err error
		if e == nil {
			e, err = inspector.Event(ctx, options.Service, want.id)
		}
		doc, kind := pretty.LinesDoc(nil), ""
		if err == nil {
			doc, kind, err = buildTab(ctx, options, e, want)
		}
		if err != nil {
			doc = pretty.LinesDoc([]pretty.Line{pretty.Text(pretty.Bad, err.Error())})
		}
		return change(func(m *model) tea.Cmd {
			m.detail.show(e, want, doc, kind)
			return nil
		})
	}
}

func (d *detailPane) show(e *event.Event, s subject, doc pretty.Doc, kind string) {
	same := d.showing.id == s.id && d.showing.tab == s.tab && d.showing.view == s.view
	d.event, d.showing, d.kind, d.loading, d.folded = e, s, kind, false, false
	if same {
		d.pager.swap(doc)
	} else {
		d.pager.open(doc, s.tab != bodyTab || s.view != pretty.Formatted)
	}
}

// visible returns the copy of e that may be shown.
func (o *Options) visible(e *event.Event, private bool) *event.Event {
	switch {
	case private:
		return new(pretty.Private(*e))
	case o.Reveal:
		return e
	default:
		return new(e.Masked())
	}
}

func buildTab(ctx context.Context, options Options, e *event.Event, s subject) (doc pretty.Doc, kind string, err error) {
	shown := options.visible(e, s.private)
	var lines []pretty.Line
	switch s.tab {
	case bodyTab:
		if len(e.Body) > 0 {
			doc, kind = pretty.BodyDoc(shown.Headers, shown.Body, s.view)
			return doc, kind + " " + pretty.Size(e.Size), nil
		}
		lines = []pretty.Line{pretty.Text(pretty.Dim, "This request has no body.")}
		if e.Size > 0 {
			lines = []pretty.Line{pretty.State(&e.Summary)}
		}
	case headersTab:
		lines = slices.Concat(pretty.Facts(shown), []pretty.Line{nil}, pretty.Headers(shown.Headers))
	case signatureTab:
		lines, err = signatureLines(ctx, options, e, shown)
	case deliveriesTab:
		lines = append([]pretty.Line{pretty.State(&shown.Summary)}, pretty.Deliveries(shown)...)
		if len(e.Deliveries) == 0 {
			lines = append(lines, nil, pretty.Text(pretty.Dim, "Not sent anywhere yet. r sends it now, and R to a target of your choice."))
		}
	}
	return pretty.LinesDoc(lines), "", err
}

func signatureLines(ctx context.Context, options Options, e, shown *event.Event) ([]pretty.Line, error) {
	senders, err := options.senders(ctx, "")
	if err != nil {
		return nil, err
	}
	defer senders.Close()
	return pretty.Signature(e, shown, new(inspector.Explain(ctx, options.Service, senders, e))), nil
}

// tabTitle is the pane's title, and the column at which each tab's label ends.
func (m *model) tabTitle(width int) (title pretty.Line, ends []int) {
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

func (m *model) detailFrame(width int) frame {
	d := &m.detail
	f := frame{focused: m.inDetail, content: d.pager.content(m.inDetail)}
	f.title, _ = m.tabTitle(width)
	f.position = pretty.Text(pretty.Dim, strings.TrimSpace(d.kind+"  "+d.pager.position()))
	if m.inDetail && d.pager.doc != nil {
		f.footnote = pretty.Text(pretty.Accent, d.pager.doc.Path(d.pager.cursor))
	}
	if list, _ := m.paneWidths(); list == 0 && f.title.Width()+20 < width {
		row := m.list.current()
		f.corner = pretty.What(row).Cut(width-f.title.Width()-10).Join(pretty.Space(1), pretty.VerdictMark(row.Verdict))
	}
	return f
}

func (m *model) turnTab(by int) tea.Cmd {
	m.detail.tab = (m.detail.tab + tab(by+len(tabNames))) % tab(len(tabNames))
	if _, width := m.paneWidths(); width == 0 {
		m.inDetail = true
	}
	return nil
}

func (m *model) fold() tea.Cmd {
	if p := &m.detail.pager; p.doc != nil {
		p.goTo(p.doc.Fold(p.cursor))
	}
	return nil
}

func (m *model) foldAll() tea.Cmd {
	if d := &m.detail; d.pager.doc != nil {
		d.folded = !d.folded
		d.pager.doc.FoldAll(d.folded)
		d.pager.goTo(0)
	}
	return nil
}

func (m *model) nextView() tea.Cmd {
	m.detail.tab, m.detail.view = bodyTab, (m.detail.view+1)%(pretty.Hex+1)
	return nil
}
