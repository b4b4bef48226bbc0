package inspector_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func (c call) verdict(t *testing.T) verify.Verdict {
	t.Helper()
	verifier, err := verify.New(guarded().Verify)
	require.NoError(t, err)
	request := verify.Request{Method: c.Method, Headers: verify.HeadersOf(c.Header), Body: []byte(c.body)}
	return verifier.Check(&request, time.Now()).Verdict
}

func TestQueueResignsOnlyWhatVerifies(t *testing.T) {
	t.Parallel()
	a := newApp(t, nil)
	ep := guarded(a.URL)
	ep.AcceptInvalid = true
	r := start(t, ep)
	r.do(inspector.Pause)
	r.post("/", "good", stripe("", "good", time.Now()))
	forged := stripe("other", "bad", time.Now())
	r.post("/", "bad", forged)
	r.until(2, func(e *event.Event) bool { return time.Since(e.ReceivedAt) > 2100*time.Millisecond })
	r.do(inspector.Resume)

	got := a.next()
	assert.Equal(t, verify.Valid, got.verdict(t))
	assert.NotEqual(t, r.event(1).Headers.Get("Stripe-Signature"), got.Header.Get("Stripe-Signature"))
	assert.True(t, r.await(1, event.Delivered).Deliveries[0].Resigned)
	assert.Equal(t, forged, "Stripe-Signature: "+a.next().Header.Get("Stripe-Signature"))
	assert.False(t, r.await(2, event.Delivered).Deliveries[0].Resigned)
}

func TestReplaySigning(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		key     string
		age     time.Duration
		edit    bool
		signing replay.Signing
		want    verify.Verdict
	}{
		"waited":              {age: time.Hour, want: verify.Valid},
		"edited":              {edit: true, want: verify.Valid},
		"forged and waited":   {key: "other", age: time.Hour, want: verify.Invalid},
		"forged and edited":   {key: "other", edit: true, want: verify.Invalid},
		"verbatim":            {age: time.Hour, signing: replay.Verbatim, want: verify.Expired},
		"verbatim and edited": {edit: true, signing: replay.Verbatim, want: verify.Invalid},
		"always":              {key: "other", signing: replay.Always, want: verify.Valid},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, nil)
			senders, err := replay.NewSenders([]replay.Route{guarded(a.URL).Route})
			require.NoError(t, err)
			defer senders.Close()
			// As an archive could have it: the stored verdict says valid, whatever the truth.
			e := &event.Event{Summary: event.Summary{ID: 1, ReceivedAt: time.Now().Add(-c.age), Verdict: verify.Valid}}
			header, value, _ := strings.Cut(stripe(c.key, "a", e.ReceivedAt), ": ")
			e.SetRequest(verify.Request{
				Method: "POST", URL: "http://hooks.test/", Headers: verify.Headers{{Name: header, Value: value}}, Body: []byte("a"),
			})
			job := replay.Job{Event: e, Signing: c.signing}
			if c.edit {
				job.Edited = new(e.Request())
				job.Edited.Body = []byte("b")
			}
			results, err := inspector.Replay(t.Context(), nil, senders, job)
			require.NoError(t, err)
			got := a.next()
			assert.Equal(t, c.want, got.verdict(t))
			assert.Equal(t, c.want == verify.Valid, results[0].Resigned)
			assert.Equal(t, c.edit, results[0].Trigger == event.ByEdit)
			assert.Equal(t, c.key == "", got.Header.Get("Hookloupe-Verdict") == "valid")
			assert.Equal(t, value, e.Headers.Get(header), "the record is unchanged")
		})
	}
}
