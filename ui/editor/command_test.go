package editor_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/editor"
)

func TestTheEditorMayBeAnyPath(t *testing.T) {
	dir := t.TempDir()
	plain, spaced := filepath.Join(dir, "ed.exe"), filepath.Join(dir, "my ed.exe")
	for _, path := range []string{plain, spaced} {
		require.NoError(t, os.WriteFile(path, nil, 0o700))
	}
	t.Setenv("VISUAL", "")
	for value, want := range map[string][]string{
		plain + " --wait":        {plain, "--wait", "draft"},
		`"` + spaced + `" -w`:    {spaced, "-w", "draft"},
		`'` + spaced + `' "a b"`: {spaced, "a b", "draft"},
		spaced:                   {spaced, "draft"},
	} {
		t.Setenv("EDITOR", value)
		cmd, err := (&editor.Draft{Path: "draft"}).Command()
		require.NoError(t, err, value)
		assert.Equal(t, want, cmd.Args)
	}
}
