package ui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/ui/editor"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// senders returns the routes, to their usual targets or else to the given one.
// The caller closes them.
func (o *Options) senders(ctx context.Context, target string) (replay.Senders, error) {
	routes, err := o.Routes(ctx)
	if err != nil {
		return nil, err
	}
	for i := range routes {
		if target != "" {
			routes[i].Targets, routes[i].Options.Headers = []string{target}, nil // the usual target's headers may be its credentials
		}
	}
	return replay.NewSenders(routes)
}

func (m *model) replay(target string) tea.Cmd { return m.send(m.chosen(), target, nil) }

// send replays the events in order. edit, if set, changes a copy of each first.
func (m *model) send(ids []event.ID, target string, edit func(verify.Request) (verify.Request, error)) tea.Cmd {
	options, doing, private := m.options, "replaying", m.private
	if len(ids) == 1 {
		doing = fmt.Sprintf("replaying #%d", ids[0])
	}
	return m.start(doing, len(ids), func(ctx context.Context, j *job) change {
		senders, err := options.senders(ctx, target)
		if err != nil {
			return report(nil, err)
		}
		defer senders.Close()
		var last pretty.Line
		var failed, skipped int
		for _, id := range ids {
			e, err := inspector.Event(ctx, options.Service, id)
			if err != nil {
				return report(nil, err)
			}
			if j.done.Add(1); e.State == event.Refused && len(ids) > 1 {
				skipped++
				continue
			}
			results, err := sendOne(ctx, options.Service, senders, e, edit)
			if errors.Is(err, inspector.ErrNoTarget) && len(ids) == 1 {
				return func(m *model) tea.Cmd { return m.askTarget(ids, edit) }
			} else if err != nil {
				return report(nil, err)
			}
			worst := &results[0]
			for i := range results {
				if !results[i].OK() {
					worst, failed = &results[i], failed+1
				}
			}
			last = pretty.Replayed(&options.visible(&event.Event{Summary: e.Summary}, private).Summary, worst)
		}
		if len(ids) > 1 {
			last = tally(len(ids)-skipped, failed, skipped)
		}
		return report(last, nil)
	})
}

func sendOne(ctx context.Context, service inspector.Service, senders replay.Senders, e *event.Event, edit func(verify.Request) (verify.Request, error)) ([]replay.Result, error) {
	job := replay.Job{Event: e}
	if edit != nil {
		edited, err := edit(e.Request())
		if err != nil {
			return nil, err
		}
		job.Edited = &edited
	}
	return inspector.Replay(ctx, service, senders, job)
}

func tally(sent, failed, skipped int) pretty.Line {
	line := pretty.Text(pretty.Plain, "replayed "+pretty.Count(sent, "event")+": ")
	if failed == 0 {
		line = line.Add(pretty.Good, "all accepted")
	} else {
		line = line.Addf(pretty.Bad, "%d not accepted", failed)
	}
	if skipped > 0 {
		line = line.Addf(pretty.Warn, "; %d refused on arrival, and not sent", skipped)
	}
	return line
}

func (m *model) promptTarget() tea.Cmd { return m.askTarget(m.chosen(), nil) }

func (m *model) askTarget(ids []event.ID, edit func(verify.Request) (verify.Request, error)) tea.Cmd {
	m.ask(&prompt{
		label: "replay to", hint: "a port, localhost:3000/hooks, a URL, or exec:COMMAND",
		accepted: func(m *model, target string) (tea.Cmd, error) {
			sender, err := replay.NewSender(replay.Route{Targets: []string{target}})
			if err != nil {
				return nil, err
			}
			sender.Close()
			m.lastTarget = target
			return m.send(ids, target, edit), nil
		},
	}, m.lastTarget)
	return nil
}

func (m *model) promptSet() tea.Cmd {
	ids, path := m.chosen(), "body."
	if p := &m.detail.pager; m.inDetail && p.doc != nil && p.doc.Path(p.cursor) != "" {
		path = p.doc.Path(p.cursor) + "="
	}
	m.ask(&prompt{
		label: "set", hint: `PATH=JSON, such as body.amount=0 or header.x-tag="b"; the original stays as it is`,
		accepted: func(m *model, text string) (tea.Cmd, error) {
			assignment, err := editor.Parse(text)
			if err != nil {
				return nil, err
			}
			return m.send(ids, "", func(r verify.Request) (verify.Request, error) { return editor.Set(r, assignment) }), nil
		},
	}, path)
	return nil
}

// edit opens the body in the user's editor. A draft that could not be sent is
// opened again, so that no typing is lost.
func (m *model) edit() tea.Cmd {
	id := m.list.current().ID
	if m.private {
		m.sayf(pretty.Warn, "the editor would show what is masked; press * first, or set one field with E")
		return nil
	}
	if m.draft != nil && m.draftOf == id {
		return m.openEditor()
	}
	return m.withEvent(func(e *event.Event) change {
		draft, err := editor.NewDraft(e.Request())
		if err != nil {
			return report(nil, err)
		}
		return func(m *model) tea.Cmd {
			m.discardDraft()
			m.draft, m.draftOf = draft, id
			return m.openEditor()
		}
	})
}

func (m *model) openEditor() tea.Cmd {
	draft, id := m.draft, m.draftOf
	cmd, err := draft.Command()
	if err != nil {
		return report(nil, err)(m)
	}
	m.list.leave(m.status.Last)
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		if err != nil {
			return report(nil, fmt.Errorf("the editor ended with %w, so nothing was sent", err))
		}
		edited, err := draft.Read()
		if err != nil && !errors.Is(err, editor.ErrCancelled) {
			return report(nil, fmt.Errorf("%w; e opens it again", err))
		}
		return change(func(m *model) tea.Cmd {
			if m.discardDraft(); err != nil {
				return report(nil, err)(m)
			}
			return m.send([]event.ID{id}, "", func(verify.Request) (verify.Request, error) { return edited, nil })
		})
	})
}

func (m *model) discardDraft() {
	if m.draft != nil {
		m.draft.Discard()
		m.draft = nil
	}
}
