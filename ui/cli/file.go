package cli

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/pretty"
)

// archiveFile is a file of events that can be read any number of times.
type archiveFile struct {
	name string
	file *os.File
	size int64
	// spooled is set for a temporary copy of a pipe.
	spooled bool
}

func (a *app) addFile(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.file, "file", "", "take the events from `ARCHIVE`, or - for standard input, in place of the database")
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
	if f.size = info.Size(); info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name an archive", name)
	} else if info.Mode().IsRegular() {
		return f, nil
	}
	pipe := f.file
	if f.file, err = os.CreateTemp("", "hookloupe-*.jsonl"); err != nil {
		return nil, err
	}
	f.spooled = os.Remove(f.file.Name()) != nil // where it can, it loses its name at once, and no kill leaves it behind
	if f.size, err = io.Copy(f.file, pipe); err != nil {
		f.close()
		return nil, fmt.Errorf("cannot read %s: %w", f.name, err)
	}
	return f, nil
}

func (f *archiveFile) close() {
	_ = f.file.Close()
	if f.spooled {
		_ = os.Remove(f.file.Name())
	}
}

// events reads the file from its start. An event without an id gets its
// position. progress, if set, hears of the share that has been read.
func (f *archiveFile) events(progress func(share float64)) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		section, position := io.NewSectionReader(f.file, 0, f.size), event.ID(0)
		for e, err := range archive.Read(section) {
			if err != nil {
				yield(nil, fmt.Errorf("%s, %w", f.name, err))
				return
			}
			if position++; e.ID == 0 {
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

// selectFromFile reads the whole file once, so that a bad line is found before
// anything is sent.
func (a *app) selectFromFile(s *source, args []string) (err error) {
	if s.file, err = openArchive(a.file); err != nil {
		return err
	}
	present := map[event.ID]bool{}
	for e, err := range s.file.events(nil) {
		if err != nil {
			return err
		}
		s.last = max(s.last, e.ID)
		if len(args) > 0 {
			present[e.ID] = true
		}
	}
	if s.chosen = true; s.last == 0 {
		return errors.New(s.file.name + " holds no events")
	}
	if s.spans, err = parseSpans(args, s.last); err != nil {
		return err
	}
	for _, sp := range s.spans {
		if sp.named && !present[sp.from] {
			return fmt.Errorf("%s has no event %d", s.file.name, sp.from)
		}
	}
	return nil
}

// fileEvents gives the selected events in the file's order.
func (s *source) fileEvents(yield func(selected, error) bool) {
	for e, err := range s.file.events(nil) {
		if err != nil {
			yield(selected{}, err)
			return
		}
		inside := func(sp span) bool { return sp.from <= e.ID && e.ID <= sp.to }
		if !slices.ContainsFunc(s.spans, inside) || !s.filter.Match(e) {
			continue
		}
		if e.ReceivedAt.IsZero() {
			e.ReceivedAt = s.began
		}
		if !yield(selected{e, slices.ContainsFunc(s.spans, func(sp span) bool { return sp.named && inside(sp) })}, nil) {
			return
		}
	}
}

// progress shows a bar on standard error, where that is a terminal. A share of
// 1 or more clears it.
func (a *app) progress(doing string) func(share float64) {
	shown := -1
	return func(share float64) {
		if percent := int(share * 100); a.log.terminal && percent != shown {
			shown = percent
			bar := pretty.Text(pretty.Plain, doing+" ").Join(pretty.Bar(share, 24)).Addf(pretty.Plain, " %d%%", percent)
			if share >= 1 {
				bar = nil
			}
			fmt.Fprint(os.Stderr, "\r\x1b[K", bar)
		}
	}
}
