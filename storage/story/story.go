// Package story follows one object through its events. It reads only their subjects, and
// does no I/O of its own.
package story

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"hookloupe/storage/event"
)

// MaxEvents is the most events that are read for one story.
const MaxEvents = 2000

// ErrTooLarge is the error for a story that would exceed MaxEvents.
var ErrTooLarge = fmt.Errorf("the story has more than %d events", MaxEvents)

// Source gives the events whose subject mentions any of the names, without the refused
// ones. An error is the last item.
type Source func(names []string) iter.Seq2[*event.Summary, error]

// Root is the object that a story is about. A name means nothing outside its provider.
type Root struct {
	Provider, Name string
}

// Story is the events of an object, and of the objects that hang from it.
type Story struct {
	Root Root
	// Steps is in the provider's order.
	Steps []Step
	// Above maps each object that has an event, except the root, to the nearest such object
	// that it hangs from, or else to the root.
	Above map[string]string
	// Objects has the sorted names of all the story's objects, even those without an event.
	Objects []string
}

// Reader finds stories. It asks its source about each name only once, so a new
// Reader is needed to see new events.
type Reader struct {
	source Source
	// mentions has an entry for each name that the source was asked about.
	mentions map[string][]*event.Summary
	events   map[event.ID]*event.Summary
	// parents has the first parent that an event gave for each object.
	parents map[Root]string
}

// NewReader returns a reader of source's events.
func NewReader(source Source) *Reader {
	return &Reader{
		source: source, mentions: map[string][]*event.Summary{}, events: map[event.ID]*event.Summary{}, parents: map[Root]string{},
	}
}

// load reads the events that mention any of the names.
func (r *Reader) load(names ...string) error {
	asked := map[string]bool{}
	for _, name := range names {
		if _, known := r.mentions[name]; !known {
			asked[name], r.mentions[name] = true, nil
		}
	}
	if len(asked) == 0 {
		return nil
	}
	for e, err := range r.source(slices.Sorted(maps.Keys(asked))) {
		if err != nil {
			return err
		}
		if r.events[e.ID] = e; len(r.events) > MaxEvents {
			return ErrTooLarge
		}
		subject := &e.Subject
		if object := (Root{e.Provider, subject.Name}); r.parents[object] == "" {
			r.parents[object] = subject.Parent
		}
		for _, name := range slices.Concat([]string{subject.Name}, subject.Related, subject.Parts) {
			if asked[name] {
				r.mentions[name] = append(r.mentions[name], e)
			}
		}
	}
	return nil
}

// Read returns the story of root: the events whose subject is, or refers to, one of its
// objects. Each of those events adds its subject and that subject's parts to the objects.
func (r *Reader) Read(root Root) (*Story, error) {
	if err := r.load(root.Name); err != nil {
		return nil, err
	}
	c := closure{Reader: r, root: root, objects: map[string]bool{root.Name: true}, owners: map[string]bool{}}
	for _, e := range r.mentions[root.Name] {
		if e.Provider == root.Provider && e.Subject.Name == root.Name {
			for _, name := range e.Subject.Related {
				c.owners[name] = true
			}
		}
	}
	members := map[event.ID]*event.Summary{}
	for added := []string{root.Name}; len(added) > 0; {
		if err := r.load(added...); err != nil {
			return nil, err
		}
		added = nil
		for id, e := range r.events {
			if members[id] == nil && c.admits(e) {
				members[id] = e
				added = append(added, c.newObjects(e)...)
			}
		}
		// The objects change only between rounds, so the order of the map does not matter.
		for _, name := range added {
			c.objects[name] = true
		}
	}
	s := &Story{Root: root, Objects: slices.Sorted(maps.Keys(c.objects))}
	events := make([]event.Summary, 0, len(members))
	for _, e := range members {
		events = append(events, *e)
	}
	s.Steps = Order(events)
	s.Above = c.tree(s.Steps)
	return s, nil
}

// closure is a story that is being collected.
type closure struct {
	*Reader
	root    Root
	objects map[string]bool
	// owners are what the root itself refers to, such as its customer. Following one would
	// bring in its other objects.
	owners map[string]bool
}

func (c *closure) has(name string) bool { return c.objects[name] }

func (c *closure) admits(e *event.Summary) bool {
	subject := &e.Subject
	switch {
	case e.Provider != c.root.Provider:
		return false
	case subject.Name == c.root.Name || slices.Contains(subject.Related, c.root.Name):
		return true
	default:
		return (c.has(subject.Name) || slices.ContainsFunc(subject.Related, c.has)) && !c.belongsToSibling(e)
	}
}

// belongsToSibling reports whether e is about, or hangs from, another object of the root's
// kind. Such an event only shares something with the story, as the checks of two pull
// requests share a commit.
func (c *closure) belongsToSibling(e *event.Summary) bool {
	kind := kindOf(c.root.Name)
	isSibling := func(name string) bool { return kind != "" && kindOf(name) == kind && !c.has(name) }
	if isSibling(e.Subject.Name) && !c.has(e.Subject.Parent) {
		return true
	}
	name := e.Subject.Parent
	for range maxDepth {
		if name == "" || c.has(name) || isSibling(name) {
			break
		}
		name = c.parents[Root{c.root.Provider, name}]
	}
	return isSibling(name)
}

// kindOf returns what names of one kind of object have in common: "sub_" for sub_1Qx4, and
// "acme/shop#" for acme/shop#12. It is empty if the name does not show its kind.
func kindOf(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); stem != name && strings.TrimRight(stem, "#!/") != stem {
		return stem
	}
	if strings.Contains(name, "/") {
		return ""
	}
	return name[:strings.LastIndexByte(name, '_')+1]
}

func (c *closure) newObjects(e *event.Summary) []string {
	if e.Subject.Name == "" || c.owners[e.Subject.Name] && !c.has(e.Subject.Name) {
		return nil
	}
	return slices.DeleteFunc(append([]string{e.Subject.Name}, e.Subject.Parts...), c.has)
}

// tree returns Story.Above.
func (c *closure) tree(steps []Step) map[string]string {
	above := map[string]string{}
	link := func(name, to string) {
		if name == "" || name == c.root.Name || above[name] != "" || !c.has(to) {
			return
		}
		for ancestor := to; ancestor != ""; ancestor = above[ancestor] {
			if ancestor == name {
				return
			}
		}
		above[name] = to
	}
	// The first link wins, so the surest kind comes first.
	hasEvent := map[string]bool{}
	for i := range steps {
		subject := &steps[i].Subject
		hasEvent[subject.Name] = true
		link(subject.Name, subject.Parent)
	}
	for i := range steps {
		for _, name := range steps[i].Subject.Related {
			link(steps[i].Subject.Name, name)
		}
	}
	for i := range steps {
		for _, part := range steps[i].Subject.Parts {
			link(part, steps[i].Subject.Name)
		}
	}
	shown := map[string]string{}
	for name := range hasEvent {
		if name == "" || name == c.root.Name {
			continue
		}
		to := above[name]
		for to != "" && !hasEvent[to] {
			to = above[to]
		}
		if shown[name] = to; to == "" {
			shown[name] = c.root.Name
		}
	}
	return shown
}
