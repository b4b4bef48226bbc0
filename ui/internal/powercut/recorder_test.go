//go:build linux

package powercut

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// finishWithLog gives a recorder a log in which {text} stands for that text in hex, and DIR
// for the folder. The folder ends with a file "f" that holds contents.
func finishWithLog(t *testing.T, log, contents string) (Run, error) {
	r, err := NewRecorder(t.TempDir(), filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	log = regexp.MustCompile(`\{.*?\}`).ReplaceAllStringFunc(log, func(text string) (hex string) {
		for _, c := range []byte(strings.ReplaceAll(strings.Trim(text, "{}"), "DIR", r.folder)) {
			hex += fmt.Sprintf(`\x%02x`, c)
		}
		return hex
	})
	require.NoError(t, os.WriteFile(r.log, []byte(log), 0o600))
	require.NoError(t, Image{"f": []byte(contents)}.Save(r.folder))
	return r.Finish()
}

const overlappingCalls = `7  openat(AT_FDCWD<{DIR}>, "{f}", O_RDWR|O_CREAT, 0600) = 3<{DIR/f}>
7  clone(child_stack=0x1, flags=CLONE_VM|CLONE_FILES|CLONE_THREAD) = 8
7  pwrite64(3<{DIR/f}>, "{yes, no}", 7, 0) = 3
7  fsync(3<{DIR/f}>)       = -1 EIO (Input/output error)
7  fdatasync(3<{DIR/f}> <unfinished ...>
8  write(4<{socket:[1]}>, "{ok}", 2 <unfinished ...>
7  <... fdatasync resumed>)          = 0
8  <... write resumed>)              = 2
`

func TestAReplyThatBeginsDuringASyncComesBeforeIt(t *testing.T) {
	run, err := finishWithLog(t, overlappingCalls, "yes")
	require.NoError(t, err)
	assert.Equal(t, []Op{
		{Kind: Relink, Began: 1, Ended: 1, Inode: root, Path: ".", Entries: map[string]Inode{"f": 2}},
		{Kind: Write, Began: 3, Ended: 3, Inode: 2, Path: "f", Data: []byte("yes")},
		{Kind: Output, Began: 6, Ended: 8, Channel: "socket:[1]", Data: []byte("ok")},
		{Kind: Sync, Began: 5, Ended: 7, Inode: 2, Path: "f"},
	}, run.Ops)
}

func TestAWriteThatWasNotRecordedIsAnError(t *testing.T) {
	_, err := finishWithLog(t, overlappingCalls, "yes, and more")
	assert.ErrorContains(t, err, "do not give the folder's contents")
}
