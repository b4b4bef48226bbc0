package control

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// A call is an HTTP POST. Both bodies are gob, which unlike JSON carries any
// bytes in a string.
//
// Each side sends its protocol number in a header. The lowest protocol that a
// request needs is part of its path, as in /v2/select, so every older listener
// responds with 404 and does nothing. A header could not do that, since the
// first release ignores headers, and gob silently drops unknown fields.
//
// To add a call, an action, or a field that a listener must not ignore, raise
// currentProtocol. Then give the call that number as its minProtocol, or return
// the number from orderProtocol or queryProtocol for the requests that use the
// addition. Keep serving the existing calls.
const (
	// firstProtocol is that of the first release, which sends no header.
	firstProtocol = 1
	// typedErrorsProtocol added typed errors, selectCall and Query.Mentions.
	typedErrorsProtocol = 2

	currentProtocol = typedErrorsProtocol

	protocolHeader = "Hookloupe-Protocol"
)

// call describes a call that takes an In and returns an Out.
type call[In, Out any] struct {
	name        string
	minProtocol int
	writes      bool // it can change the database
	slow        bool // it takes as long as it needs, while the listener responds to other calls
}

var (
	statusCall    = call[none, inspector.Status]{name: "status", minProtocol: firstProtocol}
	pageCall      = call[storage.Query, storage.Page]{name: "page", minProtocol: firstProtocol, slow: true}
	recordCall    = call[storage.Outcome, none]{name: "record", minProtocol: firstProtocol, writes: true}
	importCall    = call[[]storage.Imported, event.ID]{name: "import", minProtocol: firstProtocol, writes: true}
	doCall        = call[inspector.Order, int]{name: "do", minProtocol: firstProtocol, writes: true}
	endpointsCall = call[none, []capture.Endpoint]{name: "endpoints", minProtocol: firstProtocol}
	selectCall    = call[selection, storage.Page]{name: "select", minProtocol: typedErrorsProtocol, slow: true}
	changesCall   = call[uint64, storage.Changes]{name: "changes", minProtocol: typedErrorsProtocol}

	tunnelPartiesCall = call[none, []string]{name: "quick-tunnel-parties", minProtocol: typedErrorsProtocol}
	openTunnelCall    = call[none, none]{name: "open-quick-tunnel", minProtocol: typedErrorsProtocol}
)

// needing returns the call for a request that needs at least the given protocol.
func (c call[In, Out]) needing(protocol int) call[In, Out] {
	c.minProtocol = max(c.minProtocol, protocol)
	return c
}

func (c call[In, Out]) path() string {
	if c.minProtocol == firstProtocol {
		return "/" + c.name
	}
	return fmt.Sprintf("/v%d/%s", c.minProtocol, c.name)
}

// orderProtocol returns the lowest protocol that understands all of o. An action
// that is not listed needs the current one.
func orderProtocol(o inspector.Order) int {
	switch o.Action {
	case inspector.Pause, inspector.Resume, inspector.Step, inspector.Retry,
		inspector.Delete, inspector.Compact, inspector.Reload, inspector.Admit:
		return firstProtocol
	default:
		return currentProtocol
	}
}

// importProtocol returns the lowest protocol that stores all of the events.
func importProtocol(events []storage.Imported) int {
	for i := range events {
		if events[i].Event.Note != "" {
			return typedErrorsProtocol
		}
	}
	return firstProtocol
}

// queryProtocol returns the lowest protocol that understands all of a query.
func queryProtocol(q storage.Query) int {
	if len(q.Mentions) > 0 {
		return typedErrorsProtocol
	}
	return firstProtocol
}

func setProtocol(header http.Header) { header.Set(protocolHeader, strconv.Itoa(currentProtocol)) }

// protocolOf returns the protocol of the side that sent header.
func protocolOf(header http.Header) int {
	protocol, err := strconv.Atoi(header.Get(protocolHeader))
	if err != nil {
		return firstProtocol
	}
	return protocol
}

// filterProtocol returns the lowest protocol that reads a filter as this version does.
// The first takes OR for a word, and has no subjects or notes.
func filterProtocol(text string) int {
	if f, err := filter.Parse(text, time.Now()); err == nil && (len(f.Alternatives()) > 1 || f.NeedsSubject() || f.NamesNote()) {
		return typedErrorsProtocol
	}
	return firstProtocol
}

// none is the argument or result of a call that has none. Gob needs a field.
type none struct{ None bool }

// selection is a query that says whether it is limited to its IDs. Gob decodes an
// empty list as nil, which a storage.Query takes for all events.
type selection struct {
	Query storage.Query
	// AllEvents searches every event within the query's bounds. Without it, only
	// Query.IDs are searched, and an empty list selects nothing.
	AllEvents bool
}

func (s selection) query() storage.Query {
	q := s.Query
	if !s.AllEvents && q.IDs == nil {
		q.IDs = []event.ID{}
	}
	return q
}

// failure is the body of the response to a call that returned an error. The
// result still matters: it can count the events changed before the error.
type failure[Out any] struct {
	Result Out
	Err    encodedError
}
