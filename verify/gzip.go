package verify

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// maxInflated bounds what a small body can make us hold.
const maxInflated = 64 << 20

// IsGzip reports whether body starts as gzip does.
func IsGzip(body []byte) bool { return bytes.HasPrefix(body, []byte{0x1f, 0x8b, 8}) }

// Inflate returns the content of a gzip body, up to 64 MiB.
func Inflate(body []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(body))
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(io.LimitReader(reader, maxInflated+1))
	}
	if err != nil {
		return nil, fmt.Errorf("broken gzip: %w", err)
	}
	if len(plain) > maxInflated {
		return nil, errors.New("gzip that inflates past 64 MiB")
	}
	return plain, nil
}
