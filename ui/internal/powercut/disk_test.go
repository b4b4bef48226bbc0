package powercut

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

const oldFile, newFile Inode = 2, 3

// outcomes returns every state that cuts leave after ops, on a disk whose file "a" holds
// two sectors of "o". Each op that has no times of its own follows the one before.
func outcomes(describe func(Image) string, ops ...Op) []string {
	disk := Run{isFolder: []bool{root: true, oldFile: false, newFile: false}, setup: []Op{
		{Kind: Relink, Inode: root, Entries: map[string]Inode{"a": oldFile}},
		write(oldFile, 0, "oo"),
	}}.NewDisk()
	for i, op := range ops {
		if op.Ended == 0 {
			op.Began, op.Ended = i+1, i+1
		}
		disk.Do(op)
	}
	seen, random := map[string]bool{}, rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		seen[describe(disk.Cut(random))] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// write fills a sector with each of the letters.
func write(inode Inode, sector int, letters string) Op {
	op := Op{Kind: Write, Inode: inode, Offset: sector * sectorSize}
	for _, letter := range []byte(letters) {
		op.Data = append(op.Data, bytes.Repeat([]byte{letter}, sectorSize)...)
	}
	return op
}

func syncOf(inode Inode) Op { return Op{Kind: Sync, Inode: inode} }

// sectorsOfA gives a letter for each sector of the file "a", and a dot for one of zeros.
func sectorsOfA(image Image) (letters string) {
	for sector := range slices.Chunk(image["a"], sectorSize) {
		letters += string(max(sector[0], '.'))
	}
	return letters
}

func names(image Image) string { return fmt.Sprint(slices.Sorted(maps.Keys(image))) }

func TestWhatACutLeavesOfAFile(t *testing.T) {
	overlapping := write(oldFile, 0, "x")
	overlapping.Began, overlapping.Ended = 1, 3
	grow := Op{Kind: Truncate, Inode: oldFile, Offset: 3 * sectorSize}
	for name, c := range map[string]struct {
		ops  []Op
		want []string
	}{
		"synced":                 {[]Op{write(oldFile, 0, "xx"), syncOf(oldFile)}, []string{"xx"}},
		"dropped or torn":        {[]Op{write(oldFile, 0, "xx")}, []string{"oo", "ox", "xo", "xx"}},
		"reordered":              {[]Op{write(oldFile, 0, "x"), write(oldFile, 1, "y")}, []string{"oo", "oy", "xo", "xy"}},
		"written twice":          {[]Op{write(oldFile, 0, "x"), write(oldFile, 0, "y")}, []string{"oo", "xo", "yo"}},
		"appended":               {[]Op{write(oldFile, 2, "x")}, []string{"oo", "oo.", "oox"}},
		"grown":                  {[]Op{grow}, []string{"oo", "oo."}},
		"grown and synced":       {[]Op{grow, syncOf(oldFile)}, []string{"oo."}},
		"another inode's sync":   {[]Op{write(oldFile, 0, "x"), syncOf(root)}, []string{"oo", "xo"}},
		"a sync that began soon": {[]Op{overlapping, {Kind: Sync, Inode: oldFile, Began: 2, Ended: 4}}, []string{"oo", "xo"}},
	} {
		assert.Equal(t, c.want, outcomes(sectorsOfA, c.ops...), name)
	}
}

func TestWhatACutLeavesOfNames(t *testing.T) {
	create := Op{Kind: Relink, Inode: root, Entries: map[string]Inode{"b": newFile}}
	rename := Op{Kind: Relink, Inode: root, Entries: map[string]Inode{"a": newFile, "b": 0}}
	fill := write(newFile, 0, "n")
	assert.Equal(t, []string{"[a b]", "[a]"}, outcomes(names, create, fill, syncOf(newFile)))
	assert.Equal(t, []string{"[a b]"}, outcomes(names, create, syncOf(root)))
	assert.Equal(t, []string{"n", "oo"}, outcomes(sectorsOfA, create, fill, syncOf(newFile), rename))
	assert.Equal(t, []string{"", ".", "n"}, outcomes(sectorsOfA, create, fill, rename, syncOf(root)))
	assert.Equal(t, []string{"n"}, outcomes(sectorsOfA, create, fill, syncOf(newFile), rename, syncOf(root)))
}
