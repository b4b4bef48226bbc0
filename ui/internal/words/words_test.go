package words

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABackslashEscapesExceptOnWindows(t *testing.T) {
	got, err := Split(`"C:\Program Files\ed.exe" 'D:\a b\' tools\vi`)
	require.NoError(t, err)
	last := "toolsvi"
	if runtime.GOOS == "windows" {
		last = `tools\vi`
	}
	assert.Equal(t, []string{`C:\Program Files\ed.exe`, `D:\a b\`, last}, got)
}

func TestSplitReadsWhatQuoteWrites(t *testing.T) {
	for _, word := range []string{`a?b&c`, `\\host\ca.pem`, `X-Name: it's "so"`, `a\`} {
		got, err := Split(Quote(word))
		require.NoError(t, err)
		assert.Equal(t, []string{word}, got)
	}
}
