package events

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/capture/inspector"
)

func TestCopiedIsSaidOnlyIfTheSystemsClipboardHasIt(t *testing.T) {
	const copiedIt, asked, tooLarge = "copied the body of #1", "asked the terminal to copy the body of #1", "use hookloupe show 1 --body"
	large := strings.Repeat("a", maxCopy+1)
	for name, c := range map[string]struct {
		body, ssh string
		fails     error
		want      string
	}{
		"local":           {body: "é", want: copiedIt},
		"local and large": {body: large, want: copiedIt},
		"no clipboard":    {body: "a", fails: errors.New("no xclip"), want: asked},
		"binary":          {body: "a\x00b", want: asked},
		"SSH":             {body: "a", ssh: "10.0.0.1 5000 10.0.0.2 22", want: asked},
		"SSH and large":   {body: large, ssh: "10.0.0.1 5000 10.0.0.2 22", want: tooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SSH_CONNECTION", c.ssh)
			r := newRig(t, &inspector.File{Path: fill(t, 1, func(int) string { return c.body })}, 120, 24)
			held := ""
			r.clipboard = func(text string) error {
				if c.fails == nil {
					held = text
				}
				return c.fails
			}
			r.keys("y")
			assert.Contains(t, r.flash.String(), c.want)
			assert.Equal(t, c.want == copiedIt, held == c.body)
		})
	}
}
