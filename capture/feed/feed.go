// Package feed is the protocol between 'hookloupe feed' and a follower. Each message is a
// line of JSON. The server sends a greeting, and the follower one request. The server then
// sends batches: archive lines, and a checkpoint after them.
package feed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Command is what a follower asks the server to run.
const Command = "hookloupe feed"

// format is the protocol's version. A new field needs none, if ignoring it is harmless.
const format = 1

const (
	greetingKind   = "feed"
	requestKind    = "follow"
	checkpointKind = "cursor"

	maxRequest = 4 << 10
	// maxBatch holds the largest body with each of its bytes escaped, and a page before it.
	maxBatch = 256 << 20
)

// head begins each line but an event's.
type head struct {
	Kind   string `json:"kind"`
	Format int    `json:"format"`
}

// Request is all that a follower can ask for. Nothing in it can widen the server's filter.
type Request struct {
	Cursor storage.FeedCursor `json:"cursor"`
	// SinceMS is how long ago the follower's history begins. As a duration, it needs no common clock.
	SinceMS int64 `json:"since_ms"`
}

// Query returns the request as a query for the events that match filter.
func (r Request) Query(filter string) storage.FeedQuery {
	age := time.Duration(min(max(r.SinceMS, 0), math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	return storage.FeedQuery{Cursor: r.Cursor, Filter: filter, Since: time.Now().Add(-age)}
}

type requestLine struct {
	head
	Request
}

// Checkpoint ends a batch.
type Checkpoint struct {
	Cursor storage.FeedCursor `json:"cursor"`
	// Listening is set while a listener runs on the server's database.
	Listening bool `json:"listening"`
	// Deleted, Damaged and Replaced are those of a storage.FeedPage.
	Deleted  uint64     `json:"deleted,omitempty"`
	Damaged  []event.ID `json:"damaged,omitempty"`
	Replaced bool       `json:"replaced,omitempty"`
}

type checkpointLine struct {
	head
	Checkpoint
}

// Server is the server's side of a feed.
type Server struct {
	out  *bufio.Writer
	json *json.Encoder
}

// Greet starts a feed on out.
func Greet(out io.Writer) (*Server, error) {
	s := &Server{out: bufio.NewWriterSize(out, 64<<10)}
	s.json = archive.NewEncoder(s.out)
	return s, errors.Join(s.json.Encode(head{greetingKind, format}), s.out.Flush())
}

// Everything asks for all that is stored.
var Everything = Request{SinceMS: math.MaxInt64}

// ReadRequest reads a follower's request, which is untrusted. No input at all stands for Everything.
func ReadRequest(in io.Reader) (Request, error) {
	text, err := bufio.NewReaderSize(in, maxRequest).ReadSlice('\n')
	if len(text) == 0 && errors.Is(err, io.EOF) {
		return Everything, nil
	}
	var line requestLine
	err = json.Unmarshal(text, &line)
	switch {
	case line.Kind == requestKind && line.Format > format:
		return Request{}, errors.New("the follower is of a newer hookloupe; upgrade hookloupe on the server")
	case err != nil || line.Kind != requestKind:
		return Request{}, errors.New("the input is not a follower's request; follow this server with 'hookloupe --from ssh://USER@HOST'")
	}
	return line.Request, nil
}

// Send sends a page as one batch.
func (s *Server) Send(page *storage.FeedPage, listening bool) error {
	for i := range page.Events {
		if err := s.json.Encode(archive.NewLine(fed(&page.Events[i]))); err != nil {
			return err
		}
	}
	checkpoint := Checkpoint{Cursor: page.Cursor, Listening: listening, Deleted: page.Deleted, Damaged: page.Damaged, Replaced: page.Replaced}
	if err := s.json.Encode(checkpointLine{head{checkpointKind, format}, checkpoint}); err != nil {
		return err
	}
	return s.out.Flush()
}

// fed returns what a follower may see of e. It names each field, so that a new one stays on the server.
func fed(e *event.Event) *event.Event {
	shown := event.Event{Remote: e.Remote, Summary: event.Summary{
		ID: e.ID, ReceivedAt: e.ReceivedAt, Provider: e.Provider, Type: e.Type, EventID: e.EventID,
		Verdict: archive.VouchedVerdict(&e.Summary), State: event.Captured, Hops: e.Hops, Credentials: e.Credentials,
	}}
	shown.SetRequest(e.Request())
	shown, _ = shown.WithoutCredentials()
	return &shown
}

// Follower is the follower's side of a feed.
type Follower struct{ lines *bufio.Scanner }

// maxPreamble bounds what a login script may print before the feed begins.
const maxPreamble = 64 << 10

// Follow waits for the server's greeting, and sends the request. The error is io.EOF if the server sent none.
func Follow(in io.Reader, out io.Writer, request func() Request) (*Follower, error) {
	f := &Follower{lines: bufio.NewScanner(in)}
	f.lines.Buffer(make([]byte, 1<<20), maxBatch)
	f.lines.Split(lineSplitter())
	for skipped := 0; ; {
		text, err := f.line()
		if err != nil {
			return nil, err
		}
		var greeting head
		_ = json.Unmarshal(text[max(bytes.LastIndexByte(text, '{'), 0):], &greeting) // any other text has no kind
		switch skipped += len(text); {
		case greeting.Kind == greetingKind && greeting.Format > format:
			return nil, errors.New("the server runs a newer hookloupe; upgrade hookloupe here")
		case greeting.Kind == greetingKind:
			// If this fails the server has gone, which the next read reports.
			_ = json.NewEncoder(out).Encode(requestLine{head{requestKind, format}, request()})
			return f, nil
		case skipped > maxPreamble:
			return nil, errors.New("what the server sends is no feed; its key must run '" + Command + "'")
		}
	}
}

// lineSplitter splits off whole lines, each with its newline, and drops one that is cut short.
// Unlike bufio.ScanLines, it searches a long line only once.
func lineSplitter() bufio.SplitFunc {
	searched := 0
	return func(data []byte, _ bool) (int, []byte, error) {
		i := bytes.IndexByte(data[searched:], '\n')
		if i < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		end := searched + i + 1
		searched = 0
		return end, data[:end], nil
	}
}

func (f *Follower) line() ([]byte, error) {
	if f.lines.Scan() {
		return f.lines.Bytes(), nil
	}
	if err := f.lines.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}

// Event is an event of a feed.
type Event struct {
	*event.Event
	// Vouched is set if it verified on the server.
	Vouched bool
	// Unreadable is set if its line cannot be read. The line is then its body.
	Unreadable error
}

// Next returns the next batch. The error is io.EOF when the stream ends, and a batch
// without its checkpoint is dropped.
func (f *Follower) Next() (events []Event, _ Checkpoint, _ error) {
	for size := 0; size <= maxBatch; {
		text, err := f.line()
		if err != nil {
			return nil, Checkpoint{}, err
		}
		size += len(text)
		e, vouched, unreadable := archive.ParseVouched(text)
		if unreadable == nil {
			events = append(events, Event{Event: e, Vouched: vouched})
			continue
		}
		var line checkpointLine
		if err := json.Unmarshal(text, &line); err != nil {
			return nil, Checkpoint{}, fmt.Errorf("the server sent a line that is not of a feed: %w", err)
		}
		switch line.Kind {
		case checkpointKind:
			return events, line.Checkpoint, nil
		case "event":
			e = new(event.Event)
			e.SetRequest(verify.Request{Method: "MESSAGE", Body: bytes.Clone(text)})
			events = append(events, Event{Event: e, Unreadable: unreadable})
		}
	}
	return nil, Checkpoint{}, fmt.Errorf("the server sent over %d MiB without a cursor", maxBatch>>20)
}
