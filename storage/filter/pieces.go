package filter

import (
	"bytes"
	"encoding/hex"
	"iter"
	"slices"
)

// A large body is searched for a word in pieces, so that decoding it needs no copy of the whole.
const (
	pieceSize = 64 << 10
	// longestEscape is the length of a surrogate pair, as in \ud83d\ude00.
	longestEscape = 12
)

// pieces is a text. Each piece is valid until the next.
type pieces = iter.Seq[[]byte]

// decoder appends to out what the characters that begin in text[:end] stand for, and
// returns the text after them.
type decoder func(out, text []byte, end int) (decoded, rest []byte)

// inLargeBody gives the result that inRequest gives for a small body.
func (w *word) inLargeBody(r *request, size int) bool {
	body := func(yield func([]byte) bool) {
		for piece := range slices.Chunk(r.Body, size) {
			if r.stopped() || !yield(piece) {
				return
			}
		}
	}
	if w.inPieces(body) || bytes.IndexByte(r.Body, '\\') >= 0 && w.inPieces(decode(body, appendUnescaped)) {
		return true
	}
	if !r.IsForm() || !isURLEncoded(r.Body) {
		return false
	}
	form := decode(body, appendURLDecoded)
	return w.inPieces(form) || w.inPieces(decode(form, appendUnescaped))
}

// inPieces is word.in for a text in pieces.
func (w *word) inPieces(text pieces) bool {
	if w.forms != nil {
		text = decode(text, appendFolded)
	}
	parts := w.parts
	var window []byte
	for piece := range text {
		window = append(window, piece...)
		rest := window
		for ; len(parts) > 0; parts = parts[1:] {
			at := parts[0].index(rest)
			if at < 0 {
				break
			}
			rest = rest[at+len(parts[0].text):]
		}
		if len(parts) == 0 {
			break
		}
		window = append(window[:0], rest[max(len(rest)-len(parts[0].text)+1, 0):]...)
	}
	return len(parts) == 0
}

// decode applies d to a text. It holds back the end of each piece, where an escape may be incomplete.
func decode(text pieces, d decoder) pieces {
	return func(yield func([]byte) bool) {
		var held, out, rest []byte
		for piece := range text {
			held = append(held, piece...)
			if out, rest = d(out[:0], held, max(len(held)-longestEscape, 0)); !yield(out) {
				return
			}
			held = append(held[:0], rest...)
		}
		out, _ = d(out[:0], held, len(held))
		yield(out)
	}
}

// isURLEncoded reports whether every % in text begins an escape.
func isURLEncoded(text []byte) bool {
	for {
		at := bytes.IndexByte(text, '%')
		if at < 0 {
			return true
		}
		if _, ok := percentEscape(text[at:]); !ok {
			return false
		}
		text = text[at+3:]
	}
}

// percentEscape reads the escape, such as %2F, that text starts with.
func percentEscape(text []byte) (c byte, ok bool) {
	if len(text) < 3 || text[0] != '%' {
		return 0, false
	}
	var decoded [1]byte
	_, err := hex.Decode(decoded[:], text[1:3])
	return decoded[0], err == nil
}

// appendURLDecoded is the decoder of a form.
func appendURLDecoded(out, text []byte, end int) (decoded, rest []byte) {
	at := 0
	for ; at < end; at++ {
		c := text[at]
		if c == '+' {
			c = ' '
		} else if escaped, ok := percentEscape(text[at:]); ok {
			c, at = escaped, at+2
		}
		out = append(out, c)
	}
	return out, text[at:]
}
