package filter

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/klauspost/compress/gzip"

	"hookloupe/storage/event"
	"hookloupe/storage/internal/budget"
	"hookloupe/verify"
)

const (
	maxInflated = 64 << 20
	// maxRatio is the most that gzip can compress.
	maxRatio = 1032
	// cancelCheckInterval is the number of a field's values between two checks of the context.
	cancelCheckInterval = 4096
)

// largeBodies bounds the bodies that all filters of the process are reading, at their inflated size.
var largeBodies = budget.New()

var errLarge = errors.New("the body is large")

// request is an event's request during one match.
type request struct {
	verify.Request
	summary *event.Summary
	ctx     context.Context
	// onlySmall fails the match with errLarge, where it would wait for largeBodies.
	onlySmall bool
	// err ends the match, and makes its result meaningless.
	err     error
	opened  bool   // Body has been inflated if it is gzip, and has its share of largeBodies
	release func() // nil without a share
	line    []byte
}

// body returns the body, inflated if it is gzip. A stream that is cut off or
// too long gives its start.
func (r *request) body() []byte {
	if !r.opened {
		r.opened = true
		if !r.inflate() {
			r.reserve(len(r.Body))
		}
		if r.err != nil {
			r.Body = nil
		}
	}
	return r.Body
}

// inflate replaces a gzip body with its content, and reports whether the body is gzip.
func (r *request) inflate() bool {
	if !verify.IsGzip(r.Body) {
		return false
	}
	stream, err := gzip.NewReader(bytes.NewReader(r.Body))
	if err != nil {
		return false
	}
	// The trailer has the size, unless the stream is cut off, has several members, or lies.
	most := min(maxInflated, maxRatio*int64(len(r.Body)))
	size := min(most, int64(binary.LittleEndian.Uint32(r.Body[len(r.Body)-4:])))
	for r.reserve(int(size)) {
		plain, n := make([]byte, size+1), 0
		for err == nil && n < len(plain) && !r.stopped() {
			var read int
			read, err = stream.Read(plain[n:])
			n += read
		}
		if int64(n) <= size || size == most {
			if n > 0 || size == 0 {
				r.Body = plain[:min(int64(n), size)]
			}
			break
		}
		size, err = min(most, max(budget.Small, 4*size)), stream.Reset(bytes.NewReader(r.Body))
	}
	return true
}

// reserve replaces the request's share of largeBodies with the one that size needs.
func (r *request) reserve(size int) bool {
	r.releaseShare()
	switch {
	case size <= budget.Small || r.err != nil:
	case r.onlySmall:
		r.err = errLarge
	default:
		r.release, r.err = largeBodies.Take(r.ctx, int64(size))
	}
	return r.err == nil
}

func (r *request) releaseShare() {
	if r.release != nil {
		r.release()
		r.release = nil
	}
}

// stopped reports whether the match has failed or is cancelled.
func (r *request) stopped() bool {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	return r.err != nil
}

// hasField reports whether a value at path passes the test. It keeps none of them.
func (r *request) hasField(path string, test predicate[string]) (found bool) {
	if strings.HasPrefix(path, "body.") {
		// Decoding a value can copy most of the body, and each term does so again.
		defer budget.Collect(int64(len(r.body())))
	}
	tested := 0
	r.EachField(path, func(value string) bool {
		found = test(value)
		tested++
		return !found && (tested%cancelCheckInterval != 0 || !r.stopped())
	})
	return found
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
