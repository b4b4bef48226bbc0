package archive_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func readText(text string) (events []*event.Event, err error) {
	for e, err := range archive.Read(strings.NewReader(text)) {
		if err != nil {
			return events, err
		}
		events = append(events, e)
	}
	return events, nil
}

func TestALineLosesNothing(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	anyBytes := rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 1, 20),
		rapid.Map(rapid.StringN(1, 20, -1), func(s string) []byte { return []byte(s) }))
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(0, rapid.Int64Min(1).Draw(t, "at")).UTC()
		headers := verify.Headers{{Name: "X-A", Value: string(anyBytes.Draw(t, "header"))}, {Name: "X-A"}}
		d := event.Delivery{
			At: at, Target: "t", Trigger: event.ByEdit, Resigned: true, Status: 500, Truncated: true, Error: "e", Headers: headers,
			Took: time.Duration(rapid.Int32Min(0).Draw(t, "took")) * time.Microsecond, Body: anyBytes.Draw(t, "response"),
		}
		e := &event.Event{Remote: "::1", Deliveries: []event.Delivery{d}, Summary: event.Summary{
			ID:         7,
			ReceivedAt: at,
			Provider:   "p",
			Type:       "t",
			EventID:    "i",
			Verdict:    verify.Expired,
			State:      event.Failed,
			Reason:     "r",
			Attempts:   1,
			Status:     500,
			Took:       d.Took,
			Suspect:    true,
		}}
		e.SetRequest(verify.Request{
			Method:  "PUT",
			URL:     "http://h/" + string(anyBytes.Draw(t, "path")),
			Headers: headers,
			Body:    anyBytes.Draw(t, "body"),
		})
		e.Reply = &verify.Reply{Status: 202, Headers: headers, Body: anyBytes.Draw(t, "reply")}
		e.Deliveries[0].Sent = event.Difference(e.Request(), verify.Request{
			Method: "POST", URL: "http://t/" + string(anyBytes.Draw(t, "sent path")), Headers: headers[:1], Body: anyBytes.Draw(t, "sent body"),
		})
		e.Deliveries = append(e.Deliveries, event.Delivery{At: at, Target: "t", Trigger: event.ByProbe, Probe: "control", Status: 200})
		e.Attempts++
		for _, format := range []archive.Format{archive.JSONL, archive.HAR} {
			var text strings.Builder
			w, err := archive.NewWriter(&text, format)
			require.NoError(t, err)
			require.NoError(t, errors.Join(w.Write(e), w.Write(e), w.Close()))
			events, err := readText(text.String())
			require.NoError(t, err)
			require.Equal(t, []*event.Event{e, e}, events)
		}
	})
}

const firstLine, secondLine = `{"method":"POST","url":"http://h/a","body":"é\r\n","later":{"data":[1]}}`, `{"method":"GET","url":"/b"}`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := firstLine + "\n" + secondLine + "\n"
	want, err := readText(clean)
	require.NoError(t, err)
	require.Len(t, want, 2)
	var array bytes.Buffer
	require.NoError(t, json.Indent(&array, []byte("["+firstLine+","+secondLine+"]"), "", "  "))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n\r\n"), "\n" + strings.TrimSpace(clean), array.String(), wide,
	} {
		got, err := readText(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestABadLineIsNamed(t *testing.T) {
	for bad, cause := range map[string]string{
		`{"method":"GET",}`:         "not JSON",
		`{"method":"GET","url":"/a`: "cut off",
		`hello`:                     "not JSON",
		`7`:                         "not a JSON object",
		`{"url":"/a"}`:              `"method"`,
		"{\"method\":\"GET\",\"url\":\"/caf\xe9\"}":     "not UTF-8",
		`{"method":"GET","url":"/","format":2}`:         "newer hookloupe",
		`{"method":"GET","url":"/","headers":[["a"]]}`:  "not a pair",
		`{"method":"GET","url":"/","body":{"a":1}}`:     `"body"`,
		`{"method":"GET","url":"/","body_base64":"!"}`:  `"body_base64"`,
		`{"method":"GET","url":"/","received_at":"3h"}`: `"received_at"`,
		`{"method":"GET","url":"/","size":9}`:           "list --json",
	} {
		_, err := readText(firstLine + "\r\n\r\n" + bad)
		assert.ErrorContains(t, err, "line 3: ", bad)
		assert.ErrorContains(t, err, cause, bad)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		firstLine,
		"[" + secondLine + "]",
		`{"log":{"entries":[{"request":{"method":"GET","url":"http://h/"}}]}}`,
		`{"requests":[{"request":{"method":"GET","uri":"/","raw":"R0VUIC8gSFRUUC8xLjENCg0K"}}]}`,
		`{"data":[{"method":"GET","url":"https://w/t","content":""}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		events, _ := readText(text)
		for _, e := range events {
			require.NotEmpty(t, e.Method)
			require.NotEmpty(t, e.URL)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	line, err := json.Marshal(map[string]string{
		"method": "POST",
		"url":    "/",
		"body":   strings.Repeat(`"node_id":"MDQ6VXNlcjE=","url":"https://api.example.com/users/a",`, 100),
	})
	require.NoError(b, err)
	text := bytes.Repeat(append(line, '\n'), 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for _, err := range archive.Read(bytes.NewReader(text)) {
			require.NoError(b, err)
		}
	}
}
