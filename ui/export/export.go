// Package export writes events for others to see: without credentials, with
// chosen fields masked, and never as half a file.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Options says how to export.
type Options struct {
	Format archive.Format
	Reveal bool
	// Redact lists the fields to mask. A bare path means the body.
	Redact []string
}

// Report is what an export did.
type Report struct {
	Events int
	// removed counts each credential that was left out, and masked each path's values.
	removed, masked map[string]int
}

// Notes says what the export lacks.
func (r *Report) Notes() []string {
	var notes []string
	if len(r.removed) > 0 {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(r.removed)) {
			names = append(names, fmt.Sprintf("%s (%d)", name, r.removed[name]))
		}
		notes = append(notes, "left out: "+strings.Join(names, ", ")+"; --reveal keeps them")
	}
	for _, path := range slices.Sorted(maps.Keys(r.masked)) {
		if n := r.masked[path]; n > 0 {
			notes = append(notes, fmt.Sprintf("redacted %s (%d)", path, n))
		} else {
			notes = append(notes, "--redact "+path+" matched nothing; check the path")
		}
	}
	return notes
}

// To streams the events to w.
func To(w io.Writer, events iter.Seq2[*event.Event, error], options Options) (*Report, error) {
	report := &Report{removed: map[string]int{}, masked: map[string]int{}}
	for _, path := range options.Redact {
		if verify.CheckField(path) != nil {
			path = "body." + path
		}
		report.masked[path] = 0
	}
	buffered := bufio.NewWriterSize(w, 256<<10)
	out, err := archive.NewWriter(buffered, options.Format)
	if err != nil {
		return nil, err
	}
	for e, err := range events {
		if err == nil {
			err = report.clean(e, options.Reveal)
		}
		if err == nil {
			err = out.Write(e)
		}
		if err != nil {
			return nil, err
		}
		report.Events++
	}
	return report, errors.Join(out.Close(), buffered.Flush())
}

func (r *Report) clean(e *event.Event, reveal bool) error {
	if !reveal {
		var removed []string
		*e, removed = e.WithoutCredentials()
		for _, name := range removed {
			r.removed[name]++
		}
	}
	for path := range r.masked {
		n, err := redact(e, path)
		if err != nil {
			return err
		}
		r.masked[path] += n
	}
	return nil
}

// ToFile replaces the file only once the whole export is on disk.
func ToFile(path string, events iter.Seq2[*event.Event, error], options Options) (report *Report, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // such as /dev/null, which must not be replaced
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		report, err = To(file, events, options)
		return report, errors.Join(err, file.Close())
	}
	if storage.IsDatabase(path) {
		return nil, fmt.Errorf("%s is a database; choose another name", path)
	}
	err = replace(path, func(w io.Writer) error {
		if report, err = To(w, events, options); err == nil && report.Events == 0 {
			return errors.New("the selection holds no event")
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s was not written: %w", path, err)
	}
	return report, nil
}

// replace puts a whole, private file at path, or where path links to.
func replace(path string, write func(io.Writer) error) error {
	if linked, err := filepath.EvalSymlinks(path); err == nil {
		path = linked
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".export-*")
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = atomic.ReplaceFile(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}
