package verify

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// maxInflated bounds the memory that a small compressed body can expand to.
const maxInflated = 64 << 20

// maxRatio is the most that gzip can compress.
const maxRatio = 1032

// IsGzip reports whether body starts as gzip does.
func IsGzip(body []byte) bool { return bytes.HasPrefix(body, []byte{0x1f, 0x8b, 8}) }

// Inflate returns the content of a gzip body, up to 64 MiB.
func Inflate(body []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	var out bytes.Buffer
	if err == nil {
		// The trailer has the size, which saves copies unless it is wrong.
		size := min(int64(binary.LittleEndian.Uint32(body[len(body)-4:])), maxInflated, maxRatio*int64(len(body)))
		out.Grow(int(size) + 2*bytes.MinRead)
		_, err = out.ReadFrom(io.LimitReader(reader, maxInflated+1))
	}
	plain := out.Bytes()
	if err != nil {
		return nil, fmt.Errorf("broken gzip: %w", err)
	}
	if len(plain) > maxInflated {
		return nil, errors.New("gzip that inflates past 64 MiB")
	}
	return plain, nil
}

// EditBody calls edit with the body inflated, and compresses it again if it was gzip. An
// edit that changes nothing leaves the same bytes.
func (r *Request) EditBody(edit func(*Request) error) error {
	compressed := r.Body
	if !IsGzip(compressed) {
		return edit(r)
	}
	plain, err := Inflate(compressed)
	if err != nil {
		return err
	}
	r.Body = plain
	if err := edit(r); err != nil || bytes.Equal(r.Body, plain) {
		r.Body = compressed
		return err
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(r.Body) // writing to a buffer cannot fail
	err = w.Close()
	r.Body = out.Bytes()
	return err
}
