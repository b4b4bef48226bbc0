package pretty

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// appendLower appends text in lower case. It keeps every byte's offset, so the
// few letters whose other case has another length stay as they are.
func appendLower(out []byte, text string) []byte {
	start := len(out)
	out = append(out, text...)
	for i, lower := 0, out[start:]; i < len(lower); i++ {
		switch c := lower[i]; {
		case c-'A' < 26:
			lower[i] = c | 0x20
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(lower[i:])
			if other := unicode.ToLower(unicode.ToUpper(r)); other != r && utf8.RuneLen(other) == size {
				utf8.EncodeRune(lower[i:], other)
			}
			i += size - 1
		}
	}
	return out
}

// Highlight gives each occurrence of text, in any letter case, the Match role.
func (l Line) Highlight(text string) Line {
	needle, rest := appendLower(nil, splitEmoji(text)), appendLower(nil, l.String())
	if len(needle) == 0 || !bytes.Contains(rest, needle) {
		return l
	}
	var out Line
	l = append(Line(nil), l...)
	for {
		i := bytes.Index(rest, needle)
		if i < 0 {
			return append(out, l...)
		}
		out = append(out, l.row(i, 0, 0)...)
		l = l.drop(i)
		out = append(out, l.row(len(needle), 0, 0).As(Match)...)
		l, rest = l.drop(len(needle)), rest[i+len(needle):]
	}
}

// hit is a match, with the cursor that read it.
type hit struct {
	place
	cursor cursor
}

// scan calls visit with each match from r on, ignoring folds and wrapping, until
// visit returns false or a line starts at or after end.
func (p *pager) scan(r reader, end place, needle []byte, visit func(hit) bool) {
	window := appendLower(nil, r.pending.String())
	if !r.midLine && len(window) == 0 {
		r.offset = 0
	}
	var piece Line
	for ok := true; ok; {
		for i := 0; ; i++ {
			found := bytes.Index(window[i:], needle)
			if found < 0 {
				break
			}
			i += found
			if !visit(hit{place{r.section, r.line, r.offset + i}, r.cursor}) {
				return
			}
		}
		if r.midLine {
			searched := max(len(window)-len(needle)+1, 0)
			window = append(window[:0], window[searched:]...)
			r.offset += searched
		} else {
			window = window[:0]
			r.offset = 0
		}
		piece, ok = r.read(p.sections, nil, piece[:0])
		ok = ok && !p.interrupted() && place{r.section, r.line, r.offset}.before(end)
		for _, s := range piece {
			window = appendLower(window, s.text)
		}
	}
}

func (p *pager) Find(text string, from int, backward bool) (int, bool) {
	needle := appendLower(nil, Safe(text))
	if len(needle) == 0 {
		return from, false
	}
	search := p.findNext
	if backward {
		search = p.findPrevious
	}
	match, found := search(needle, from)
	if !found {
		return from, false
	}
	p.reveal(&match.cursor)
	return p.rowAt(match.place), true
}

// findNext starts at the last mark before row's line, as a line that is read
// halfway may have skipped a fold already.
func (p *pager) findNext(needle []byte, row int) (match hit, found bool) {
	r := p.seek(row)
	start := r.place()
	if r.json.edge != nil {
		r = p.resume(func(mark *reader) bool { return !mark.place().before(place{start.section, start.line, 0}) })
	}
	p.scan(r.clone(), place{section: len(p.sections)}, needle, func(h hit) bool {
		match, found = h, !h.before(start)
		return !found
	})
	if !found {
		p.scan(reader{}, place{start.section, start.line, start.offset + len(needle)}, needle, func(h hit) bool {
			match, found = h, true
			return false
		})
	}
	return match, found
}

// findPrevious takes the last match up to the end of row, or else the last of all.
func (p *pager) findPrevious(needle []byte, row int) (match hit, found bool) {
	end := place{section: len(p.sections)}
	limit := end
	if r, ok := p.readerAfter(row); ok {
		limit = r.place()
	}
	// A match is often near, so the range that is searched starts small.
	for back := piecesPerMark; row >= 0 && !p.interrupted(); back *= 16 {
		r := p.resume(func(mark *reader) bool { return mark.row > row-back })
		if r.json.edge != nil && r.place().offset > 0 {
			continue // see findNext
		}
		p.scan(r.clone(), place{limit.section, limit.line, limit.offset + len(needle)}, needle, func(h hit) bool {
			if h.before(limit) {
				match, found = h, true
			}
			return h.before(limit)
		})
		if found {
			return match, true
		}
		if r.row == 0 {
			break
		}
	}
	p.scan(reader{}, end, needle, func(h hit) bool {
		match, found = h, true
		return true
	})
	return match, found
}
