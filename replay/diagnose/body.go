package diagnose

import (
	"bytes"
	"compress/gzip"
	"io"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// How much of a decompressed body is searched for a cause, and how much is shown as a page.
const (
	maxSearched = 256 << 10
	maxShown    = 4 << 20
)

// decodeBody returns up to limit bytes of a response's body as UTF-8. If it is not text,
// unreadable says why.
func decodeBody(d *event.Delivery, limit int) (text, unreadable string) {
	body := d.Body
	coding := strings.ToLower(d.Headers.Get("Content-Encoding"))
	if verify.IsGzip(body) {
		reader, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return "", "is broken gzip"
		}
		body, _ = io.ReadAll(io.LimitReader(reader, int64(limit))) // a truncated stream still has a start
	} else if coding != "" && coding != "identity" && coding != "gzip" && !utf8.Valid(body) {
		return "", "is compressed with " + clip(coding, rowWidth) + "; pass -H 'Accept-Encoding: gzip' to read it"
	}
	body = body[:min(len(body), limit)]
	if decoder := charsetOf(d.Headers.Get("Content-Type"), body); decoder != nil {
		body, _, _ = transform.Bytes(unicode.BOMOverride(decoder.NewDecoder()), body) // it replaces what it cannot decode
	}
	if bytes.IndexByte(body[:min(len(body), 512)], 0) >= 0 {
		return "", "is not text"
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(body), "\ufeff"), "\r\n", "\n"), ""
}

// charsetOf returns the encoding of body, or nil for UTF-8. Servers often declare
// ISO-8859-1 for UTF-8, so the bytes count for more than the header.
func charsetOf(contentType string, body []byte) encoding.Encoding {
	_, params, _ := mime.ParseMediaType(contentType)
	name := strings.ToLower(params["charset"])
	switch {
	case name == "utf-16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(name, "utf-16"), bytes.HasPrefix(body, []byte{0xff, 0xfe}), bytes.HasPrefix(body, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case name == "utf-8", utf8.Valid(body):
		return nil
	case len(body) >= maxSearched && utf8.ValidString(clip(string(body), len(body)-utf8.UTFMax)):
		return nil // truncation has split the last character
	}
	if named, err := htmlindex.Get(name); err == nil {
		return named
	}
	return charmap.Windows1252
}
