package event

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "500ms": 500 * time.Millisecond, "1h 30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "1W": 168 * time.Hour,
	} {
		got, err := ParseSpan(text)
		assert.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "5", "d", "-1s", "-1d", "nand", "infw", "999999d", "soon"} {
		_, err := ParseSpan(text)
		assert.ErrorContains(t, err, "is not a duration", text)
	}
}

func TestUnsafe(t *testing.T) {
	for _, r := range "\x00\x1b\x7f\u009b\u2028\u202e\u2066" {
		assert.True(t, Unsafe(r), "%U", r)
	}
	for _, r := range "a é م👩\u200d💻" {
		assert.False(t, Unsafe(r), "%U", r)
	}
}
