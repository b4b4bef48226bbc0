package config

import (
	"errors"
	"fmt"
	"slices"

	"hookloupe/capture"
	"hookloupe/replay"
)

// targetTable is an [[endpoint.target]] table.
type targetTable struct {
	replay.TargetOptions
	where string
}

// addTarget adds an [[endpoint.target]] table to the endpoint above it.
func (doc *document) addTarget(t table) error {
	if len(doc.endpoints) == 0 {
		return fmt.Errorf(`%s: a target needs an [[endpoint]] above it; one with path = "/" takes every request`, t.where)
	}
	target := targetTable{where: t.where}
	for _, v := range t.settings {
		if err := target.set(v); err != nil {
			return fmt.Errorf("%s: %w", v.where, err)
		}
	}
	if target.Target == "" {
		return fmt.Errorf(`%s: the target has no address; add one, such as to = "localhost:3000/webhooks"`, t.where)
	}
	endpoint := &doc.endpoints[len(doc.endpoints)-1]
	endpoint.targets = append(endpoint.targets, target)
	return nil
}

func (t *targetTable) set(v setting) error {
	switch {
	case v.name == "header":
		return v.headers(&t.Headers)
	case v.name != "to" && v.name != "when":
		return errors.New("a target has only the keys to, when and header; put the endpoint's keys above its first [[endpoint.target]]")
	case len(v.values) != 1:
		return errOneValue
	case v.name == "when":
		return v.filter(&t.When)
	}
	t.Target = v.one()
	return nil
}

// applyTargets adds the endpoint's target tables to its own forward_to. They replace a top-level forward_to.
func (t endpointTable) applyTargets(e *capture.Endpoint) error {
	if len(t.targets) > 0 && !sets(t.settings, "forward-to") {
		e.Targets = nil
	}
	e.Targets = slices.Clone(e.Targets)
	for _, target := range t.targets {
		if slices.ContainsFunc(e.Targets, func(other string) bool { return targetName(other) == targetName(target.Target) }) {
			return fmt.Errorf("%s: the endpoint has this target already; list it once (in a filter, a comma means any of: type:a,b)",
				target.where)
		}
		e.Targets = append(e.Targets, target.Target)
		e.PerTarget = append(e.PerTarget, target.TargetOptions)
	}
	return nil
}

// targetName returns the name that all spellings of a target's address share. An
// invalid address is returned unchanged; the command that uses it reports the error.
func targetName(address string) string {
	sender, err := replay.NewSender(replay.Route{Targets: []string{address}})
	if err != nil {
		return address
	}
	defer sender.Close()
	return sender.Targets[0].Name
}
