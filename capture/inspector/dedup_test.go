package inspector_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestDedupKeys(t *testing.T) {
	t.Parallel()
	type post struct {
		path, body string
		headers    []string
	}
	p := func(path, body string, headers ...string) post { return post{path, body, headers} }
	const push, one, two = "X-GitHub-Event: push", "X-GitHub-Delivery: 1", "X-GitHub-Delivery: 2"
	for name, c := range map[string]struct {
		first, second  post
		off, duplicate bool
	}{
		"own fields beat the provider's id": {first: p("/", `{"k":1}`, push, one), second: p("/", `{"k":1}`, push, two), duplicate: true},
		"own fields differ":                 {first: p("/", `{"k":1}`, push, one), second: p("/", `{"k":2}`, push, one)},
		"the id beats Idempotency-Key":      {first: p("/", "a", push, one, "Idempotency-Key: 1"), second: p("/", "b", push, one, "Idempotency-Key: 2"), duplicate: true},
		"ids differ":                        {first: p("/", "a", push, one, "Idempotency-Key: 1"), second: p("/", "a", push, two, "Idempotency-Key: 1")},
		"Idempotency-Key beats the body":    {first: p("/", "a", "Idempotency-Key: 1"), second: p("/", "b", "Idempotency-Key: 1"), duplicate: true},
		"Idempotency-Keys differ":           {first: p("/", "a", "Idempotency-Key: 1"), second: p("/", "a", "Idempotency-Key: 2")},
		"equal bodies":                      {first: p("/", "a"), second: p("/", "a"), duplicate: true},
		"another query":                     {first: p("/?a", "a"), second: p("/?b", "a")},
		"empty bodies":                      {first: p("/", ""), second: p("/", "")},
		"another path":                      {first: p("/a", "a", push, one), second: p("/b", "a", push, one)},
		"another provider":                  {first: p("/", `{"k":1}`, push, one), second: p("/", `{"k":1}`)},
		"off":                               {first: p("/", "a", push, one), second: p("/", "a", push, one), off: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ep := endpoint(newApp(t, nil).URL)
			ep.DedupKey, ep.NoDedup = []string{"body.k"}, c.off
			r := start(t, ep)
			for _, sent := range []post{c.first, c.second} {
				require.Equal(t, 200, r.post(sent.path, sent.body, sent.headers...).status)
			}
			if !c.duplicate {
				r.await(2, event.Delivered)
				return
			}
			e := r.event(2)
			assert.Equal(t, event.Duplicate, e.State)
			assert.EqualValues(t, 1, e.DuplicateOf)
			assert.Equal(t, c.first.body != c.second.body, e.BodyDiffers())
		})
	}
}

func TestABatchIsKeyedOnlyIfEveryItemHasTheField(t *testing.T) {
	t.Parallel()
	ep := endpoint()
	ep.DedupKey = []string{"body.*.id"}
	r := start(t, ep)
	var last event.ID
	for item, want := range map[string]event.State{
		`{"id":"B","to":%d}`:  event.Duplicate,
		`{"to":%d}`:           event.Captured,
		`{"id":null,"to":%d}`: event.Captured,
		`{"id":"","to":%d}`:   event.Captured,
		`%d`:                  event.Captured,
	} {
		for to := range 2 {
			r.post("/", `[{"id":"A"},`+fmt.Sprintf(item, to)+`]`)
			last++
		}
		assert.Equal(t, want, r.event(last).State, item)
	}
}

func TestDuplicateOfAnUndeliveredEventIsQueued(t *testing.T) {
	t.Parallel()
	a := newApp(t, func(w http.ResponseWriter, c call) {
		if c.Header.Get("Hookloupe-Id") == "2" {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	r := start(t, endpoint())
	r.post("/", "a")
	assert.Equal(t, event.Captured, r.event(1).State)
	r = r.restart(endpoint(a.URL))
	r.post("/", "a")
	r.await(2, event.Failed)
	r.post("/", "a")
	r.await(3, event.Delivered)
}

func TestEventsGlobsPickWhatIsForwarded(t *testing.T) {
	t.Parallel()
	ep := endpoint(newApp(t, nil).URL)
	ep.Events = []string{"ping", "pull_*"}
	r := start(t, ep)
	r.post("/", "1", "X-GitHub-Event: push", "X-GitHub-Delivery: 1")
	r.post("/", "2", "X-GitHub-Event: pull_request", "X-GitHub-Delivery: 2")
	r.await(2, event.Delivered)
	assert.Equal(t, event.Captured, r.event(1).State)
	assert.Contains(t, r.event(1).Reason, "--events")
}
