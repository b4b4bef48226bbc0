package filter

import (
	"bytes"
	"net/url"
	"slices"
	"unicode"
	"unicode/utf8"

	"hookloupe/storage/internal/budget"
)

// word is text to search for in a whole request. Most requests do not contain it, so
// they are searched in place, and copied only if a quick scan shows that case folding
// or unescaping could change the result.
type word struct {
	parts  []needle // those between wildcards
	folded []byte
	// forms holds every letter case of the first character beyond ASCII.
	forms [][]byte
}

func newWord(v value) *word {
	w := &word{folded: fold([]byte(v.text))}
	parts := [][]byte{w.folded}
	if !v.quoted {
		parts = bytes.Split(w.folded, []byte("*"))
	}
	for _, part := range parts {
		if len(part) > 0 {
			w.parts = append(w.parts, newNeedle(part))
		}
	}
	if i := bytes.IndexFunc(w.folded, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 {
		first, size := utf8.DecodeRune(w.folded[i:])
		w.forms = append(w.forms, w.folded[i:i+size])
		for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
			w.forms = append(w.forms, utf8.AppendRune(nil, r))
		}
	}
	return w
}

func (w *word) inRequest(r *request) bool {
	// A name such as acme/shop#12 is put together from several fields.
	if w.in(r.join(r.summary.Subject.Name)) || w.in(r.join(r.Method, " ", r.URL)) || w.inEncoded(r.URL) {
		return true
	}
	if r.summary.Note != "" && w.in(r.join(r.summary.Note)) {
		return true
	}
	for _, h := range r.Headers {
		if w.in(r.join(h.Name, ": ", h.Value)) {
			return true
		}
	}
	if len(r.body()) > budget.Small {
		return w.inLargeBody(r, pieceSize)
	}
	return w.inJSON(r.Body) || r.IsForm() && w.inEncoded(string(r.Body))
}

// inEncoded searches what URL-encoded text stands for.
func (w *word) inEncoded(text string) bool {
	decoded, err := url.QueryUnescape(text)
	return err == nil && decoded != text && w.inJSON([]byte(decoded))
}

// inJSON searches text as it is, and with JSON's escapes undone.
func (w *word) inJSON(text []byte) bool {
	if w.in(text) {
		return true
	}
	for rest := text; ; {
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return false
		}
		r, size := escapeAt(rest[i:])
		if size > 1 && bytes.ContainsRune(w.folded, foldRune(r)) {
			return w.in(unescape(text))
		}
		rest = rest[i+size:]
	}
}

func (w *word) in(text []byte) bool {
	if w.forms != nil {
		if !slices.ContainsFunc(w.forms, func(form []byte) bool { return bytes.Contains(text, form) }) {
			return false
		}
		text = fold(text)
	}
	for i := range w.parts {
		at := w.parts[i].index(text)
		if at < 0 {
			return false
		}
		text = text[at+len(w.parts[i].text):]
	}
	return true
}

// fold gives every letter one case, and leaves bytes that are not UTF-8.
func fold(text []byte) []byte {
	out, _ := appendFolded(make([]byte, 0, len(text)), text, len(text))
	return out
}

// appendFolded is the decoder that folds.
func appendFolded(out, text []byte, end int) (decoded, rest []byte) {
	i := 0
	for i < end {
		if text[i] < utf8.RuneSelf {
			out = append(out, lower(text[i]))
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 {
			out = append(out, text[i])
		} else {
			out = utf8.AppendRune(out, foldRune(r))
		}
		i += size
	}
	return out, text[i:]
}

// foldRune picks one of r's letter cases. It never crosses into ASCII, as the
// Kelvin sign would, so an ASCII word can be found without folding the text.
func foldRune(r rune) rune {
	if r < utf8.RuneSelf {
		return rune(lower(byte(r)))
	}
	least := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other >= utf8.RuneSelf {
			least = min(least, other)
		}
	}
	return least
}

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}
