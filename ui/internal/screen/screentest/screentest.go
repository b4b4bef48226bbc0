// Package screentest compares screens with golden files, and checks their tests
// for leaked goroutines. Run a package's tests with -update to rewrite its files.
package screentest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

// Update is set by -update.
var Update = flag.Bool("update", false, "rewrite the golden screens and the generated docs")

// Now is the time at which golden screens are drawn.
var Now = time.Date(2026, time.March, 9, 9, 31, 0, 0, time.UTC)

// Main runs a package's tests in UTC, and fails if they leave a goroutine running.
func Main(m *testing.M) {
	time.Local = time.UTC
	goleak.VerifyTestMain(m)
}

// Golden calls build for 80x24 and for 140x40. It compares the text of each
// model's view with testdata/NAME_WIDTHxHEIGHT.txt.
func Golden(t *testing.T, name string, build func(t *testing.T, size tea.WindowSizeMsg) tea.Model) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 140, Height: 40}} {
		name := fmt.Sprintf("%s_%dx%d", name, size.Width, size.Height)
		t.Run(name, func(t *testing.T) {
			rows := strings.Split(ansi.Strip(build(t, size).View().Content), "\n")
			require.Len(t, rows, size.Height)
			var screen strings.Builder
			for _, row := range rows {
				require.LessOrEqual(t, ansi.StringWidth(row), size.Width, row)
				screen.WriteString(strings.TrimRight(row, " ") + "\n")
			}
			path := filepath.Join("testdata", name+".txt")
			if *Update {
				require.NoError(t, os.MkdirAll("testdata", 0o755))
				require.NoError(t, os.WriteFile(path, []byte(screen.String()), 0o644))
			}
			golden, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(golden), screen.String(), "if the change is intended, run this package's tests with -update")
		})
	}
}
