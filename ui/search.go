package ui

import (
	"errors"
	"sort"
	"time"

	tea "charm.land/bubbletea/v2"

	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/filter"
	"hookloupe/ui/pretty"
)

// search is a filter at work. It scans from the newest event back, a page per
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
	// covered is the newest event that was looked at.
	covered       event.ID
	busy, stopped bool
	catchingUp    bool

	// States change, so a filter on them is scanned again: at this time, if
	// the store has moved on from this revision.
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

func (m *model) newSearch(text string, volatile bool) *search {
	last := m.status.Last
	return &search{text: text, started: time.Now(), volatile: volatile, first: m.status.First, last: last, at: last, covered: last, revision: m.status.Revision}
}

// setFilter starts a search, or ends it for an empty text.
func (m *model) setFilter(text string) error {
	f, err := filter.Parse(text, time.Now())
	if err != nil {
		return err
	}
	if m.search = nil; !f.Empty() {
		m.search = m.newSearch(text, f.Volatile())
		m.list.follow()
	}
	m.list.stale = true
	return nil
}

func (m *model) promptFilter() tea.Cmd {
	before := ""
	if m.search != nil {
		before = m.search.text
	}
	m.ask(&prompt{
		label: "filter", hint: `type:invoice.*  state:failed  status:5xx  body.amount:>100  since:2h  -word`,
		edited: (*model).setFilter,
		accepted: func(_ *model, text string) (tea.Cmd, error) {
			_, err := filter.Parse(text, time.Now())
			return nil, err
		},
		cancelled: func(m *model) { _ = m.setFilter(before) }, // it was parsed before
	}, before)
	return nil
}

// advanceSearch asks for the next page of whatever the search still lacks.
func (m *model) advanceSearch() tea.Cmd {
	s := m.search
	if s == nil {
		return nil
	}
	if s.again != nil && s.again.at == 0 {
		s, m.search, m.list.stale = s.again, s.again, true
	}
	if s.at == 0 && s.again == nil && s.volatile && s.revision != m.status.Revision && time.Now().After(s.expires) {
		s.again = m.newSearch(s.text, true)
	}
	return tea.Batch(m.scan(s), m.scan(s.again), m.catchUp(s))
}

func (m *model) scan(s *search) tea.Cmd {
	if s == nil || s.busy || !s.scanning() {
		return nil
	}
	s.busy = true
	return m.page(s, storage.Query{To: s.at, Backward: true}, func(m *model, page *storage.Page) {
		s.busy, s.at = false, page.Rest.To
		for i := range page.Events {
			s.older = append(s.older, page.Events[i].ID)
		}
		if !page.More {
			s.at, s.expires = 0, time.Now().Add(5*time.Since(s.started))
		}
		m.list.stale = m.list.stale || s == m.search && (m.list.atStart || len(s.older) == len(page.Events))
	})
}

func (m *model) catchUp(s *search) tea.Cmd {
	to := m.status.Last
	if s.catchingUp || s.stopped || to <= s.covered {
		return nil
	}
	s.catchingUp = true
	return m.page(s, storage.Query{From: s.covered + 1, To: to}, func(m *model, page *storage.Page) {
		if s.catchingUp, s.covered = false, to; page.More {
			s.covered = page.Rest.From - 1
		}
		for i := range page.Events {
			s.newer, m.list.stale = append(s.newer, page.Events[i].ID), true
		}
	})
}

func (m *model) page(s *search, q storage.Query, take func(*model, *storage.Page)) tea.Cmd {
	ctx, service := m.ctx, m.options.Service
	q.Filter, q.Now = s.text, s.started
	return func() tea.Msg {
		page, err := service.Page(ctx, q)
		return change(func(m *model) tea.Cmd {
			if err != nil {
				s.stopped = true
				m.sayf(pretty.Bad, "the search stopped: %v", err)
			} else {
				take(m, &page)
			}
			return nil
		})
	}
}

func (m *model) promptFind() tea.Cmd {
	p := m.pager()
	start := p.cursor
	look := func(_ *model, text string) error {
		p.search = text
		if p.goTo(start); text != "" && !p.find(0) {
			return errors.New("not found here")
		}
		return nil
	}
	m.ask(&prompt{
		label: "find", hint: "any letter case; afterwards n and N go to the next and the previous",
		edited:    look,
		accepted:  func(*model, string) (tea.Cmd, error) { return nil, nil },
		cancelled: func(m *model) { _ = look(m, "") },
	}, "")
	return nil
}

func (m *model) findNext(away int) tea.Cmd {
	if p := m.pager(); !p.find(away) {
		m.sayf(pretty.Warn, "%q is not found here", p.search)
	}
	return nil
}
