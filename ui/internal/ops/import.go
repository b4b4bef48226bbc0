package ops

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/ui/config"
)

// Progress is told what is being done, and the share of it that is complete.
type Progress func(doing string, share float64)

// Imported is the result of an import. The counts of notes are those of inspector.Importer.
type Imported struct {
	inspector.ImportCount
	NotesAdded, NotesKept int
}

// Import adds the events of the named files, or of standard input for "-". It
// checks every file to its end before it stores anything.
func (s *Session) Import(ctx context.Context, names []string, progress Progress, warn func(string)) (Imported, error) {
	importer := inspector.NewImporter(s.service)
	step := func(doing string) func(float64) {
		return func(share float64) { progress(doing, share) }
	}
	var files []*archiveFile
	for _, name := range names {
		file, err := s.openArchive(ctx, name, warn)
		if err != nil {
			return Imported{}, err
		}
		defer file.close()
		for e, err := range file.events(step("checking " + file.name)) {
			if err != nil {
				return Imported{}, fmt.Errorf("%w\nnothing was imported", err)
			}
			importer.Expect(e)
		}
		files = append(files, file)
	}
	for _, file := range files {
		if err := importer.Add(ctx, file.events(step("importing "+file.name))); err != nil {
			return Imported{}, fmt.Errorf("%w\n%d were imported; run it again to add the rest", err, importer.Added)
		}
	}
	return Imported{importer.ImportCount, importer.NotesAdded, importer.NotesKept}, nil
}

// OpenFile returns a session on the named file. If that is no database, its
// events are imported into a temporary one, which cleanUp removes.
func OpenFile(ctx context.Context, name string, settings config.Settings, view View, progress Progress,
	warn func(string),
) (_ *Session, cleanUp func(), err error) {
	settings.DB = name
	cleanUp = func() {}
	if !storage.IsDatabase(name) {
		dir, err := os.MkdirTemp("", "hookloupe-browse")
		if err != nil {
			return nil, nil, err
		}
		settings.DB = filepath.Join(dir, "events.db")
		cleanUp = func() { _ = os.RemoveAll(dir) }
		importing := WithoutDatabase(&settings, view)
		importing.setService(&inspector.File{Path: settings.DB, Schemes: importing.schemes})
		_, err = importing.Import(ctx, []string{name}, progress, warn)
		if err != nil {
			cleanUp()
			return nil, nil, err
		}
	}
	session, err := Open(&settings, view)
	if err != nil {
		cleanUp()
		return nil, nil, err
	}
	return session, cleanUp, nil
}
