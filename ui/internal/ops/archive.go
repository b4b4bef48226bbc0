package ops

import (
	"fmt"
	"io"
	"iter"
	"os"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
)

// archiveFile is a file of events that can be read any number of times.
type archiveFile struct {
	name string
	file *os.File
	size int64
	// removeOnClose is set for a temporary copy of a pipe that still has a name.
	removeOnClose bool
	// summaries has every event's, if a story is read from the file.
	summaries []event.Summary
}

func openArchive(name string) (_ *archiveFile, err error) {
	f := &archiveFile{name: name, file: os.Stdin}
	if name == "-" {
		f.name = "standard input"
	} else if f.file, err = os.Open(name); err != nil {
		return nil, fmt.Errorf("cannot read the archive: %w", err)
	}
	info, err := f.file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name an archive", name)
	}
	if info.Mode().IsRegular() {
		f.size = info.Size()
		return f, nil
	}

	pipe := f.file
	if f.file, err = os.CreateTemp("", "hookloupe-*.jsonl"); err != nil {
		return nil, err
	}
	// Where the system allows it, the copy is unlinked at once, so that a kill leaves nothing behind.
	f.removeOnClose = os.Remove(f.file.Name()) != nil
	if f.size, err = io.Copy(f.file, pipe); err != nil {
		f.close()
		return nil, fmt.Errorf("cannot read %s: %w", f.name, err)
	}
	return f, nil
}

func (f *archiveFile) close() {
	_ = f.file.Close()
	if f.removeOnClose {
		_ = os.Remove(f.file.Name())
	}
}

// events reads the file from its start. An event without an id gets its
// position. progress, if set, is called with the share that has been read.
func (f *archiveFile) events(progress func(share float64)) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		section := io.NewSectionReader(f.file, 0, f.size)
		var position event.ID
		for e, err := range archive.Read(section) {
			if err != nil {
				yield(nil, fmt.Errorf("%s, %w", f.name, err))
				return
			}
			position++
			if e.ID == 0 {
				e.ID = position
			}
			if progress != nil {
				read, _ := section.Seek(0, io.SeekCurrent)
				progress(float64(read) / float64(f.size))
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}
