package e2e

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

func TestScenariosSentThreeTimesAmongOthersGiveWholeSeparateStories(t *testing.T) {
	t.Parallel()
	scenarios := slices.Repeat([]string{
		"stripe/subscription", "stripe/failed-payment", "stripe/refund", "stripe/dispute", "github/pull-request", "shopify/order",
	}, 3)
	u := newUser(t)
	u.listen()
	// All runs have the same customer, repository or shop.
	var runs [][]logLine
	total := 0
	for i := 0; i < len(scenarios) || total < 200+3*len(runs[1]); i++ {
		args := []string{"send", "--scenario", scenarios[i%len(scenarios)]}
		if strings.HasPrefix(args[2], "stripe/") {
			args = append(args, "--set", `data.object.customer="cus_same"`)
		}
		u.run(args...)
		runs = append(runs, parseLines[logLine](t, u.run("list", "--json", "--filter", fmt.Sprint("id:>", total))))
		total += len(runs[i])
	}

	// They arrive again in a new database, in any order.
	sent, mixed := parseLines[request](t, u.run("export", "--reveal")), newUser(t)
	url, arrivedAs := mixed.listen().url, map[int]int{}
	for at, i := range rand.New(rand.NewPCG(14, 2)).Perm(total) {
		sent[i].URL, arrivedAs[i+1] = "/in", at+1
		require.Equal(t, 200, send(t, url, sent[i]))
	}
	for i, run := range runs[:len(scenarios)] {
		var want, got []int
		for _, e := range run {
			want = append(want, arrivedAs[e.ID])
		}
		start := want[i/6*(len(want)-1)/2] // the first, a middle and the last event
		for _, e := range parseLines[logLine](t, mixed.run("story", fmt.Sprint(start), "--json")) {
			got = append(got, e.ID)
		}
		assert.ElementsMatch(t, want, got, scenarios[i])
	}
}

func TestEveryCommandThatTakesIDsTakesAStory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	takers := 0
	var visit func(command ...string)
	visit = func(command ...string) {
		help := u.run(append(slices.Clone(command), "--help")...)
		if strings.Contains(help, " [IDS]") {
			takers++
			assert.Contains(t, help, "--story ID", command)
		}
		for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`).FindAllStringSubmatch(help, -1) {
			if match[1] != "help" && strings.Contains(help, " [command]") {
				visit(append(slices.Clone(command), match[1])...)
			}
		}
	}
	visit()
	assert.GreaterOrEqual(t, takers, 8)
}

func TestAnOpenStoryGrowsAsItsEventsArrive(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	term, cmd, url := u.listenOnScreen(120, 24, "-f", h.URL)
	update := func(id, status string, created int) {
		send(t, url, stripeEvent("whsec_story", fmt.Sprintf(`{"id":"evt_%d","type":"customer.subscription.updated","created":%[1]d,`+
			`"data":{"object":{"id":%q,"status":%q}}}`, 1_800_000_000+created, id, status), time.Now()))
	}
	update("sub_A", "past_due", 9)
	term.See("sub_A", "f story")
	term.Type("f")
	term.See("Story of sub_A", "1 event")
	update("sub_B", "trialing", 5)
	update("sub_A", "active", 1)
	term.See("2 events", "↯ arrived after 1", "status: active → past_due")
	assert.NotContains(t, term.Screen(), "sub_B")
	term.Type(termtest.Esc)
	term.See("Events 3", "sub_B")
	quit(t, term, cmd)
}
