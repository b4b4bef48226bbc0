package filter

import (
	"bytes"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

const maxInflated = 64 << 20

// request is an event's request during one Match.
type request struct {
	verify.Request
	summary  *event.Summary
	inflated bool // Body has been inflated, if it is gzip
	line     []byte
}

func newRequest(e *event.Event) *request { return &request{Request: e.Request(), summary: &e.Summary} }

// body returns the body, inflated if it is gzip. A stream that is cut off or
// too long gives its start.
func (r *request) body() []byte {
	if !r.inflated && bytes.HasPrefix(r.Body, []byte{0x1f, 0x8b}) {
		if stream, err := gzip.NewReader(bytes.NewReader(r.Body)); err == nil {
			if plain, err := io.ReadAll(io.LimitReader(stream, maxInflated)); err == nil || len(plain) > 0 {
				r.Body = plain
			}
		}
	}
	r.inflated = true
	return r.Body
}

func (r *request) fields(path string) []string {
	if strings.HasPrefix(path, "body.") {
		r.body()
	}
	return r.Fields(path)
}

// join puts parts into one buffer, which is valid until the next call.
func (r *request) join(parts ...string) []byte {
	if r.line == nil {
		r.line = make([]byte, 0, 256)
	}
	r.line = r.line[:0]
	for _, part := range parts {
		r.line = append(r.line, part...)
	}
	return r.line
}
