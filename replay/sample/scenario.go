package sample

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"hookloupe/verify"
)

// Scenario is a sequence of events about one object, such as a subscription.
type Scenario struct {
	// Name is the provider and a word, as in stripe/refund.
	Name     string
	Provider string
	// About says in one line what happens.
	About string
	// Types has the type of each event, in order.
	Types []string

	steps []step
}

// Scenarios lists all scenarios, sorted by name.
func Scenarios() []Scenario {
	var all []Scenario
	for _, p := range catalog() {
		for name, data := range p.Scenarios {
			s := Scenario{Name: p.Name + "/" + name, Provider: p.Name, About: data.About, steps: data.Steps}
			for _, step := range data.Steps {
				s.Types = append(s.Types, step.Type)
			}
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b Scenario) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// FindScenario returns the scenario with the given name, in any letter case.
func FindScenario(name string) (Scenario, error) {
	var names []string
	for _, s := range Scenarios() {
		if strings.EqualFold(s.Name, name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Scenario{}, fmt.Errorf("there is no scenario %q; the nearest is %s, and 'hookloupe send --list' lists all",
		name, nearest(names, name))
}

// Requests returns the unsigned requests of a new run, which has ids of its own.
// The events' times are a second apart, since some providers count in whole
// seconds, and the last is now.
func (s Scenario) Requests(url string, now time.Time) ([]verify.Request, error) {
	start := now.Add(-time.Duration(len(s.steps)-1) * time.Second)
	var requests []verify.Request
	var run *run
	for i, step := range s.steps {
		at := start.Add(time.Duration(i) * time.Second)
		if run == nil {
			run = newRun(catalog()[s.Provider], at)
		}
		run.keep(&step.Keep, at)
		r, err := run.request(step.Type, &step.Once, url, at)
		if err != nil {
			return nil, err
		}
		requests = append(requests, r)
	}
	return requests, nil
}
