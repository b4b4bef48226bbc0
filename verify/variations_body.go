package verify

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// bodyVariations undo what relays, frameworks and editors do to a body. The
// cheap ones come first, for a body so large that the search is cut short.
func bodyVariations() []variation {
	var variations []variation
	add := func(cause, matchesWhen string, rewrite func([]byte) []byte) {
		fix := "Something between the signer and here changed the body: pass the raw bytes on, and sign the bytes that are sent."
		variations = append(variations, variation{cause, matchesWhen, fix, func(a *candidate) bool {
			before := a.request.Body
			a.request.Body = rewrite(before)
			return a.request.Body != nil && !bytes.Equal(a.request.Body, before)
		}})
	}
	lf := []byte("\n")
	crlf := []byte("\r\n")
	bom := []byte("\ufeff")
	add("line-endings", "with a final newline on the body", func(b []byte) []byte { return slices.Concat(b, lf) })
	add("line-endings", "without the body's final newline", func(b []byte) []byte {
		return bytes.TrimSuffix(bytes.TrimSuffix(b, lf), crlf[:1])
	})
	add("line-endings", "with a final CR LF on the body", func(b []byte) []byte {
		return slices.Concat(bytes.TrimRight(b, "\r\n"), crlf)
	})
	add("line-endings", "with LF in place of CR LF", func(b []byte) []byte { return bytes.ReplaceAll(b, crlf, lf) })
	add("line-endings", "with CR LF in place of LF", func(b []byte) []byte {
		return bytes.ReplaceAll(bytes.ReplaceAll(b, crlf, lf), lf, crlf)
	})
	add("body-compression", "for the body before it was compressed", func(b []byte) []byte {
		plain, _ := Inflate(b) // nil if b is not gzip
		return plain
	})
	add("body-charset", "without the body's byte order mark", func(b []byte) []byte { return bytes.TrimPrefix(b, bom) })
	add("body-charset", "with a byte order mark before the body", func(b []byte) []byte { return slices.Concat(bom, b) })
	for _, l := range []layout{
		{"compact", "", ",", ":"},
		{"indented by two spaces", "  ", ",", ": "},
		{"spaced as Python writes it", "", ", ", ": "},
		{"indented by four spaces", "    ", ",", ": "},
		{"indented by tabs", "\t", ",", ": "},
		{"indented as Jackson writes it", "  ", ",", " : "},
		{"indented by one space", " ", ",", ": "},
		{"spaced after colons", "", ",", ": "},
	} {
		add("body-layout", "with the JSON "+l.words, l.apply)
	}
	for _, e := range []escapes{
		{words: "no optional escapes"},
		{words: `/ as \/`, slash: true},
		{words: `non-ASCII as \u escapes`, wide: true},
		{words: `<, > and & as \u escapes`, html: true},
		{words: "PHP's escapes", slash: true, wide: true},
		{words: `non-ASCII, <, > and & as \u escapes`, wide: true, html: true},
		{words: `/, <, > and & escaped`, slash: true, html: true},
		{words: "all optional escapes", slash: true, wide: true, html: true},
		{words: `non-ASCII as upper-case \u escapes`, wide: true, upper: true},
		{words: ".NET's escapes", wide: true, html: true, upper: true},
	} {
		add("body-escapes", "with the JSON written with "+e.words, e.apply)
	}
	for _, c := range []struct {
		name    string
		charset encoding.Encoding
	}{{"Latin-1", charmap.ISO8859_1}, {"Windows-1252", charmap.Windows1252}} {
		add("body-charset", "with the body recoded from "+c.name+" to UTF-8", func(b []byte) []byte {
			return recode(b, c.charset.NewDecoder().Bytes)
		})
		add("body-charset", "with the body recoded from UTF-8 to "+c.name, func(b []byte) []byte {
			return recode(b, c.charset.NewEncoder().Bytes)
		})
	}
	add("body-charset", "with the body recoded from UTF-16 to UTF-8", func(b []byte) []byte {
		if bytes.IndexByte(b[:min(len(b), 8)], 0) < 0 {
			return nil
		}
		text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(b)
		return text
	})
	return variations
}

func recode(body []byte, convert func([]byte) ([]byte, error)) []byte {
	if !slices.ContainsFunc(body, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return nil
	}
	converted, _ := convert(body) // nil if it cannot be converted
	return converted
}

// layout is the white space of a JSON writer.
type layout struct{ words, indent, comma, colon string }

const maxDepth = 1000

// apply rewrites the white space between tokens, and keeps what follows the last.
func (l layout) apply(body []byte) []byte {
	if !LooksLikeJSON(body) {
		return nil
	}
	text := bytes.TrimRight(body, "\r\n")
	out := make([]byte, 0, len(body)+len(body)/4)
	depth := 0
	opened := false
	newline := func() {
		if l.indent != "" {
			out = append(out, '\n')
			for range depth {
				out = append(out, l.indent...)
			}
		}
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == ' ' || c == '\t' || c == '\n' || c == '\r' {
			continue
		}
		closes := c == '}' || c == ']'
		if closes {
			depth--
		}
		if opened != closes { // an empty object or array stays on its line
			newline()
		}
		opened = c == '{' || c == '['
		switch c {
		case '"':
			start := i
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			out = append(out, text[start:min(i+1, len(text))]...)
		case ',':
			out = append(out, l.comma...)
			newline()
		case ':':
			out = append(out, l.colon...)
		default:
			out = append(out, c)
		}
		if opened {
			depth++
		}
		if depth > maxDepth || len(out) > maxInflated {
			return nil
		}
	}
	return append(out, body[len(text):]...)
}

// escapes says which optional escapes a JSON writer uses.
type escapes struct {
	words                    string
	slash, wide, html, upper bool
}

// apply rewrites the optional escapes. Their characters occur only in strings.
func (e escapes) apply(body []byte) []byte {
	if !LooksLikeJSON(body) {
		return nil
	}
	format := `\u%04x`
	if e.upper {
		format = `\u%04X`
	}
	out := make([]byte, 0, len(body)+len(body)/8)
	for i := 0; i < len(body) && len(out) <= maxInflated; {
		if c := body[i]; c < utf8.RuneSelf && c != '\\' && c != '/' && c != '<' && c != '>' && c != '&' {
			out = append(out, c)
			i++
			continue
		}
		r, size := readOptionalEscape(body[i:])
		isHTML := r == '<' || r == '>' || r == '&'
		switch {
		case r < 0:
			out = append(out, body[i:i+size]...)
		case r == '/' && e.slash:
			out = append(out, `\/`...)
		case isHTML && e.html, r >= utf8.RuneSelf && e.wide, (r == 0x2028 || r == 0x2029) && e.html:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, format, unit)
			}
		default:
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return out
}

// readOptionalEscape reads a character that JSON may write escaped or not. For
// anything else it returns -1 and the number of bytes to skip.
func readOptionalEscape(text []byte) (r rune, size int) {
	if text[0] != '\\' {
		r, size = utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = -1
		}
		return r, size
	}
	unit := func(at int) rune {
		if len(text) < at+6 || text[at] != '\\' || text[at+1] != 'u' {
			return -1
		}
		n, err := strconv.ParseUint(string(text[at+2:at+6]), 16, 16)
		if err != nil {
			return -1
		}
		return rune(n)
	}
	r = unit(0)
	switch {
	case bytes.HasPrefix(text, []byte(`\/`)):
		return '/', 2
	case utf16.DecodeRune(r, unit(6)) != utf8.RuneError:
		return utf16.DecodeRune(r, unit(6)), 12
	case r == '<' || r == '>' || r == '&' || r >= utf8.RuneSelf && !utf16.IsSurrogate(r):
		return r, 6
	default:
		return -1, min(2, len(text))
	}
}
