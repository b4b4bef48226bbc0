package ui

import (
	"fmt"

	"hookloupe/ui/pretty"
)

// pager scrolls through a document, with a cursor row and a search.
type pager struct {
	doc           pretty.Doc
	top, cursor   int
	width, height int
	// plain is set where a cursor means nothing, so moving scrolls at once.
	plain  bool
	search string
}

// open shows doc from its start.
func (p *pager) open(doc pretty.Doc, plain bool) {
	p.doc, p.plain, p.top, p.cursor = doc, plain, 0, 0
	doc.Layout(p.width, 0)
}

// swap shows a newer form of the same document, at the same place.
func (p *pager) swap(doc pretty.Doc) {
	p.doc = doc
	doc.Layout(p.width, 0)
	p.goTo(p.cursor)
}

func (p *pager) resize(width, height int) {
	width, height = max(width, 1), max(height, 1)
	if width == p.width && height == p.height {
		return
	}
	p.width, p.height = width, height
	if p.doc != nil {
		p.goTo(p.doc.Layout(width, p.cursor))
	}
}

// goTo puts the cursor on row, or on the last one if there are fewer.
func (p *pager) goTo(row int) {
	if p.doc == nil {
		return
	}
	if row = max(row, 0); len(p.doc.Rows(row, 1)) == 0 {
		row = p.doc.Last()
	}
	p.cursor, p.top = row, min(max(p.top, row-p.height+1), row)
	if p.plain {
		p.top = row
	}
	// No empty rows at the bottom while there are some above the top.
	p.top = max(p.top-(p.height-len(p.doc.Rows(p.top, p.height))), 0)
}

func (p *pager) move(by int) {
	if p.plain {
		p.cursor = p.top
	}
	p.goTo(p.cursor + by)
}

// scroll moves the view itself, as a wheel or a page key does.
func (p *pager) scroll(by int) {
	if p.doc != nil && by > 0 && len(p.doc.Rows(p.top+by, 1)) == 0 {
		p.end()
		return
	}
	if p.plain {
		p.move(by)
		return
	}
	p.top = max(p.top+by, 0)
	p.goTo(p.cursor + by)
}

func (p *pager) end() {
	if p.doc != nil {
		p.goTo(p.doc.Last())
	}
}

// find moves to the next match, starting the given number of rows away.
func (p *pager) find(away int) bool {
	if p.doc == nil || p.search == "" {
		return false
	}
	from := p.cursor + away
	if from < 0 {
		from = p.doc.Last()
	}
	row, found := p.doc.Find(p.search, from, away < 0)
	if found {
		if row < p.top || row >= p.top+p.height {
			p.top = max(row-p.height/3, 0)
		}
		p.goTo(row)
	}
	return found
}

func (p *pager) content(focused bool) []pretty.Line {
	if p.doc == nil {
		return nil
	}
	rows := p.doc.Rows(p.top, p.height)
	lines := make([]pretty.Line, len(rows))
	for i, row := range rows {
		gutter := pretty.Space(1)
		if focused && p.top+i == p.cursor && (!p.plain || p.search != "") {
			gutter = pretty.Text(pretty.Title, "▸")
		}
		if p.search != "" {
			row = row.Highlight(p.search)
		}
		lines[i] = gutter.Join(row)
	}
	return lines
}

// position says how far down the view is; nothing if all of it shows.
func (p *pager) position() string {
	switch {
	case p.doc == nil:
		return ""
	case len(p.doc.Rows(p.top+p.height, 1)) > 0:
		return fmt.Sprintf("%d%% ↓", min(p.doc.Percent(p.top+p.height-1), 99))
	case p.top > 0:
		return "end"
	default:
		return ""
	}
}
