package event_test

import (
	"bytes"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestADifferenceRebuildsTheRequestThatWasSent(t *testing.T) {
	t.Parallel()
	require.NoError(t, flag.Set("rapid.seed", "1"))
	// Small alphabets make the two requests share parts.
	header := rapid.Custom(func(t *rapid.T) verify.Header {
		return verify.Header{Name: rapid.StringMatching(`[A-D]`).Draw(t, "name"), Value: rapid.StringMatching(`[xy]`).Draw(t, "value")}
	})
	request := rapid.Custom(func(t *rapid.T) verify.Request {
		headers := rapid.SliceOfN(header, 0, 6).Draw(t, "headers")
		slices.SortStableFunc(headers, func(a, b verify.Header) int { return strings.Compare(a.Name, b.Name) })
		return verify.Request{
			Method: "POST", URL: rapid.StringMatching(`/[ab]`).Draw(t, "url"), Headers: headers,
			Body: []byte(rapid.StringMatching(`[ab]{0,6}`).Draw(t, "body")),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		original, sent := request.Draw(t, "original"), request.Draw(t, "sent")
		difference := event.Difference(original, sent)
		rebuilt := difference.Apply(original)
		assert.Equal(t, sent.URL, rebuilt.URL)
		assert.Equal(t, string(sent.Body), string(rebuilt.Body))
		assert.ElementsMatch(t, sent.Headers, rebuilt.Headers)
		assert.Equal(t, bytes.Equal(original.Body, sent.Body), difference.SameBody(original.Body))
	})
}

func TestADifferenceHoldsOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("x", 10_000)
	original := verify.Request{
		Headers: verify.Headers{{Name: "Accept", Value: "*/*"}, {Name: "Signature", Value: "old"}, {Name: "User-Agent", Value: "shop"}},
		Body:    []byte(padding + "10" + padding),
	}
	sent := verify.Request{Headers: slices.Clone(original.Headers), Body: []byte(padding + "250" + padding)}
	sent.Headers[1].Value = "new"
	assert.Equal(t, &event.Sent{
		Dropped: []int{1}, Added: verify.Headers{{Name: "Signature", Value: "new"}},
		Head: 10_000, Middle: []byte("25"), Tail: 10_001,
	}, event.Difference(original, sent))
}
