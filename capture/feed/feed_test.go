package feed

import (
	"bytes"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func follow(stream string) (*Follower, error) {
	return Follow(strings.NewReader(stream), io.Discard, func() Request { return Request{} })
}

func TestAStreamThatIsCutAnywhereGivesNoPartOfABatch(t *testing.T) {
	var e event.Event
	e.SetRequest(verify.Request{Method: "POST", URL: "/\xff", Headers: verify.Headers{{Name: "X-A", Value: "\xfe"}}, Body: []byte("\n{")})
	e.Verdict, e.Authentic = verify.Trusted, true
	page := storage.FeedPage{Events: []event.Event{e, e}, Cursor: storage.FeedCursor{After: 2, Started: true}, Deleted: 1}
	var stream bytes.Buffer
	server, err := Greet(&stream)
	require.NoError(t, err)
	require.NoError(t, server.Send(&page, true))
	for n := range stream.Len() {
		f, err := follow(stream.String()[:n])
		if err == nil {
			_, _, err = f.Next()
		}
		require.ErrorIs(t, err, io.EOF)
	}
	f, err := follow(stream.String())
	require.NoError(t, err)
	events, checkpoint, err := f.Next()
	require.NoError(t, err)
	assert.Equal(t, Checkpoint{Cursor: page.Cursor, Listening: true, Deleted: 1}, checkpoint)
	require.Len(t, events, 2)
	assert.Equal(t, e.Request(), events[1].Request())
	assert.True(t, events[1].Vouched)
}

func TestFollowerSkipsNewKindsAndKeepsAnUnreadableEvent(t *testing.T) {
	const broken = `{"kind":"event","verdict":"valid"}` + "\n"
	f, err := follow(`{"kind":"feed","format":1}` + "\r\n" + `{"kind":"later"}` + "\n" + broken + `{"kind":"cursor"}` + "\nbye\n")
	require.NoError(t, err)
	events, _, err := f.Next()
	require.NoError(t, err)
	require.Len(t, events, 1)
	require.Error(t, events[0].Unreadable)
	assert.Equal(t, broken, string(events[0].Body))
	assert.False(t, events[0].Vouched)
	_, _, err = f.Next()
	assert.ErrorContains(t, err, "not of a feed")
}

func TestFollowerRefusesWhatItCannotFollow(t *testing.T) {
	for stream, want := range map[string]string{
		`{"kind":"feed","format":2}` + "\n": "upgrade hookloupe here",
		strings.Repeat("y\n", maxPreamble):  "is no feed",
	} {
		_, err := follow(stream)
		assert.ErrorContains(t, err, want)
	}
}

func TestARequestIsUntrusted(t *testing.T) {
	for text, want := range map[string]string{
		"ls\n": "not a follower's request",
		"\n":   "not a follower's request",
		`{"kind":"follow","cursor":{"after":-1}}`:                             "not a follower's request",
		`{"kind":"follow",` + strings.Repeat(" ", maxRequest) + `"format":1}`: "not a follower's request",
		`{"kind":"follow","format":2,"cursor":"x"}`:                           "upgrade hookloupe on the server",
	} {
		_, err := ReadRequest(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
	request, err := ReadRequest(strings.NewReader(`{"kind":"follow","format":1,"filter":"","since_ms":-9}`))
	require.NoError(t, err)
	assert.Equal(t, "type:a", request.Query("type:a").Filter)
	assert.WithinDuration(t, time.Now(), request.Query("").Since, time.Minute)
	assert.Less(t, Request{SinceMS: math.MaxInt64}.Query("").Since.Year(), 1970)
}
