// Package inspector wires the running program, and offers its operations to
// the front ends as one Service.
package inspector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/tunnel"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
)

// Service is the set of calls that a front end can make on a database and on its
// listener. Every call but a compaction or a backup is short, so none needs to stream.
type Service interface {
	Status(ctx context.Context) (Status, error)
	Page(ctx context.Context, q storage.Query) (storage.Page, error)
	// Record stores a delivery that the caller made.
	Record(ctx context.Context, o storage.Outcome) error
	// Import stores events from elsewhere, and returns the first one's new id.
	Import(ctx context.Context, events []storage.Imported) (event.ID, error)
	// Do performs an action, and returns how many events it changed. The error
	// wraps ErrNotListening if the action needs a listener and none is running.
	Do(ctx context.Context, o Order) (int, error)
	// Endpoints returns the listener's settings, secrets included, so that a
	// replay signs as the queue would. It is empty where nothing listens.
	Endpoints(ctx context.Context) ([]capture.Endpoint, error)
}

// Errors that can be tested for with errors.Is, whether the Service is a File, an
// Inspector or a client of the control socket.
var (
	// ErrNoEvent means that the database has no event with the given id.
	ErrNoEvent = errors.New("there is no event")
	// ErrNotListening means that the call needs a listener, and none is running.
	ErrNotListening = errors.New("nothing is listening")
	// ErrUnknownAction means that this version does not have the Order's action.
	ErrUnknownAction = errors.New("unknown action")
)

// Action is an operation that Service.Do can perform.
type Action string

// The actions.
const (
	Pause   Action = "pause"
	Resume  Action = "resume"
	Step    Action = "step"
	Retry   Action = "retry"
	Delete  Action = "delete"
	Compact Action = "compact"
	// Reload reads the secrets again, and counts the refused events that verify now.
	Reload Action = "reload"
	// Admit queues those of the given refused events that verify now.
	Admit Action = "admit"
	// Move gives the events' queue entries for Order.From to Order.To.
	Move Action = "move"
	// Drop removes the events' queue entries for Order.From.
	Drop Action = "drop"
	// SetNote gives the events Order.Note.
	SetNote Action = "note"
	// Backup copies the database to Order.File, and counts the copy's events.
	Backup Action = "backup"
	// CompactIfWasteful compacts only a file that its free space slows down, and then counts 1.
	CompactIfWasteful Action = "compact-if-wasteful"
)

// Order is an action, with the events that it applies to. An empty or nil IDs
// selects no event.
type Order struct {
	Action Action
	IDs    []event.ID
	// From and To are the names of targets, for Move and Drop.
	From, To string
	// Note is the text for SetNote.
	Note string
	// File is the absolute path for Backup.
	File string
	// Project is the one whose queue entries are moved or dropped. Zero is the Service's own.
	Project Project
}

// Project identifies the project that a listener or a command runs in.
type Project struct {
	// Name is the project's name, if its config has one.
	Name string
	// Dir is the project's folder.
	Dir string
	// SharesDB is set if other projects use the same database. The events that this
	// project queues are then marked as its own, and it delivers no other project's.
	SharesDB bool
}

// Owner is the storage.Options.Owner of the project.
func (p Project) Owner() string {
	if p.SharesDB {
		return p.Dir
	}
	return ""
}

// Status is the state of a database, and of its listener if it has one.
type Status struct {
	DB string
	// Project is the listener's. It is zero if there is no listener, or one of the first release.
	Project Project
	storage.Stats
	Targets []Target

	Listening  bool
	LocalURL   string
	MetricsURL string
	Sources    []replay.TargetState
	// Trouble says why events cannot be stored in DB now, if that is so.
	Trouble string
	Tunnel  tunnel.State
	// Traffic counts arrivals in the last minute, in slots of five seconds, oldest first.
	Traffic [trafficSlots]int
	// TurnedAway counts the requests that were rejected with 503 because they could not be stored.
	TurnedAway int64
	// Warnings are what the user should know now, the most serious first.
	Warnings []string
}

// URL is where senders should send: the public URL if there is one.
func (s *Status) URL() string {
	if s.Tunnel.URL != "" {
		return s.Tunnel.URL
	}
	return s.LocalURL
}

// Target is a target with its backlog.
type Target struct {
	replay.TargetState
	Queued int64
	// Configured is false for a target that only has queue entries from another run.
	Configured bool
}

// Event fetches one event with its request and deliveries. The error wraps
// ErrNoEvent if there is none with that id.
func Event(ctx context.Context, s Service, id event.ID) (*event.Event, error) {
	if id > 0 {
		page, err := s.Page(ctx, storage.Query{From: id, To: id, Whole: true})
		if err != nil {
			return nil, err
		}
		if len(page.Events) > 0 {
			return &page.Events[0], nil
		}
		if len(page.Damaged) > 0 {
			return nil, storage.DamagedError(page.Damaged)
		}
	}
	return nil, NoEvent(id)
}

// NoEvent is the error for an id that the database does not have. It wraps ErrNoEvent.
func NoEvent(id event.ID) error {
	return fmt.Errorf("%w %d; 'hookloupe list' shows the ids", ErrNoEvent, id)
}

// DoAll performs an action on any number of events, in commits small enough
// not to delay capture.
func DoAll(ctx context.Context, s Service, action Action, ids []event.ID) (changed int, err error) {
	return Order{Action: action, IDs: ids}.InBatches(ctx, s)
}

// InBatches is DoAll for a whole Order.
func (o Order) InBatches(ctx context.Context, s Service) (changed int, err error) {
	size := 2000
	if o.Action == Delete { // the store cuts these into commits itself, and each call may reopen the file
		size = 16_384
	}
	for o.IDs = range slices.Chunk(o.IDs, size) {
		n, err := s.Do(ctx, o)
		changed += n
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// Events runs a query to its end, a page at a time. An error is the last item.
func Events(ctx context.Context, s Service, q storage.Query) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		for more := true; more; {
			page, err := s.Page(ctx, q)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page.Events {
				if !yield(&page.Events[i], nil) {
					return
				}
			}
			q = page.Rest
			more = page.More
		}
	}
}

// Matching returns the ids of all events that match a filter.
func Matching(ctx context.Context, s Service, filter string) (ids []event.ID, err error) {
	for e, err := range Events(ctx, s, storage.Query{Filter: filter}) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, e.ID)
	}
	return ids, nil
}

// Notice is something that happened in a listener. One field after At is set.
type Notice struct {
	At       time.Time
	Event    *event.Summary
	Delivery *DeliveryNotice
	Tunnel   *TunnelNotice
	Target   *replay.TargetState
	Warning  string
}

// DeliveryNotice is an attempt by the queue.
type DeliveryNotice struct {
	Event   event.Summary // as it was before the attempt
	Outcome storage.Outcome
}

// TunnelNotice is a change of the tunnel's state.
type TunnelNotice struct {
	tunnel.State
	// PreviousURL is set where the public URL changed.
	PreviousURL string
}
