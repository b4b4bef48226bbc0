package ops

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"

	"hookloupe/replay/diagnose"
	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/storage/story"
	"hookloupe/ui/diff"
	"hookloupe/ui/internal/page"
)

// readPage turns the lines of an export into a page's content.
func (sel *Selection) readPage(ctx context.Context, lines io.Reader, stored requestDigests) (*page.Page, error) {
	session := sel.session.As(ViewFor(sel.session.view == Revealed))
	session.setService(nil) // the database has what the export left out
	var events []*page.Event
	for e, err := range archive.Read(lines) {
		if err != nil {
			return nil, err
		}
		if e.Subject = e.ReadSubject(session.schemes); strings.Contains(e.Subject.Name, event.Mask) {
			e.Subject.Name = "" // or else all redacted objects would be one
		}
		shown := &page.Event{Event: e, Cause: session.view.cause(e), Decisive: diagnose.Decisive(e)}
		events = append(events, shown)
	}
	if err := session.explainSignatures(ctx, events, stored); err != nil {
		return nil, err
	}
	groups, err := groupByStory(events, sel.story)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		if group.Story {
			if err := session.orderAndCompare(ctx, group); err != nil {
				return nil, err
			}
		}
	}
	return &page.Page{Groups: groups, Made: sel.made}, nil
}

// explainSignatures says why each signature fails, where it still fails as it did on arrival.
func (s *Session) explainSignatures(ctx context.Context, events []*page.Event, stored requestDigests) error {
	failed := slices.DeleteFunc(slices.Clone(events), func(e *page.Event) bool { return !e.Verdict.Failed() || !stored[requestDigest(e.Event)] })
	if len(failed) == 0 {
		return nil
	}
	senders, err := s.senders(ctx, "")
	if err != nil {
		return err
	}
	defer senders.Close()
	for _, e := range failed {
		if err := ctx.Err(); err != nil {
			return err
		}
		if now := s.verify(ctx, senders, e.Event); now.Verdict == e.Verdict {
			e.Signature = &now.Explained
		}
	}
	return nil
}

// groupByStory returns a group for each story that has several of the events, and last a
// group of the others. chosen is the story that the user selected, or nil.
func groupByStory(events []*page.Event, chosen *story.Story) (groups []*page.Group, err error) {
	var candidates []*page.Event
	for _, e := range events {
		if e.State != event.Refused && (e.Subject.Name != "" || chosen != nil) {
			candidates = append(candidates, e)
		}
	}
	mentioning := func(names []string) iter.Seq2[*event.Summary, error] {
		return func(yield func(*event.Summary, error) bool) {
			for _, e := range candidates {
				if mentionsAny(&e.Subject, names...) && !yield(&e.Summary, nil) {
					return
				}
			}
		}
	}
	reader := story.NewReader(mentioning)
	roots, sizes := map[*page.Event]story.Root{}, map[story.Root]int{}
	var chosenRoot story.Root
	// The chosen story's name comes from the database, so it is shown only if the export kept it.
	if chosen != nil && slices.ContainsFunc(candidates, func(e *page.Event) bool { return mentionsAny(&e.Subject, chosen.Root.Name) }) {
		chosenRoot = chosen.Root
	}
	for _, e := range candidates {
		root := chosenRoot
		if chosen == nil {
			if root, err = reader.RootOf(&e.Summary); err != nil {
				return nil, err
			}
		}
		roots[e] = root
		sizes[root]++
	}
	byRoot, others := map[story.Root]*page.Group{}, new(page.Group)
	for _, e := range events {
		group := others
		if root, found := roots[e]; found && (sizes[root] > 1 || chosen != nil) {
			if byRoot[root] == nil {
				byRoot[root] = &page.Group{Story: true, Root: root}
				groups = append(groups, byRoot[root])
			}
			group = byRoot[root]
		}
		group.Events = append(group.Events, e)
	}
	if len(others.Events) > 0 {
		groups = append(groups, others)
	}
	return groups, nil
}

// orderAndCompare puts a story in the provider's order, and compares each event with the
// previous one about its object.
func (s *Session) orderAndCompare(ctx context.Context, group *page.Group) error {
	byID, objects := map[event.ID]*page.Event{}, map[event.ID]string{}
	summaries := make([]event.Summary, len(group.Events))
	for i, e := range group.Events {
		byID[e.ID], summaries[i] = e, e.Summary
		request := e.Request()
		if object := s.schemes.SubjectScheme(e.Provider, &request).Object(&request); len(object) <= maxObjectSize {
			objects[e.ID] = object
		}
	}
	for i, step := range story.Order(summaries) {
		if err := ctx.Err(); err != nil {
			return err
		}
		e := byID[step.ID]
		group.Events[i], e.RepeatOf, e.ArrivedAfter = e, step.RepeatOf, step.ArrivedAfter
		if e.ComparedWith = step.RepeatOf; step.RepeatOf == 0 && e.Subject.Name != "" {
			e.ComparedWith = step.Previous
			for _, c := range s.view.fieldChanges(objects[step.Previous], objects[step.ID]) {
				e.Changes = append(e.Changes, page.Change{Field: c.Field, From: c.From, To: c.To})
			}
		}
		if earlier := byID[e.ComparedWith]; earlier != nil {
			e.Diff = diff.Compare(bodySide(earlier.Event), bodySide(e.Event), diff.Options{Reveal: s.view == Revealed})
		}
	}
	return nil
}

// bodySide leaves out the headers that differ in every request, such as the signature.
func bodySide(e *event.Event) diff.Side {
	side := diff.OfEvent(e)
	side.Headers = nil
	for _, h := range e.Headers {
		if strings.EqualFold(h.Name, "Content-Type") {
			side.Headers = append(side.Headers, h)
		}
	}
	return side
}
