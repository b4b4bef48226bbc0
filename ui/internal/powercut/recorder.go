package powercut

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Recorder turns the system calls of one command into a Run.
type Recorder struct {
	folder, log string
	run         Run
	// inodes holds what each path in the folder refers to now.
	inodes map[string]Inode
	// processes holds the process of each thread that is not its first.
	processes map[string]string
	open      map[openFile]*position
}

type openFile struct{ process, descriptor string }

type position struct {
	inode  Inode
	offset int
}

// NewRecorder prepares to record the changes to a folder, whose present contents count as
// durable. log names a scratch file outside it.
func NewRecorder(folder, log string) (*Recorder, error) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	r := &Recorder{
		folder: folder, log: log, run: Run{isFolder: []bool{root: true}},
		inodes: map[string]Inode{".": root}, processes: map[string]string{}, open: map[openFile]*position{},
	}
	image, err := readImage(folder)
	for _, path := range slices.Sorted(maps.Keys(image)) {
		inode := r.create(call{}, path, image[path] == nil)
		if image[path] != nil {
			r.add(call{}, Op{Kind: Write, Inode: inode, Data: image[path]})
		}
	}
	r.run.setup, r.run.Ops = r.run.Ops, nil
	return r, err
}

// Command returns a command that runs a program under strace.
func (r *Recorder) Command(program string, args ...string) *exec.Cmd {
	return exec.Command("strace", slices.Concat(straceArgs(r.log), []string{"--", program}, args)...)
}

// Finish returns the Run, once the command has ended. It fails if replaying the Run does
// not give the folder's contents, as when the program wrote with a call that is not recorded.
func (r *Recorder) Finish() (Run, error) {
	log, err := os.Open(r.log)
	if err != nil {
		return Run{}, err
	}
	defer log.Close()
	calls, err := readCalls(log)
	if err != nil {
		return Run{}, err
	}
	for _, c := range calls {
		if err := r.record(c); err != nil {
			return Run{}, fmt.Errorf("cannot record the %s on line %d of strace's log: %w", c.name, c.began, err)
		}
	}
	actual, err := readImage(r.folder)
	if err == nil && !maps.EqualFunc(actual, r.run.final(), bytes.Equal) {
		err = errors.New("the recorded calls do not give the folder's contents; add the missing call to the recorder")
	}
	return r.run, err
}

func (r *Recorder) record(c call) error {
	switch c.name {
	case "clone", "clone3":
		if strings.Contains(strings.Join(c.args, ","), "CLONE_THREAD") {
			r.processes[c.result] = r.process(c)
		}
	case "openat":
		r.recordOpen(c)
	case "mkdirat":
		if path, inside := r.pathArg(c, 0); inside {
			r.create(c, path, true)
		}
	case "unlinkat":
		if path, inside := r.pathArg(c, 0); inside {
			r.relink(c, filepath.Dir(path), map[string]Inode{filepath.Base(path): 0})
		}
	case "linkat", "renameat", "renameat2":
		return r.recordNewName(c)
	default:
		return r.recordFileCall(c)
	}
	return nil
}

func (r *Recorder) recordOpen(c call) {
	number, path := descriptor(c.result)
	path, inside := r.relative(path)
	if !inside {
		return
	}
	inode := r.inodes[path]
	switch {
	case inode == 0:
		inode = r.create(c, path, false)
	case strings.Contains(c.args[2], "O_TRUNC"):
		r.add(c, Op{Kind: Truncate, Inode: inode, Path: path})
	}
	r.open[openFile{r.process(c), number}] = &position{inode: inode}
}

func (r *Recorder) recordNewName(c call) error {
	from, fromInside := r.pathArg(c, 0)
	to, toInside := r.pathArg(c, 2)
	if !fromInside && !toInside {
		return nil
	}
	if filepath.Dir(from) != filepath.Dir(to) || r.run.isFolder[r.inodes[from]] {
		return errors.New("only a file can get a new name, and only in the same folder")
	}
	entries := map[string]Inode{filepath.Base(to): r.inodes[from]}
	if c.name != "linkat" {
		entries[filepath.Base(from)] = 0
	}
	r.relink(c, filepath.Dir(to), entries)
	return nil
}

// recordFileCall records a call whose first argument is a file descriptor.
func (r *Recorder) recordFileCall(c call) (err error) {
	number, name := descriptor(c.args[0])
	path, inside := r.relative(name)
	if !inside {
		if kind, ok := map[string]Kind{"read": Input, "write": Output}[c.name]; ok {
			op := Op{Kind: kind, Channel: name}
			op.Data, err = c.data()
			r.add(c, op)
		}
		return err
	}
	file := r.open[openFile{r.process(c), number}]
	if file == nil {
		return fmt.Errorf("this process did not open %s itself", path)
	}
	op := Op{Inode: file.inode, Path: path}
	switch c.name {
	case "read":
		size, err := strconv.Atoi(c.result)
		file.offset += size
		return err
	case "write":
		op.Kind, op.Offset = Write, file.offset
		op.Data, err = c.data()
		file.offset += len(op.Data)
	case "pwrite64":
		op.Kind = Write
		if op.Data, err = c.data(); err == nil {
			op.Offset, err = strconv.Atoi(c.args[3])
		}
	case "ftruncate":
		op.Kind = Truncate
		op.Offset, err = strconv.Atoi(c.args[1])
	case "fsync", "fdatasync":
		op.Kind = Sync
	}
	r.add(c, op)
	return err
}

func (r *Recorder) add(c call, op Op) {
	op.Began, op.Ended = c.began, c.ended
	r.run.Ops = append(r.run.Ops, op)
}

func (r *Recorder) create(c call, path string, isFolder bool) Inode {
	inode := Inode(len(r.run.isFolder))
	r.run.isFolder = append(r.run.isFolder, isFolder)
	r.relink(c, filepath.Dir(path), map[string]Inode{filepath.Base(path): inode})
	return inode
}

func (r *Recorder) relink(c call, folder string, entries map[string]Inode) {
	for name, inode := range entries {
		r.inodes[filepath.Join(folder, name)] = inode
	}
	r.add(c, Op{Kind: Relink, Inode: r.inodes[folder], Path: folder, Entries: entries})
}

func (r *Recorder) process(c call) string { return cmp.Or(r.processes[c.thread], c.thread) }

// pathArg returns the path that a folder's descriptor at index i and the name after it give.
func (r *Recorder) pathArg(c call, i int) (path string, inside bool) {
	_, folder := descriptor(c.args[i])
	if path = string(unhex(strings.Trim(c.args[i+1], `"`))); !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	return r.relative(path)
}

func (r *Recorder) relative(absolute string) (path string, inside bool) {
	path, err := filepath.Rel(r.folder, absolute)
	return path, err == nil && filepath.IsLocal(path)
}
