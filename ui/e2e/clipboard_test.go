//go:build unix

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCopyingUsesTheSystemsClipboard(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, program := range []string{"pbcopy", "xclip"} {
		u.write(program, "#!/bin/sh\ncat >clipboard\n")
	}
	u.env = append(u.env, "PATH="+u.dir+":"+os.Getenv("PATH"))
	term, cmd, url := u.listenOnScreen(80, 24)
	send(t, url, post("/first", "café\n"))
	term.See("/first")
	term.Type("y")
	term.See("copied the body of #1")
	assert.Equal(t, "café\n", u.read("clipboard"))
	quit(t, term, cmd)
}
