package pretty

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
)

// hexDoc shows offsets, bytes and their text, as many to a row as fit.
type hexDoc struct {
	data          string
	width, perRow int
}

// hexWidth is the width of a row: offset, bytes and text.
func hexWidth(perRow int) int { return 10 + 3*perRow + 1 + perRow }

func hexRow(data string, pos, perRow int) Line {
	chunk := []byte(data[pos:min(pos+perRow, len(data))])
	digits := fmt.Sprintf("% x", chunk)
	for i, b := range chunk {
		if b < ' ' || b > '~' {
			chunk[i] = '.'
		}
	}
	return Textf(Dim, "%08x  ", pos).Addf(Plain, "%-*s", 3*perRow+1, digits).Add(String, string(chunk))
}

func (h *hexDoc) Layout(width, keep int) int {
	pos := keep * h.perRow
	h.width, h.perRow = width, 16
	for width > 0 && h.perRow > 1 && hexWidth(h.perRow) > width {
		h.perRow /= 2
	}
	return min(max(pos/h.perRow, 0), h.Last())
}

func (h *hexDoc) Rows(from, count int) []Line {
	var rows []Line
	for row := max(from, 0); len(rows) < count && h.data != "" && row <= h.Last(); row++ {
		line := hexRow(h.data, row*h.perRow, h.perRow)
		if h.width > 0 && h.width < hexWidth(1) {
			line = Textf(Plain, "%02x", h.data[row]).Cut(h.width)
		}
		rows = append(rows, line)
	}
	return rows
}

func (h *hexDoc) Last() int { return max(len(h.data)-1, 0) / h.perRow }

func (h *hexDoc) Percent(row int) int {
	if row >= h.Last() {
		return 100
	}
	return 100 * max(row, 0) / h.Last()
}

// Find looks for text among the bytes, and then for the bytes that text gives when read as hex.
func (h *hexDoc) Find(text string, from int, backward bool) (int, bool) {
	if row, found := h.find(appendLower(nil, h.data), appendLower(nil, text), from, backward); found {
		return row, true
	}
	decoded, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return from, false
	}
	return h.find([]byte(h.data), decoded, from, backward)
}

func (h *hexDoc) find(data, needle []byte, from int, backward bool) (int, bool) {
	if len(needle) == 0 || !bytes.Contains(data, needle) {
		return from, false
	}
	start := min(max(from, -1), h.Last()+1) * h.perRow
	if backward {
		i := bytes.LastIndex(data[:min(start+h.perRow+len(needle)-1, len(data))], needle)
		if i < 0 {
			i = bytes.LastIndex(data, needle)
		}
		return i / h.perRow, true
	}
	start = min(max(start, 0), len(data))
	if i := bytes.Index(data[start:], needle); i >= 0 {
		return (start + i) / h.perRow, true
	}
	return bytes.Index(data, needle) / h.perRow, true
}

func (*hexDoc) Path(int) string  { return "" }
func (*hexDoc) Fold(row int) int { return row }
func (*hexDoc) FoldAll(bool)     {}
