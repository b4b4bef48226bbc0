package filter

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escapeAt reads the JSON escape that text starts with. A backslash that
// starts none stands for itself, with size 1.
func escapeAt(text []byte) (r rune, size int) {
	if high, ok := codeUnit(text); ok {
		low, _ := codeUnit(text[6:])
		if pair := utf16.DecodeRune(high, low); pair != utf8.RuneError {
			return pair, 12
		}
		return high, 6
	}
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	return '\\', 1
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(unit[0])<<8 | rune(unit[1]), err == nil
}

// unescape undoes every JSON escape in text, which need not be JSON.
func unescape(text []byte) []byte {
	out, _ := appendUnescaped(make([]byte, 0, len(text)), text, len(text))
	return out
}

// appendUnescaped is the decoder of JSON's escapes.
func appendUnescaped(out, text []byte, end int) (decoded, rest []byte) {
	at := 0
	for at < end {
		i := bytes.IndexByte(text[at:end], '\\')
		if i < 0 {
			return append(out, text[at:end]...), text[end:]
		}
		r, size := escapeAt(text[at+i:])
		out = utf8.AppendRune(append(out, text[at:at+i]...), r)
		at += i + size
	}
	return out, text[at:]
}
