package export_test

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/export"
	"hookloupe/verify"
)

func one(body string, then error) iter.Seq2[*event.Event, error] {
	e := &event.Event{Deliveries: []event.Delivery{{Status: 200, Body: []byte(`{"to":"hush"}`)}}}
	headers := verify.Headers{{Name: "Cookie", Value: "hush"}}
	e.SetRequest(verify.Request{Method: "POST", URL: "http://h/?token=hush", Body: []byte(body), Headers: headers})
	if !strings.HasPrefix(body, "<") {
		e.Headers.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return func(yield func(*event.Event, error) bool) {
		if yield(e, nil) && then != nil {
			yield(nil, then)
		}
	}
}

func TestRedact(t *testing.T) {
	options := export.Options{Format: archive.JSONL, Redact: []string{"to", "body.list.*.card", "body.typo"}}
	for body, want := range map[string]string{
		`  {"to":"hush", "n":1.0,"list":[{"card":{"a":"hush"}},{}],"to":7}`: `  {"to":"********", "n":1.0,"list":[{"card":"********"},{}],"to":"********"}`,
		"a=b%20c&to=hush&to=hush":             "a=b%20c&to=********&to=********",
		"payload=%7B%22to%22%3A%22hush%22%7D": "payload=%7B%22to%22%3A%22%2A%2A%2A%2A%2A%2A%2A%2A%22%7D",
	} {
		var out strings.Builder
		report, err := export.To(&out, one(body, nil), options)
		require.NoError(t, err)
		assert.NotContains(t, out.String(), "hush")
		e, err := archive.Parse([]byte(out.String()))
		require.NoError(t, err)
		assert.Equal(t, want, string(e.Body))
		assert.Contains(t, report.Notes(), "left out: Cookie (1), a credential in the query (1); --reveal keeps them")
		assert.Contains(t, report.Notes(), "--redact body.typo matched nothing; check the path")
	}
	_, err := export.To(new(strings.Builder), one("<to>hush</to>", nil), options)
	assert.ErrorContains(t, err, "neither JSON nor a form")
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "good.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("good"), 0o600))
	_, err := export.ToFile(path, one(strings.Repeat("a", 1<<20), errors.New("the disk is gone")), export.Options{Format: archive.JSONL})
	require.ErrorContains(t, err, "the disk is gone")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "good", string(kept))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, 1)
}
