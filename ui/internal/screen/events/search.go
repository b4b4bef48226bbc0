package events

import (
	"context"
	"errors"
	"sort"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage/event"
	"hookloupe/ui/internal/ops"
	"hookloupe/ui/internal/widget"
	"hookloupe/ui/pretty"
)

// search finds the matches of a filter. It scans from the newest event back, a page per
// command, so that matches stream in and any key can end it.
type search struct {
	text     string
	started  time.Time
	volatile bool

	// older holds the matches of the scan, newest first; newer those of the
	// events that arrived after it began, oldest first.
	older, newer []event.ID
	// The scan covers first to last, and has reached at; 0 when it is done.
	first, last, at event.ID
	// covered is the newest event that was scanned.
	covered       event.ID
	busy, stopped bool
	scanningNewer bool

	// States change, so a filter on them is scanned again: at this time, if
	// the store's revision is no longer this one.
	revision int
	expires  time.Time
	again    *search
}

func (s *search) len() int { return len(s.older) + len(s.newer) }

// id is the ith match, oldest first.
func (s *search) id(i int) event.ID {
	if i < len(s.older) {
		return s.older[len(s.older)-1-i]
	}
	return s.newer[i-len(s.older)]
}

// upTo counts the matches up to and including id.
func (s *search) upTo(id event.ID) int {
	return sort.Search(s.len(), func(i int) bool { return s.id(i) > id })
}

func (s *search) ids(from, to int) []event.ID {
	ids := make([]event.ID, 0, to-from)
	for i := from; i < to; i++ {
		ids = append(ids, s.id(i))
	}
	return ids
}

func (s *search) scanning() bool { return s.at != 0 && !s.stopped }

func (s *search) percent() int { return int(100 * (s.last - s.at) / (s.last - s.first + 1)) }

func (m *Model) newSearch(text string, volatile bool) *search {
	last := m.status.Last
	return &search{
		text: text, started: time.Now(), volatile: volatile, first: m.status.First, last: last, at: last,
		covered: last, revision: m.status.Revision,
	}
}

// setFilter starts a search, or ends it for an empty text.
func (m *Model) setFilter(text string) error {
	f, err := ops.CheckFilter(text)
	if err != nil {
		return err
	}
	m.search = nil
	if m.story != nil {
		m.list.fetching.stop()
		m.story.filter = strings.TrimSpace(text)
	} else if !f.Empty {
		m.search = m.newSearch(text, f.Volatile)
		m.list.follow()
	}
	m.list.reload()
	return nil
}

// filterText is the list's filter, or empty.
func (m *Model) filterText() string {
	if m.story != nil {
		return m.story.filter
	}
	if m.search == nil {
		return ""
	}
	return m.search.text
}

// listed returns the ids of the open story or of the filter's matches, in the list's order.
// It is nil if the list shows all events.
func (m *Model) listed() (ids []event.ID) {
	if m.search != nil {
		return m.search.ids(0, m.search.len())
	}
	if m.story != nil {
		for i := range m.list.rows {
			ids = append(ids, m.list.rows[i].ID)
		}
	}
	return ids
}

func (m *Model) promptFilter() tea.Cmd {
	before := m.filterText()
	m.ask(&prompt{
		label: "filter", hint: `type:invoice.*  state:failed  status:5xx  body.amount:>100  since:2h  -word`,
		edited: (*Model).setFilter,
		accepted: func(m *Model, text string) (tea.Cmd, error) {
			info, err := ops.CheckFilter(text)
			if info.Warning != "" {
				return showResult(pretty.Text(pretty.Warn, info.Warning), nil)(m), nil
			}
			return nil, err
		},
		cancelled: func(m *Model) { _ = m.setFilter(before) }, // it was parsed before
	}, before)
	return nil
}

// advanceSearch asks for the next page of whatever the search still lacks.
func (m *Model) advanceSearch() tea.Cmd {
	s := m.search
	for step := range m.searching {
		if s == nil || step.of.stopped || step.of != s && step.of != s.again {
			step.cancel()
		}
	}
	if s == nil {
		return nil
	}
	if s.again != nil && s.again.at == 0 {
		s = s.again
		m.search = s
		m.list.stale = true
	}
	if s.at == 0 && s.again == nil && s.volatile && s.revision != m.status.Revision && time.Now().After(s.expires) {
		s.again = m.newSearch(s.text, true)
	}
	return tea.Batch(m.scan(s), m.scan(s.again), m.scanNewer(s))
}

// scan takes the next step back through the events that were there when the search began.
func (m *Model) scan(s *search) tea.Cmd {
	if s == nil || s.busy || !s.scanning() {
		return nil
	}
	return m.searchStep(s, &s.busy, ops.Search{To: s.at, Backward: true}, func(m *Model, matches []event.ID, next event.ID) {
		firstMatches := len(s.older) == 0
		s.at = next
		s.older = append(s.older, matches...)
		if next == 0 {
			s.expires = time.Now().Add(5 * time.Since(s.started))
		}
		if s == m.search && (m.list.atStart || firstMatches) {
			m.list.stale = true
		}
	})
}

// scanNewer takes the next step through the events that have arrived since.
func (m *Model) scanNewer(s *search) tea.Cmd {
	to := m.status.Last
	if s.scanningNewer || s.stopped || to <= s.covered {
		return nil
	}
	return m.searchStep(s, &s.scanningNewer, ops.Search{From: s.covered + 1, To: to}, func(m *Model, matches []event.ID, next event.ID) {
		s.covered = to
		if next != 0 {
			s.covered = next - 1
		}
		s.newer = append(s.newer, matches...)
		m.list.stale = m.list.stale || len(matches) > 0
	})
}

// runningStep is a step of a search. It is cancelled once the screen has no use for that search.
type runningStep struct {
	of     *search
	cancel context.CancelFunc
}

// searchStep runs a step, and sets busy meanwhile.
func (m *Model) searchStep(s *search, busy *bool, step ops.Search, apply func(m *Model, matches []event.ID, next event.ID)) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	running := &runningStep{s, cancel}
	m.searching[running], *busy = true, true
	session := m.session()
	step.Filter = s.text
	step.Now = s.started
	return func() tea.Msg {
		matches, next, err := session.SearchStep(ctx, step)
		return change(func(m *Model) tea.Cmd {
			defer cancel()
			delete(m.searching, running)
			if *busy = false; err != nil && ctx.Err() != nil {
				m.list.stale = true
				return nil
			}
			if err != nil {
				s.stopped = true
				m.list.stale = true
				m.sayf(pretty.Bad, "the search stopped: %v", err)
				return nil
			}
			apply(m, matches, next)
			return nil
		})
	}
}

func (m *Model) promptFind() tea.Cmd {
	p := m.pager()
	start := p.Cursor
	errNotFound := errors.New("not found here")
	var asking *prompt
	missed := func(m *Model) {
		if asking.input.Err = errNotFound; m.prompt != asking {
			m.sayNotFound(p.Search)
		}
	}
	find := func(m *Model, text string) error {
		m.detail.seek = nil
		m.detail.seeking.stop()
		p.Search = text
		p.GoTo(start)
		first := func(p *widget.Pager) bool { return p.Find(0) }
		if text != "" && !m.seekLater(p, seek{doing: "finding", move: first, missed: missed}) && !first(p) {
			return errNotFound
		}
		return nil
	}
	asking = &prompt{
		label: "find", hint: "any letter case; afterwards n and N go to the next and the previous",
		edited:    find,
		accepted:  func(*Model, string) (tea.Cmd, error) { return nil, nil },
		cancelled: func(m *Model) { _ = find(m, "") },
	}
	m.ask(asking, "")
	return nil
}

func (m *Model) findNext(away int) tea.Cmd {
	p := m.pager()
	next := func(p *widget.Pager) bool { return p.Find(away) }
	missed := func(m *Model) { m.sayNotFound(p.Search) }
	if !m.seekLater(p, seek{doing: "finding", move: next, missed: missed}) && !next(p) {
		missed(m)
	}
	return nil
}

func (m *Model) sayNotFound(text string) { m.sayf(pretty.Warn, "%q is not found here", text) }
