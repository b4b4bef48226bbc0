package diagnose

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay"
	"hookloupe/storage/event"
)

// simulatedHandler returns the status for the nth request, from 1, given the name of its variant.
type simulatedHandler func(n int, name string) int

func simulatedVariants() (variants []variant) {
	for i := range maxVariants {
		variants = append(variants, variant{kind: otherSecret, detail: fmt.Sprint("env:S", i)})
	}
	return variants
}

// simulate probes an event that got a 400, with as many variants as a probe can have.
func simulate(t *testing.T, random *rand.Rand, variants []variant, respond simulatedHandler) *event.Event {
	e := &event.Event{Deliveries: []event.Delivery{{Trigger: event.ByQueue, Status: 400}}}
	err := experiment(e, variants, random, func(v variant) (replay.Result, error) {
		d := event.Delivery{Trigger: event.ByProbe, Probe: v.name(), Status: respond(len(e.Deliveries), v.name())}
		e.Deliveries = append(e.Deliveries, d)
		return replay.Result{Delivery: d}, nil
	})
	require.NoError(t, err)
	require.LessOrEqual(t, len(e.Deliveries)-1, MaxRequests)
	return e
}

func statusIf(accept bool) int {
	if accept {
		return 200
	}
	return 400
}

func TestAHandlerThatAcceptsAtRandomRarelyGivesAProof(t *testing.T) {
	const runs = 6000
	random, variants := rand.New(rand.NewPCG(1, 1)), simulatedVariants()
	for _, p := range []float64{0, 0.05, 2.0 / 15, 0.25, 0.5, 0.9} {
		proofs := 0
		for range runs {
			if At(simulate(t, random, variants, func(int, string) int { return statusIf(random.Float64() < p) }), 0).Proven {
				proofs++
			}
		}
		t.Logf("p = %.2f: %d false proofs in %d", p, proofs, runs)
		assert.LessOrEqual(t, proofs, runs/350, "p = %.2f", p)
	}
}

func TestNoPatternInTimeGivesAProof(t *testing.T) {
	random, variants := rand.New(rand.NewPCG(2, 2)), simulatedVariants()
	for period := 1; period <= 16; period++ {
		for phase := range period {
			for name, accepts := range map[string]func(n int) bool{
				"every Nth":         func(n int) bool { return n%period == phase },
				"all but every Nth": func(n int) bool { return n%period != phase },
				"fixed meanwhile":   func(n int) bool { return n > phase },
				"up for a while":    func(n int) bool { return phase < n && n <= period+1 },
			} {
				for range 20 {
					e := simulate(t, random, variants, func(n int, _ string) int { return statusIf(accepts(n)) })
					require.False(t, At(e, 0).Proven, "%s: period %d, phase %d", name, period, phase)
				}
			}
		}
	}
}

func TestEveryScheduleIsAsLikelyAndNoneIsEven(t *testing.T) {
	random, counts := rand.New(rand.NewPCG(3, 3)), map[[repeats + controls]bool]int{}
	for range 84 * 200 {
		counts[schedule(random)]++
	}
	require.Len(t, counts, 84)
	for places, n := range counts {
		early := slices.Index(places[:], true)
		assert.NotEqual(t, early, slices.Index(places[early+1:], true))
		assert.InDelta(t, 200, n, 60)
	}
}

func TestAHandlerThatRemembersEvents(t *testing.T) {
	random, variants := rand.New(rand.NewPCG(4, 4)), simulatedVariants()
	last := variants[maxVariants-1].name()
	for _, duplicate := range []int{200, 400, 409} {
		for _, c := range []struct {
			name string
			// passes is the handler's own test, and dedupsFirst says that it comes second.
			passes              simulatedHandler
			dedupsFirst, proven bool
		}{
			{"verifies, then deduplicates", func(_ int, name string) int { return statusIf(name == last) }, false, duplicate != 400},
			{"deduplicates, then verifies", func(_ int, name string) int { return statusIf(name == last) }, true, false},
			{"fails at random until it has the event", func(int, string) int { return statusIf(random.IntN(4) == 0) }, true, false},
		} {
			for range 100 {
				seen := false
				e := simulate(t, random, variants, func(n int, name string) int {
					status := c.passes(n, name)
					if seen && (c.dedupsFirst || status == 200) {
						return duplicate
					}
					seen = seen || status == 200
					return status
				})
				require.Equal(t, c.proven, At(e, 0).Proven, "%s, with %d", c.name, duplicate)
			}
		}
	}
}

func TestAProofNeedsAllOfItsDeliveries(t *testing.T) {
	variants := simulatedVariants()
	whole := simulate(t, rand.New(rand.NewPCG(5, 5)), variants, func(_ int, name string) int { return statusIf(name == variants[1].name()) })
	proof := At(whole, 0)
	assert.True(t, proof.Proven)
	assert.Equal(t, OtherSecret, proof.Cause)
	assert.Contains(t, proof.Summary, "env:S1")

	changed := func(change func(e *event.Event)) Finding {
		e := &event.Event{Deliveries: slices.Clone(whole.Deliveries)}
		change(e)
		return At(e, Decisive(e))
	}
	for n := 1; n < len(whole.Deliveries); n++ {
		assert.False(t, changed(func(e *event.Event) { e.Deliveries = e.Deliveries[:n] }).Proven, "stopped after %d", n)
	}
	for name, change := range map[string]func(e *event.Event){
		"it failed in another way":    func(e *event.Event) { e.Deliveries[0].Status = 500 },
		"it failed at another target": func(e *event.Event) { e.Deliveries[0].Target = "http://localhost:1" },
		"an edited copy failed":       func(e *event.Event) { e.Deliveries[0].Trigger = event.ByEdit },
		"it failed after the probe":   func(e *event.Event) { e.Deliveries = append(e.Deliveries, e.Deliveries[0]) },
	} {
		assert.False(t, changed(change).Proven, name)
	}
	assert.Equal(t, proof, changed(func(e *event.Event) {
		e.Deliveries = append(e.Deliveries, event.Delivery{Trigger: event.ByProbe, Probe: unchanged, Status: 200})
	}), "fixing the handler does not change why it failed")
}
