package ops

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Backlog is the project's events that have not reached one target.
type Backlog struct {
	// Target is the target's address, for display.
	Target         string
	Queued, Failed int

	session *Session
	target  string
	ids     []event.ID
}

// Backlog finds the events that are queued for a target, or have failed there.
func (s *Session) Backlog(ctx context.Context, target string) (*Backlog, error) {
	backlogs := map[string]*Backlog{}
	for e, err := range inspector.Events(ctx, s.service, storage.Query{Filter: "state:queued,failed"}) {
		if err != nil {
			return nil, err
		}
		for _, leg := range e.Legs {
			if leg.State == event.Delivered || !e.OwnedBy(s.project.Owner()) {
				continue
			}
			if backlogs[leg.Target] == nil {
				backlogs[leg.Target] = &Backlog{Target: s.view.Text(leg.Target), session: s, target: leg.Target}
			}
			backlogs[leg.Target].add(e.ID, leg.State)
		}
	}
	names := slices.Sorted(maps.Keys(backlogs))
	switch found := matchTargets(target, names); {
	case len(found) == 1:
		return backlogs[found[0]], nil
	case len(found) > 1:
		return nil, fmt.Errorf("%s could mean %s; give the whole address", target, strings.Join(found, " or "))
	case len(names) == 0:
		return nil, fmt.Errorf("this project has nothing queued for %s, or for any other target", target)
	default:
		return nil, fmt.Errorf("nothing is queued for %s; events wait for %s", target, strings.Join(names, " and "))
	}
}

func (b *Backlog) add(id event.ID, state event.State) {
	b.ids = append(b.ids, id)
	if state == event.Queued {
		b.Queued++
	} else {
		b.Failed++
	}
}

// matchTargets returns the names that the user's text can mean. It may be written as for
// -f, as a view masks it, or without its path.
func matchTargets(text string, names []string) []string {
	name, err := targetName(text)
	if err != nil {
		name = text // it may be an address that a later rule refuses
	}
	for _, same := range []func(string) bool{
		func(other string) bool { return other == name },
		func(other string) bool { return event.MaskText(other) == name },
		func(other string) bool { return verify.SplitURL(other).Origin == name },
	} {
		if found := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !same(n) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// targetName returns the address that a target's queue is stored under.
func targetName(text string) (string, error) {
	sender, err := replay.NewSender(replay.Route{Targets: []string{text}})
	if err != nil {
		return "", err
	}
	defer sender.Close()
	return sender.Targets[0].Name, nil
}

// CheckTarget reports what is wrong with the text of a target. It connects to nothing.
func CheckTarget(text string) error {
	_, err := targetName(text)
	return err
}

// Moved is the result of moving a backlog.
type Moved struct {
	// Events counts the events that were moved. Failed of them stay failed until they are retried.
	Events, Failed int
	To             string
	// Configured is false if nothing delivers to the new target yet.
	Configured bool
}

// Move gives the backlog to another target. If only one configured target has the
// host and port that to names, that target is meant.
func (b *Backlog) Move(ctx context.Context, to string) (Moved, error) {
	s := b.session
	name, err := targetName(to)
	if err != nil {
		return Moved{}, err
	}
	configured, err := s.configuredTargets(ctx)
	if err != nil {
		return Moved{}, err
	}
	found := matchTargets(to, configured)
	switch {
	case len(found) > 1:
		return Moved{}, fmt.Errorf("%s could mean %s; give the whole address", to, strings.Join(found, " or "))
	case len(found) == 1:
		name = found[0]
	}
	if name == b.target {
		return Moved{}, fmt.Errorf("the events already wait for %s; name another target", name)
	}
	moved := Moved{Failed: b.Failed, To: s.view.Text(name), Configured: len(found) == 1}
	moved.Events, err = inspector.Order{Action: inspector.Move, IDs: b.ids, From: b.target, To: name}.InBatches(ctx, s.service)
	return moved, err
}

func (s *Session) configuredTargets(ctx context.Context) (names []string, err error) {
	routes, err := s.routes(ctx)
	for _, route := range routes {
		for _, text := range route.Targets {
			if name, err := targetName(text); err == nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, err
}

// Drop takes the queued events off the target's queue, and returns how many that was.
// The events themselves are kept.
func (b *Backlog) Drop(ctx context.Context) (int, error) {
	return inspector.Order{Action: inspector.Drop, IDs: b.ids, From: b.target}.InBatches(ctx, b.session.service)
}
