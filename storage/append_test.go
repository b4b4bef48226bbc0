package storage

import (
	"flag"
	"log"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// TestMain seeds the property tests, unless the command line overrides that, and fails
// the run if a goroutine outlives the tests.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "50", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	goleak.VerifyTestMain(m)
}

// noise returns bytes that do not compress.
func noise(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func TestEveryByteComesBack(t *testing.T) {
	f := newFixture(t, Options{})
	raw := rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) })
	rapid.Check(t, func(t *rapid.T) {
		a := arrival(0, raw.Draw(t, "body"))
		e := &a.Event
		for _, text := range []*string{&e.Method, &e.URL, &e.Remote, &e.Provider, &e.Type, &e.EventID, &e.Reason} {
			*text = raw.Draw(t, "text")
		}
		for range rapid.IntRange(0, 5).Draw(t, "headers") {
			e.Headers = append(e.Headers, verify.Header{Name: raw.Draw(t, "name"), Value: raw.Draw(t, "value")})
		}
		e.Verdict = rapid.SampledFrom(verify.Verdicts).Draw(t, "verdict")
		e.ReceivedAt = time.Unix(rapid.Int64Range(yearOne, 253402300799).Draw(t, "s"),
			rapid.Int64Range(0, 999_999_999).Draw(t, "ns")).UTC()

		summary, err := f.Append(a)
		require.NoError(t, err)
		got, err := f.Event(summary.ID)
		require.NoError(t, err)
		e.ID, e.State = summary.ID, event.Captured
		require.Equal(t, e.Summary, summary)
		require.Equal(t, e.Summary, got.Summary)
		require.Equal(t, e.Remote, got.Remote)
		require.True(t, e.Request().Equal(got.Request()))
	})
}

func TestLargeValuesAndDeliveriesComeBack(t *testing.T) {
	f := newFixture(t, Options{})
	for _, size := range []int{1, largeValue - 64, largeValue, 2 << 20} {
		body := noise(size)
		id := f.add(arrival(0, string(body))).ID
		first := event.Delivery{
			At: noon, Target: "a", Trigger: event.ByEdit, Resigned: true, Status: 502, Took: 1234567, Error: "cut \xff",
			Headers: verify.Headers{{Name: "A", Value: "2"}, {Name: "A", Value: "1"}}, Body: body,
		}
		second := event.Delivery{Target: "b", Trigger: event.ByReplay, Body: []byte("ok"), Truncated: true}
		f.record(Outcome{ID: id, Delivery: first})
		f.record(Outcome{ID: id, Delivery: second})
		f.reopen()
		assert.Equal(t, body, f.get(id).Body)
		assert.Equal(t, []event.Delivery{first, second}, f.get(id).Deliveries)
	}
}

func TestACopyOfAStoredEventHasNoDeliveries(t *testing.T) {
	f := newFixture(t, Options{})
	f.attempt(f.add(arrival(0, "x", "a")).ID, "a", event.Delivered)
	again := &Arrival{Event: *f.get(1), Claim: Claim{Targets: []string{"b"}}}
	again.Event.State = ""
	got := f.get(f.add(again).ID)
	assert.Zero(t, got.Attempts)
	assert.Equal(t, []event.Leg{{Target: "b", State: event.Queued}}, got.Legs)
}

func TestConcurrentAppendsAreReportedInOrder(t *testing.T) {
	var committed []event.ID
	f := newFixture(t, Options{Committed: func(s event.Summary) { committed = append(committed, s.ID) }})
	var senders sync.WaitGroup
	for sender := range 50 {
		senders.Go(func() {
			for n := range 10 {
				body := strconv.Itoa(sender*10 + n)
				summary, err := f.Append(arrival(byte(n+1), body, "a"))
				assert.NoError(t, err)
				if got, err := f.Event(summary.ID); assert.NoError(t, err) && assert.NotNil(t, got) {
					assert.Equal(t, body, string(got.Body))
				}
			}
		})
	}
	senders.Wait()
	require.Len(t, committed, 500)
	assert.Equal(t, f.ids(Query{}), committed)
	assert.Len(t, f.queue("a"), 10, "one sender wins each key")
}

func TestWaitingWritesShareACommitAndSurviveClose(t *testing.T) {
	held, release := make(chan struct{}), make(chan struct{})
	f := newFixture(t, Options{})
	id := f.add(arrival(0, "x")).ID
	f.Record(Outcome{ID: id}, func(error) {
		close(held)
		<-release
	})
	<-held
	before := f.stats().Revision
	for range 20 {
		f.Record(Outcome{ID: id}, func(err error) { assert.NoError(t, err) })
	}
	close(release)
	require.NoError(t, f.Close())
	_, err := f.Append(arrival(0, "late"))
	require.ErrorIs(t, err, errNotWritable)

	f.Store, err = Open(f.path, Options{})
	require.NoError(t, err)
	assert.Equal(t, 21, f.get(id).Attempts)
	assert.Equal(t, before+1, f.stats().Revision)
}
