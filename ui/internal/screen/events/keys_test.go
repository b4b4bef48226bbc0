package events

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/internal/screen/screentest"
)

func TestManualListsEveryKey(t *testing.T) {
	const path, marker = "../../../../docs/inspector.md", "<!-- From the key table: go test ./ui/internal/screen/events -update -->\n"
	table := "\n| Key | Does |\n|---|---|\n"
	for _, section := range keyTable() {
		table += "| **" + section.title + "** | |\n"
		for _, b := range section.bindings {
			table += "| `" + strings.Join(b.keys, "` `") + "` | " + b.help + " |\n"
		}
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	head, listed, _ := strings.Cut(string(page), marker)
	if *screentest.Update {
		require.NoError(t, os.WriteFile(path, []byte(head+marker+table), 0o644))
		return
	}
	assert.Equal(t, table, listed, "run: go test ./ui/internal/screen/events -update")
}

func TestNoKeyHasTwoMeaningsInOnePlace(t *testing.T) {
	taken := map[string]place{}
	for _, section := range keyTable() {
		for _, b := range section.bindings {
			for _, key := range b.keys {
				assert.Zero(t, taken[key]&b.where, key)
				taken[key] |= b.where
			}
		}
	}
}
