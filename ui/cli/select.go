package cli

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
)

// span is one argument of IDS.
type span struct {
	from, to event.ID
	// named is set for a single id, which must exist and is never skipped.
	named bool
}

// source is the events that a command was told to work on.
type source struct {
	// One of service and file is set.
	service inspector.Service
	file    *archiveFile
	spans   []span
	// chosen is false where the user selected nothing.
	chosen     bool
	last       event.ID // the newest event when the command began
	began      time.Time
	filter     *filter.Filter
	filterText string
}

func (a *app) addFilter(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.filter, "filter", "", "only the events that match `FILTER`, such as 'type:invoice.* status:5xx'")
}

// selectEvents reads IDS and --filter against the database, or against --file.
func (a *app) selectEvents(ctx context.Context, args []string) (*source, error) {
	began := time.Now()
	parsed, err := filter.Parse(a.filter, began)
	if err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	s := &source{chosen: len(args) > 0 || !parsed.Empty(), began: began, filter: parsed, filterText: a.filter}
	if a.file != "" {
		return s, a.selectFromFile(s, args)
	}
	client, err := a.connect()
	if err != nil {
		return nil, err
	}
	status, err := client.Status(ctx)
	if err != nil {
		return nil, err
	}
	s.service, s.last = client, status.Last
	if s.spans, err = parseSpans(args, s.last); err != nil {
		return nil, err
	}
	for _, sp := range s.spans {
		if sp.named {
			page, err := client.Page(ctx, storage.Query{From: sp.from, To: sp.to})
			if err != nil {
				return nil, err
			}
			if len(page.Events) == 0 {
				return nil, inspector.NoEvent(sp.from)
			}
		}
	}
	return s, nil
}

func parseSpans(args []string, last event.ID) ([]span, error) {
	if len(args) == 0 {
		return []span{{from: 1, to: last}}, nil
	}
	var spans []span
	for arg := range strings.SplitSeq(strings.Join(args, ","), ",") {
		first, second, isRange := strings.Cut(arg, "..")
		if !isRange {
			second = first
		}
		from, err := parseID(first, last)
		if err != nil {
			return nil, err
		}
		to, err := parseID(second, last)
		if err != nil {
			return nil, err
		}
		if from > to && !strings.EqualFold(second, "last") {
			return nil, fmt.Errorf("the range %s runs backwards; write %d..%d", arg, to, from)
		}
		if isRange {
			to = min(to, last) // never chase events that arrive meanwhile
		}
		spans = append(spans, span{from, to, !isRange})
	}
	return spans, nil
}

func parseID(text string, last event.ID) (event.ID, error) {
	if strings.EqualFold(text, "last") {
		if last == 0 {
			return 0, fmt.Errorf("there are no events yet; 'hookloupe listen' captures them")
		}
		return last, nil
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 62)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("%q is not an id; write 7, 3..9 or last", text)
	}
	return event.ID(id), nil
}

// sorted puts the spans in arrival order, with each event once.
func (s *source) sorted() *source {
	slices.SortFunc(s.spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	covered := event.ID(0)
	for i := range s.spans {
		s.spans[i].from, covered = max(s.spans[i].from, covered+1), max(covered, s.spans[i].to)
	}
	return s
}

// selected is an event, and whether the user named its id.
type selected struct {
	*event.Event
	named bool
}

// events runs q over each span in turn. An error is the last item.
func (s *source) events(ctx context.Context, q storage.Query) iter.Seq2[selected, error] {
	if s.file != nil {
		return s.fileEvents
	}
	return func(yield func(selected, error) bool) {
		spans := slices.Clone(s.spans)
		q.Filter, q.Now = s.filterText, s.began
		if q.Backward {
			slices.Reverse(spans)
		}
		for _, sp := range spans {
			if q.From, q.To = sp.from, sp.to; sp.from > sp.to {
				continue
			}
			for e, err := range inspector.Events(ctx, s.service, q) {
				if !yield(selected{e, sp.named}, err) || err != nil {
					return
				}
			}
		}
	}
}

// sendable reports whether e may be sent. A refused event must be asked for,
// by its id or by the filter: it could be a forgery.
func (s *source) sendable(e selected) bool {
	return e.State != event.Refused || e.named || s.filter.NamesRefused()
}

// one fetches the event that arg names.
func (a *app) one(ctx context.Context, arg string) (*event.Event, *source, error) {
	s, err := a.selectEvents(ctx, []string{arg})
	if err != nil {
		return nil, nil, err
	}
	if len(s.spans) != 1 || !s.spans[0].named {
		return nil, nil, fmt.Errorf("%s is more than one event; give one id, or last", arg)
	}
	e, err := inspector.Event(ctx, s.service, s.spans[0].from)
	return e, s, err
}

// endpoints returns the settings of the process that listens on the database.
func (s *source) endpoints(ctx context.Context) ([]capture.Endpoint, error) {
	if s.service == nil {
		return nil, nil
	}
	return s.service.Endpoints(ctx)
}

func (s *source) close() {
	if s.file != nil {
		s.file.close()
	}
}
