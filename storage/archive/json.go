package archive

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"hookloupe/storage/event"
)

// NewEncoder returns a JSON encoder whose lines are safe on a terminal, and
// that otherwise escapes no more than JSON needs.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(safeJSON{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// safeJSON escapes the unsafe characters that JSON allows in a string. The
// encoder writes whole values, so no character is split.
type safeJSON struct{ w io.Writer }

func (s safeJSON) Write(p []byte) (int, error) {
	var out []byte
	start := 0
	for i := 0; i < len(p); i++ {
		if p[i] < 0x7f {
			continue
		}
		r, size := utf8.DecodeRune(p[i:])
		if event.Unsafe(r) || r == 0xfffe || r == 0xffff { // SQS refuses those two
			out = fmt.Appendf(append(out, p[start:i]...), `\u%04x`, r)
			start = i + size
		}
		i += size - 1
	}
	if out == nil {
		return s.w.Write(p)
	}
	_, err := s.w.Write(append(out, p[start:]...))
	return len(p), err
}
