package powercut

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
)

// sectorSize is the most that a disk writes atomically.
const sectorSize = 512

// Disk models a file system on which a change is durable only once its own inode is
// synced. So syncing a file does not make its name durable: that takes a sync of its folder.
type Disk struct{ nodes []node }

// node is a file or a folder.
type node struct {
	data     []byte           // durable
	entries  map[string]Inode // durable; nil for a file
	unsynced []Op
}

// NewDisk returns the disk as it was before the run's first Op.
func (run Run) NewDisk() *Disk {
	d := &Disk{nodes: make([]node, len(run.isFolder))}
	for inode, isFolder := range run.isFolder {
		if isFolder {
			d.nodes[inode].entries = map[string]Inode{}
		}
	}
	for _, op := range run.setup {
		d.nodes[op.Inode].apply(op)
	}
	return d
}

// final returns the folder after the run, with no power cut.
func (run Run) final() Image {
	d := run.NewDisk()
	for _, op := range run.Ops {
		d.nodes[op.Inode].apply(op)
	}
	return d.image(func(n node) node { return n })
}

// Do takes the run's next Op.
func (d *Disk) Do(op Op) {
	n := &d.nodes[op.Inode]
	switch op.Kind {
	case Write, Truncate, Relink:
		n.unsynced = append(n.unsynced, op)
	case Sync:
		var later []Op
		for _, change := range n.unsynced {
			if change.Ended < op.Began {
				n.apply(change)
			} else {
				later = append(later, change)
			}
		}
		n.unsynced = later
	}
}

// Cut returns one of the states in which a power cut could leave the folder now. It does
// not change the disk.
func (d *Disk) Cut(random *rand.Rand) Image {
	// Otherwise few cuts would leave a damaged file where it can be found, in new folders.
	keepNames := random.IntN(2) == 0
	return d.image(func(n node) node {
		after, changes := node{data: slices.Clone(n.data), entries: maps.Clone(n.entries)}, n.unsynced
		if n.entries == nil || !keepNames {
			changes = survivors(changes, random)
		}
		for _, change := range changes {
			after.apply(change)
		}
		// A file's size reaches the disk apart from its data.
		if sizes := n.sizes(); random.IntN(2) == 0 {
			after.resize(sizes[random.IntN(len(sizes))])
		}
		return after
	})
}

// survivors picks the changes that reached the disk. Where several were to the same
// place, it can be left with any of them, so they may have been written in any order.
func survivors(changes []Op, random *rand.Rand) []Op {
	if len(changes) == 0 {
		return nil
	}
	if random.IntN(2) == 0 {
		changes = splitIntoSectors(changes)
	}
	switch at := random.IntN(len(changes)); random.IntN(8) {
	case 0:
		return nil
	case 1:
		return changes
	case 2:
		return changes[:at]
	case 3:
		return changes[at:]
	case 4:
		return slices.Concat(changes[:at], changes[at+1:])
	default:
		lost := random.Float64()
		return slices.DeleteFunc(slices.Clone(changes), func(Op) bool { return random.Float64() < lost })
	}
}

func splitIntoSectors(changes []Op) (split []Op) {
	for _, op := range changes {
		for op.Offset%sectorSize+len(op.Data) > sectorSize {
			size := sectorSize - op.Offset%sectorSize
			split = append(split, Op{Kind: Write, Offset: op.Offset, Data: op.Data[:size]})
			op.Offset, op.Data = op.Offset+size, op.Data[size:]
		}
		split = append(split, op)
	}
	return split
}

// image returns what can be reached from the root, with each node as state gives it.
func (d *Disk) image(state func(node) node) Image {
	states := make([]node, len(d.nodes))
	for inode, n := range d.nodes {
		states[inode] = state(n)
	}
	image := Image{}
	var addEntries func(folder string, entries map[string]Inode)
	addEntries = func(folder string, entries map[string]Inode) {
		for name, inode := range entries {
			path := filepath.Join(folder, name)
			switch n := states[inode]; {
			case inode == 0:
			case n.entries != nil:
				image[path] = nil
				addEntries(path, n.entries)
			case n.data == nil:
				image[path] = []byte{}
			default:
				image[path] = n.data
			}
		}
	}
	addEntries(".", states[root].entries)
	return image
}

func (n *node) apply(op Op) {
	switch op.Kind {
	case Write:
		n.resize(max(len(n.data), op.Offset+len(op.Data)))
		copy(n.data[op.Offset:], op.Data)
	case Truncate:
		n.resize(op.Offset)
	case Relink:
		maps.Copy(n.entries, op.Entries)
	}
}

func (n *node) resize(size int) {
	kept := min(size, len(n.data))
	n.data = append(n.data[:kept], make([]byte, size-kept)...)
}

// sizes lists the sizes that a file has had since it was last synced.
func (n *node) sizes() []int {
	sizes := []int{len(n.data)}
	for _, op := range n.unsynced {
		if end := op.Offset + len(op.Data); op.Kind == Truncate || end > sizes[len(sizes)-1] {
			sizes = append(sizes, end)
		}
	}
	return sizes
}
