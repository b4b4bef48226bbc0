package story

import (
	"cmp"
	"slices"

	"hookloupe/storage/event"
)

// maxDepth bounds a chain of parents, which a sender could make endless.
const maxDepth = 16

// Candidate is an object that a name can mean, with the first event that mentions it.
type Candidate struct {
	Root
	Event event.ID
}

// Named returns the objects that have a name, one for each provider. A name that events
// only list as a part of an object, such as the short key of an issue, means that object.
func (r *Reader) Named(name string) ([]Candidate, error) {
	if err := r.load(name); err != nil {
		return nil, err
	}
	var found, wholes []Candidate
	for _, e := range r.mentions[name] {
		list, root := &found, Root{e.Provider, name}
		if e.Subject.Name != name && !slices.Contains(e.Subject.Related, name) {
			list, root.Name = &wholes, e.Subject.Name
		}
		if !slices.ContainsFunc(*list, func(c Candidate) bool { return c.Root == root }) {
			*list = append(*list, Candidate{root, e.ID})
		}
	}
	if len(found) == 0 {
		return wholes, nil
	}
	return found, nil
}

// RootOf returns the object whose story e is in: its subject, or the highest object that
// the subject belongs to. e must have a subject.
func (r *Reader) RootOf(e *event.Summary) (Root, error) {
	c := climb{Reader: r, provider: e.Provider, tops: map[string]string{}}
	if e.Subject.Parent != "" {
		r.parents[Root{e.Provider, e.Subject.Name}] = e.Subject.Parent
	}
	top, err := c.top(e.Subject.Name, 0)
	return Root{e.Provider, top}, err
}

type climb struct {
	*Reader
	provider string
	// tops is empty for a name whose climb is under way.
	tops map[string]string
}

// top returns the highest object above name, or "" if the climb has come round to name again.
// An object without a parent belongs to those that list it as a part, if they have one top.
func (c *climb) top(name string, depth int) (string, error) {
	if top, seen := c.tops[name]; seen {
		return top, nil
	}
	if depth == maxDepth {
		return name, nil
	}
	c.tops[name] = ""
	if err := c.load(name); err != nil {
		return "", err
	}
	var above []string
	if parent := c.parents[Root{c.provider, name}]; parent != "" {
		above = []string{parent}
	} else {
		for _, e := range c.mentions[name] {
			if e.Provider == c.provider && slices.Contains(e.Subject.Parts, name) {
				above = append(above, e.Subject.Name)
			}
		}
	}
	found := ""
	for _, next := range above {
		top, err := c.top(next, depth+1)
		if err != nil {
			return "", err
		}
		if found != "" && top != "" && top != found {
			found = name // it is shared
			break
		}
		found = cmp.Or(found, top)
	}
	c.tops[name] = cmp.Or(found, name)
	return c.tops[name], nil
}
