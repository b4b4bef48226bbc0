package export_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/ui/export"
	"hookloupe/verify"
)

const formType = "application/x-www-form-urlencoded"

func posted(kind, body string) *event.Event {
	e := new(event.Event)
	e.SetRequest(verify.Request{Method: "POST", URL: "http://h/", Body: []byte(body), Headers: verify.Headers{{Name: "Content-Type", Value: kind}}})
	return e
}

func redacted(e *event.Event, path string) (*event.Event, error) {
	var out bytes.Buffer
	events := func(yield func(*event.Event, error) bool) { yield(e, nil) }
	if _, err := export.To(&out, events, export.Options{Format: archive.JSONL, Redact: []string{path}}); err != nil {
		return nil, err
	}
	return archive.Parse(out.Bytes())
}

func TestABodyThatCannotBeParsedFails(t *testing.T) {
	for name, c := range map[string]struct{ kind, body, path string }{
		"JSON lines":             {"application/json", "{\"to\":1}\n{\"to\":\"hush\"}", "to"},
		"single quotes":          {"application/json", "{'to':'hush'}", "to"},
		"UTF-16":                 {"application/json", "\xff\xfe{\x00\"\x00t\x00o\x00", "to"},
		"deflate":                {"application/json", "x\x9c\xabV*\xc9W", "to"},
		"XML under a star":       {"text/xml", "<to><a>hush</a></to>", "to.*"},
		"XML labelled as a form": {formType, "<to>hush</to>", "to"},
		"broken JSON in a form":  {formType, "payload={'to':'hush'}", "to"},
	} {
		_, err := redacted(posted(c.kind, c.body), c.path)
		assert.ErrorContains(t, err, "cannot redact", name)
	}
	_, err := redacted(posted("text/plain", "ping"), "to.*")
	assert.NoError(t, err, "text without the field's name")
}

func TestWildcardRedactsFormFields(t *testing.T) {
	e, err := redacted(posted(formType, "a=hush&b=hush"), "*")
	require.NoError(t, err)
	assert.Equal(t, "a=********&b=********", string(e.Body))
}

func TestTheSummaryDoesNotRepeatARedactedValue(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write([]byte(`{"data":{"id":"hush"},"type":"paid"}`))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	for _, path := range []string{"data.id", "data"} {
		e := posted("application/json", compressed.String())
		e.Type, e.EventID = "paid", "hush"
		e, err := redacted(e, path)
		require.NoError(t, err)
		plain, err := verify.Inflate(e.Body)
		require.NoError(t, err)
		assert.NotContains(t, string(plain), "hush", path)
		assert.Equal(t, "paid "+event.Mask, e.Type+" "+e.EventID, path)
	}
}

func TestToFileFollowsSymlinksAndSetsMode0600(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no Unix modes")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "old.jsonl"), filepath.Join(dir, "link.jsonl")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o644))
	require.NoError(t, os.Symlink(path, link))
	_, err := export.ToFile(link, one("a=b", nil), export.Options{Format: archive.JSONL})
	require.NoError(t, err)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(string(text), "{"), "the linked file holds %q", text)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}
