package widget

import (
	"fmt"

	"hookloupe/ui/pretty"
)

// Pager scrolls through a document, with a cursor row and a search.
type Pager struct {
	Doc           pretty.Doc
	Top, Cursor   int
	Width, Height int
	// Plain is set for a document without a cursor, in which moving scrolls at once.
	Plain bool
	// Search is the text to find and to highlight.
	Search string
}

// Open shows doc from its start.
func (p *Pager) Open(doc pretty.Doc, plain bool) {
	p.Doc = doc
	p.Plain = plain
	p.Top = 0
	p.Cursor = 0
	doc.Layout(p.Width, 0)
}

// Swap shows a newer form of the same document, at the same place.
func (p *Pager) Swap(doc pretty.Doc) {
	p.Doc = doc
	doc.Layout(p.Width, 0)
	p.GoTo(p.Cursor)
}

// Resize lays the document out for a new size, and keeps the cursor on its text.
func (p *Pager) Resize(width, height int) {
	width, height = max(width, 1), max(height, 1)
	if width == p.Width && height == p.Height {
		return
	}
	p.Width, p.Height = width, height
	if p.Doc != nil {
		p.GoTo(p.Doc.Layout(width, p.Cursor))
	}
}

// GoTo puts the cursor on row, or on the last one if there are fewer.
func (p *Pager) GoTo(row int) {
	if p.Doc == nil {
		return
	}
	row = max(row, 0)
	if len(p.Doc.Rows(row, 1)) == 0 {
		row = p.Doc.Last()
	}
	p.Cursor = row
	p.Top = min(max(p.Top, row-p.Height+1), row)
	if p.Plain {
		p.Top = row
	}
	// No empty rows at the bottom while there are some above the top.
	p.Top = max(p.Top-(p.Height-len(p.Doc.Rows(p.Top, p.Height))), 0)
}

// Move moves the cursor by a number of rows.
func (p *Pager) Move(by int) {
	if p.Plain {
		p.Cursor = p.Top
	}
	p.GoTo(p.Cursor + by)
}

// Scroll moves the view itself, as a wheel or a page key does.
func (p *Pager) Scroll(by int) {
	if p.Doc != nil && by > 0 && len(p.Doc.Rows(p.Top+by, 1)) == 0 {
		p.End()
		return
	}
	if p.Plain {
		p.Move(by)
		return
	}
	p.Top = max(p.Top+by, 0)
	p.GoTo(p.Cursor + by)
}

// End goes to the last row.
func (p *Pager) End() {
	if p.Doc != nil {
		p.GoTo(p.Doc.Last())
	}
}

// Find moves to the next match, starting the given number of rows away.
func (p *Pager) Find(away int) bool {
	if p.Doc == nil || p.Search == "" {
		return false
	}
	from := p.Cursor + away
	if from < 0 {
		from = p.Doc.Last()
	}
	row, found := p.Doc.Find(p.Search, from, away < 0)
	if found {
		if row < p.Top || row >= p.Top+p.Height {
			p.Top = max(row-p.Height/3, 0)
		}
		p.GoTo(row)
	}
	return found
}

// Content is the rows in view.
func (p *Pager) Content(focused bool) []pretty.Line {
	if p.Doc == nil {
		return nil
	}
	rows := p.Doc.Rows(p.Top, p.Height)
	lines := make([]pretty.Line, len(rows))
	for i, row := range rows {
		gutter := pretty.Space(1)
		if focused && p.Top+i == p.Cursor && (!p.Plain || p.Search != "") {
			gutter = pretty.Text(pretty.Title, "▸")
		}
		if p.Search != "" {
			row = row.Highlight(p.Search)
		}
		lines[i] = gutter.Join(row)
	}
	return lines
}

// Position says how far down the view is; nothing if all of it shows.
func (p *Pager) Position() string {
	switch {
	case p.Doc == nil:
		return ""
	case len(p.Doc.Rows(p.Top+p.Height, 1)) > 0:
		return fmt.Sprintf("%d%% ↓", min(p.Doc.Percent(p.Top+p.Height-1), 99))
	case p.Top > 0:
		return "end"
	default:
		return ""
	}
}

// AtEnd reports whether the last row is in view.
func (p *Pager) AtEnd() bool { return p.Doc == nil || len(p.Doc.Rows(p.Top+p.Height, 1)) == 0 }

// TextPager is a Pager over text that is laid out again for each width.
type TextPager struct {
	Pager
	// Lines lays the text out. While it is nil, there is nothing to show.
	Lines func(width int) []pretty.Line
}

// Resize lays the text out for a new size.
func (t *TextPager) Resize(width, height int) {
	t.Plain = true
	width = max(width, 1)
	if t.Lines != nil && width != t.Width {
		t.Width = width
		t.Refresh()
	}
	t.Pager.Resize(width, height)
}

// Refresh shows the text again after it has changed.
func (t *TextPager) Refresh() { t.Swap(pretty.LinesDoc(t.Lines(t.Width))) }

// Frame is the text in view, in a frame without a title.
func (t *TextPager) Frame() Frame {
	return Frame{Focused: true, Content: t.Content(true), Position: pretty.Text(pretty.Dim, t.Position())}
}
