// Package powercut tests what a program leaves on disk when the power fails. It records
// the program's system calls with strace, and replays them on a model of a disk that
// keeps only what POSIX promises.
package powercut

// Kind says what an Op does.
type Kind int

// The kinds of Op.
const (
	Write    Kind = iota // puts Data at Offset in the file Inode
	Truncate             // sets the size of the file Inode to Offset
	Relink               // changes Entries in the folder Inode, all of them or none
	Sync                 // makes the changes to Inode durable that ended before it began
	Input                // reads Data from Channel
	Output               // writes Data to Channel
)

// Inode identifies a file or a folder, whatever its name is. Zero is none.
type Inode int

// root is the folder that is recorded.
const root Inode = 1

// Op is one system call that succeeded.
type Op struct {
	Kind Kind
	// Began and Ended order the start and the return of all calls.
	Began, Ended int

	Inode Inode
	// Path is the name that Inode had at the time, relative to the recorded folder.
	Path   string
	Offset int
	Data   []byte
	// Entries maps names to what they now refer to, or to zero if they were removed.
	Entries map[string]Inode
	// Channel is a socket, a pipe, or a file outside the recorded folder.
	Channel string
}

// Run is the record of what happened in a folder.
type Run struct {
	// Ops is in the order that is hardest on the program: a change or an output counts
	// from when its call began, and a sync from when it returned.
	Ops []Op

	// setup makes the folder's first contents, which are durable.
	setup []Op
	// isFolder has an element for each inode.
	isFolder []bool
}
