package inspector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"sync"

	"hookloupe/capture"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// File is the Service of a database that nothing listens on. It opens the file
// for each call, so that a pager or an idle screen never blocks a listener.
type File struct {
	Path string
	// Project is the one that the calls are made for.
	Project Project
	// Schemes holds the user's own schemes, which subjects are read with. It may be nil.
	Schemes *verify.Verifier
	// Calls in one process wait on mu, not on the file's lock, which is polled.
	mu sync.RWMutex
}

// read calls use with the store, unless the file does not exist yet.
func (f *File) read(use func(*storage.Store) error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	store, err := storage.Open(f.Path, storage.Options{ReadOnly: true, Owner: f.Project.Owner(), Schemes: f.Schemes})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

func (f *File) write(use func(*storage.Store) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	store, err := storage.Open(f.Path, storage.Options{Owner: f.Project.Owner(), Schemes: f.Schemes})
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// Status implements Service.
func (f *File) Status(context.Context) (Status, error) {
	status := Status{DB: f.Path, Tunnel: tunnel.State{Phase: tunnel.Off}}
	err := f.read(func(store *storage.Store) (err error) {
		status.Stats, err = store.Stats()
		return err
	})
	status.Targets = withBacklog(nil, status.Queued)
	status.Warnings = append(rescuedFileWarnings(f.Path), foreignWarnings(status.Foreign)...)
	return status, err
}

// Page implements Service.
func (f *File) Page(ctx context.Context, q storage.Query) (page storage.Page, err error) {
	err = f.read(func(store *storage.Store) (err error) {
		page, err = readPage(ctx, store, q)
		return err
	})
	return page, err
}

// Record implements Service.
func (f *File) Record(_ context.Context, o storage.Outcome) error {
	return f.write(func(store *storage.Store) error { return record(store, o) })
}

// Import implements Service.
func (f *File) Import(_ context.Context, events []storage.Imported) (first event.ID, err error) {
	err = f.write(func(store *storage.Store) (err error) {
		if first, err = store.Import(events); err == nil {
			indexSteps(store, 1) // a step covers more events than an Importer's batch has
		}
		return err
	})
	return first, err
}

// Do implements Service.
func (f *File) Do(ctx context.Context, o Order) (changed int, err error) {
	if o.Action == Step || o.Action == Reload || o.Action == Admit {
		return 0, fmt.Errorf("%w on this database; start 'hookloupe listen' first", ErrNotListening)
	}
	if o.Action == Backup {
		return f.backup(ctx, o.File)
	}
	err = f.write(func(store *storage.Store) (err error) {
		if o.Action == Compact {
			indexSteps(store, math.MaxInt)
		}
		changed, err = apply(ctx, store, o, f.Project)
		return err
	})
	return changed, err
}

func (f *File) backup(ctx context.Context, path string) (events int, err error) {
	exists := false
	err = f.read(func(store *storage.Store) (err error) {
		exists = true
		events, err = store.Backup(ctx, path)
		return err
	})
	if err == nil && !exists {
		err = fmt.Errorf("there is no database at %s, so nothing to back up; choose another with --db", f.Path)
	}
	return events, err
}

// Endpoints implements Service.
func (*File) Endpoints(context.Context) ([]capture.Endpoint, error) { return nil, nil }

// readPage runs a query. An event that is read whole and by its id comes with its series.
func readPage(ctx context.Context, store *storage.Store, q storage.Query) (storage.Page, error) {
	page, err := store.PageContext(ctx, q)
	if err == nil && q.Whole && q.From == q.To && q.To != 0 && len(page.Events) == 1 {
		page.Events[0].Series, err = store.Series(&page.Events[0].Summary)
	}
	return page, err
}

func record(store *storage.Store, o storage.Outcome) error {
	done := make(chan error, 1)
	store.Record(o, func(err error) { done <- err })
	return <-done
}

// apply performs the part of an action that changes the store.
func apply(ctx context.Context, store *storage.Store, o Order, own Project) (int, error) {
	owner := cmp.Or(o.Project, own).Owner()
	switch o.Action {
	case Pause, Step:
		return 0, store.SetPaused(true)
	case Resume:
		return 0, store.SetPaused(false)
	case Retry:
		return store.Retry(o.IDs)
	case Move:
		return store.Move(o.IDs, o.From, o.To, owner)
	case Drop:
		return store.Drop(o.IDs, o.From, owner)
	case SetNote:
		return store.SetNote(o.IDs, o.Note)
	case Delete:
		return store.Delete(o.IDs)
	case Compact:
		_, _, err := store.CompactContext(ctx)
		return 0, err
	case CompactIfWasteful:
		if !store.Wasteful() {
			return 0, nil
		}
		_, _, err := store.CompactContext(ctx)
		return 1, err
	default:
		return 0, fmt.Errorf("%w %q; upgrade hookloupe, and restart the listener if one is running", ErrUnknownAction, o.Action)
	}
}

// withBacklog lists the configured targets, then those that only have queue entries.
func withBacklog(configured []replay.TargetState, queued map[string]int64) []Target {
	var targets []Target
	for _, state := range configured {
		targets = append(targets, Target{TargetState: state, Queued: queued[state.Name], Configured: true})
	}
	for _, name := range slices.Sorted(maps.Keys(queued)) {
		if !slices.ContainsFunc(configured, func(state replay.TargetState) bool { return state.Name == name }) {
			state := replay.TargetState{Name: name, Health: replay.Untried}
			targets = append(targets, Target{TargetState: state, Queued: queued[name]})
		}
	}
	return targets
}
