package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/storage/story"
	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

// namePrefix marks a name that would otherwise be read as an event's id.
const namePrefix = "subject:"

// selectStory narrows the selection to the story that arg names: an event's id, "last" or a subject.
func (sel *Selection) selectStory(ctx context.Context, arg string) error {
	if sel.archive != nil {
		// A file has no index, and a story takes several passes.
		for e, err := range sel.unfiltered(idRange{from: 1, to: sel.last}).archiveEvents {
			if err != nil {
				return err
			}
			sel.archive.summaries = append(sel.archive.summaries, e.Summary)
		}
	}
	reader := sel.storyReader(ctx)
	var err error
	var root story.Root
	arg = strings.TrimSpace(arg)
	if strings.EqualFold(arg, "last") || strings.Trim(strings.TrimPrefix(arg, "#"), "0123456789") == "" {
		root, err = sel.rootOfEvent(ctx, reader, arg)
	} else {
		root, err = sel.rootNamed(ctx, reader, strings.TrimPrefix(arg, namePrefix))
	}
	if err == nil {
		err = sel.readStory(reader, root)
	}
	if err == nil && len(sel.story.Steps) == 0 {
		return onlyRefusedError(root.Name)
	}
	return adviseOnSize(err)
}

func adviseOnSize(err error) error {
	if errors.Is(err, story.ErrTooLarge) {
		return fmt.Errorf("%w; start at an object within it, or list its events with the filter subject:NAME", err)
	}
	return err
}

func onlyRefusedError(name string) error {
	return fmt.Errorf("every event about %s was refused, so it has no story; 'hookloupe explain --filter state:refused' says why", name)
}

func (sel *Selection) readStory(reader *story.Reader, root story.Root) (err error) {
	if sel.story, err = reader.Read(root); err != nil {
		return err
	}
	ids := make([]event.ID, len(sel.story.Steps))
	for i := range ids {
		ids[i] = sel.story.Steps[i].ID
	}
	sel.ranges = rangesOf(ids)
	return nil
}

// unfiltered returns a selection of the given ids, from the same database or file.
func (sel *Selection) unfiltered(ranges ...idRange) *Selection {
	other := *sel
	other.ranges, other.filter, other.filterText, other.story = ranges, emptyFilter(), "", nil
	return &other
}

func (sel *Selection) storyReader(ctx context.Context) *story.Reader {
	return story.NewReader(func(names []string) iter.Seq2[*event.Summary, error] { return sel.mentioning(ctx, names, false) })
}

// mentioning gives the events that mention any of the names: the refused ones, or all the others.
func (sel *Selection) mentioning(ctx context.Context, names []string, refused bool) iter.Seq2[*event.Summary, error] {
	return func(yield func(*event.Summary, error) bool) {
		if sel.archive != nil {
			for i := range sel.archive.summaries {
				e := &sel.archive.summaries[i]
				if (e.State == event.Refused) == refused && mentionsAny(&e.Subject, names...) && !yield(e, nil) {
					return
				}
			}
			return
		}
		q := storage.Query{Mentions: names, To: sel.last}
		if refused {
			q.Filter = "state:refused"
		}
		for e, err := range inspector.Events(ctx, sel.session.service, q) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(&e.Summary, nil) {
				return
			}
		}
	}
}

func mentionsAny(subject *verify.Subject, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return subject.Name == name || slices.Contains(subject.Related, name) || slices.Contains(subject.Parts, name)
	})
}

func (sel *Selection) rootOfEvent(ctx context.Context, reader *story.Reader, arg string) (story.Root, error) {
	id, err := parseID(arg, sel.last)
	if err != nil {
		return sel.rootNumbered(ctx, reader, arg, err)
	}
	for e, err := range sel.unfiltered(idRange{from: id, to: id}).events(ctx, storage.Query{}) {
		if err != nil {
			return story.Root{}, err
		}
		switch related := sel.session.view.summary(e.Summary).Subject.Related; {
		case e.Subject.Name != "":
			return reader.RootOf(&e.Summary)
		case len(related) > 0:
			return story.Root{}, fmt.Errorf("event %d is not about one object; name one that it refers to, as in 'hookloupe story %s'",
				id, related[0])
		default:
			return story.Root{}, fmt.Errorf("event %d has no subject, so it is in no story; "+
				"to say which field names its object, set subject in a [[scheme]]", id)
		}
	}
	if sel.archive != nil {
		return sel.rootNumbered(ctx, reader, arg, fmt.Errorf("%s has no event %d", sel.archive.name, id))
	}
	if err := damageError(sel.unfiltered(idRange{from: id, to: id}).damaged()); err != nil {
		return story.Root{}, err
	}
	return sel.rootNumbered(ctx, reader, arg, inspector.NoEvent(id))
}

// rootNumbered returns the object whose name is a number that is no event's id, or else noEvent.
func (sel *Selection) rootNumbered(ctx context.Context, reader *story.Reader, number string, noEvent error) (story.Root, error) {
	if candidates, err := reader.Named(number); err != nil || len(candidates) == 0 {
		return story.Root{}, cmp.Or(err, noEvent)
	}
	return sel.rootNamed(ctx, reader, number)
}

func (sel *Selection) rootNamed(ctx context.Context, reader *story.Reader, name string) (story.Root, error) {
	candidates, err := reader.Named(name)
	switch {
	case err != nil:
		return story.Root{}, err
	case len(candidates) == 1:
		return candidates[0].Root, nil
	case len(candidates) > 1:
		var choices []string
		for _, c := range candidates[:min(len(candidates), 5)] {
			choices = append(choices, strings.Join(strings.Fields(fmt.Sprintf("%d for %s %s", c.Event, c.Provider, c.Name)), " "))
		}
		return story.Root{}, fmt.Errorf("%s is in %s; give an event's id instead: %s",
			name, pretty.Count(len(candidates), "separate object"), strings.Join(choices, ", "))
	}
	for _, err := range sel.mentioning(ctx, []string{name}, true) {
		return story.Root{}, cmp.Or(err, onlyRefusedError(name))
	}
	return story.Root{}, fmt.Errorf("no event is about %q; write the whole name, in its own letter case, "+
		"or give the id of one of its events, which 'hookloupe list' shows", name)
}

// StoryRoot returns the object whose story an event is in.
func (s *Session) StoryRoot(ctx context.Context, id event.ID) (story.Root, error) {
	sel, err := s.Select(ctx, Selector{Story: fmt.Sprint(id)})
	if err != nil {
		return story.Root{}, err
	}
	return sel.story.Root, nil
}

// SelectStory selects the events that are now in root's story and match the filter.
func (s *Session) SelectStory(ctx context.Context, root story.Root, filter string) (*Selection, error) {
	sel, err := s.Select(ctx, Selector{Filter: filter})
	if err != nil {
		return nil, err
	}
	sel.explicit = true
	return sel, adviseOnSize(sel.readStory(sel.storyReader(ctx), root))
}

// archiveStory gives the selected events of a file in the story's order.
func (sel *Selection) archiveStory(yield func(selected, error) bool) {
	events := map[event.ID]selected{}
	for e, err := range sel.archiveEvents {
		if err != nil {
			yield(selected{}, err)
			return
		}
		events[e.ID] = e
	}
	for i := range sel.story.Steps {
		if e, matches := events[sel.story.Steps[i].ID]; matches && !yield(e, nil) {
			return
		}
	}
}

// newerInStory narrows newer, a copy of sel, to the events that have joined the story since.
// They include older events that a new one has linked to it.
func (sel *Selection) newerInStory(ctx context.Context, newer *Selection) error {
	if err := newer.readStory(newer.storyReader(ctx), sel.story.Root); err != nil {
		return adviseOnSize(err)
	}
	var joined []event.ID
	for i := range newer.story.Steps {
		id := newer.story.Steps[i].ID
		if !slices.ContainsFunc(sel.story.Steps, func(s story.Step) bool { return s.ID == id }) {
			joined = append(joined, id)
		}
	}
	newer.ranges = rangesOf(joined)
	return nil
}
