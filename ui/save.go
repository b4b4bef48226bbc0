package ui

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/export"
	"hookloupe/ui/pretty"
)

// promptExport saves the marked events, else what the filter found, else the current one.
func (m *model) promptExport() tea.Cmd {
	ids := m.chosen()
	if len(m.marks) == 0 && m.search != nil && m.search.len() > 0 {
		ids = m.search.ids(0, m.search.len())
	}
	m.ask(&prompt{
		label: "export " + pretty.Count(len(ids), "event") + " to", hint: "a .jsonl archive, a .har file, or a .sh script of curl commands",
		accepted: func(_ *model, path string) (tea.Cmd, error) {
			if path == "" {
				return nil, errors.New("name a file")
			}
			return func() tea.Msg {
				_, err := os.Stat(path)
				return change(func(m *model) tea.Cmd {
					if err != nil {
						return m.export(ids, path)
					}
					m.question = &question{text: path + " exists. Replace it?", yes: func(m *model) tea.Cmd { return m.export(ids, path) }}
					return nil
				})
			}, nil
		},
	}, "events.jsonl")
	return nil
}

func (m *model) export(ids []event.ID, path string) tea.Cmd {
	service, options := m.options.Service, export.Options{Format: archive.FormatOf(path), Reveal: m.options.Reveal && !m.private}
	return m.start("exporting", len(ids), func(ctx context.Context, j *job) change {
		saved, err := export.ToFile(path, func(yield func(*event.Event, error) bool) {
			for batch := range slices.Chunk(ids, 500) {
				for e, err := range inspector.Events(ctx, service, storage.Query{IDs: batch, Whole: true}) {
					if j.done.Add(1); !yield(e, err) {
						return
					}
				}
			}
		}, options)
		if err != nil {
			return report(nil, err)
		}
		return report(pretty.Textf(pretty.Good, "exported %s to %s  ", pretty.Count(saved.Events, "event"), path).Add(pretty.Warn, strings.Join(saved.Notes(), "; ")), nil)
	})
}
