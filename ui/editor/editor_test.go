package editor_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/editor"
	"hookloupe/verify"
)

var form = verify.Headers{{Name: "Content-Type", Value: "application/x-www-form-urlencoded"}}

func set(t *testing.T, r verify.Request, text string) verify.Request {
	a, err := editor.Parse(text)
	require.NoError(t, err, text)
	edited, err := editor.Set(r, a)
	require.NoError(t, err, text)
	return edited
}

func TestSetChangesOnlyItsField(t *testing.T) {
	for _, c := range []struct{ body, set, want string }{
		{"{ \"b\":1.0,  \"a\":2 }\n", "body.a=9007199254740993", "{ \"b\":1.0,  \"a\":9007199254740993 }\n"},
		{"{\"a\":[1,2]}\n", `body.c={"d":null}`, "{\"a\":[1,2],\"c\":{\"d\":null}}\n"},
		{`{"a":[1,2]}`, "a.1=paid <now>", `{"a":[1,"paid <now>"]}`},
		{`{"a*":1,"ab":2}`, "body.a*=3", `{"a*":3,"ab":2}`},
		{"t=a+b%20c&k=1", `body.k="x y"`, "t=a+b%20c&k=x+y"},
		{"t=a+b%20c", `body.t="a b c"`, "t=a+b%20c"},
		{"payload=%7B%22n%22%3A1%7D", "body.n=2", "payload=%7B%22n%22%3A2%7D"},
	} {
		original := verify.Request{Headers: form, Body: []byte(c.body)}
		assert.Equal(t, c.want, string(set(t, original, c.set).Body))
		assert.Equal(t, c.body, string(original.Body))
	}
	r := verify.Request{URL: "http://h/p?z=%20&a=1", Headers: form}
	assert.Equal(t, "http://h/p?z=%20&a=2", set(t, r, "query.a=2").URL)
	assert.Equal(t, "text/xml", set(t, r, "header.content-type=text/xml").Headers.Get("Content-Type"))
}

func TestInvalidAssignmentsFail(t *testing.T) {
	for _, text := range []string{"nothing", "=1", `body.a={"b":`} {
		_, err := editor.Parse(text)
		assert.Error(t, err, text)
	}
	for body, text := range map[string]string{"<a/>": "body.a=1", `{"a":[]}`: "body.a.9999999999=1"} {
		a, _ := editor.Parse(text)
		_, err := editor.Set(verify.Request{Body: []byte(body)}, a)
		assert.ErrorContains(t, err, "cannot set body.a", text)
	}
}

func edit(t *testing.T, body []byte, change func([]byte) []byte) ([]byte, error) {
	draft, err := editor.NewDraft(verify.Request{Body: body})
	require.NoError(t, err)
	defer draft.Discard()
	text, err := os.ReadFile(draft.Path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(draft.Path, change(text), 0o600))
	edited, err := draft.Read()
	return edited.Body, err
}

func TestSavingWithoutAChangeKeepsTheBytes(t *testing.T) {
	var zipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&zipped, gzip.NoCompression)
	_, _ = w.Write([]byte(`{"a":1}`))
	require.NoError(t, w.Close())
	likeNotepad := func(text []byte) []byte {
		text = append(bytes.TrimSuffix(text, []byte("\n")), '\n')
		return append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
	}
	for _, body := range []string{`{"u":"a\/b\u0026<","n":1.0,"e":{}}`, "{\"a\":1}\n", "{ \"b\":1,  \"a\":2 }", "a=1&b=2", "", zipped.String()} {
		got, err := edit(t, []byte(body), likeNotepad)
		require.NoError(t, err, body)
		assert.Equal(t, body, string(got))
	}
}

func TestDraftKeepsTheLayoutAndChecksJSON(t *testing.T) {
	replace := func(from, to string) func([]byte) []byte {
		return func(text []byte) []byte { return bytes.Replace(text, []byte(from), []byte(to), 1) }
	}
	got, err := edit(t, []byte(`{"a":1,"b":2}`), replace("1", "5"))
	require.NoError(t, err)
	assert.Equal(t, `{"a":5,"b":2}`, string(got))
	_, err = edit(t, []byte(`{"a":1,"b":2}`), replace("2", "oops"))
	assert.ErrorContains(t, err, "line 3 is no longer JSON")
	_, err = edit(t, []byte("text"), replace("text", ""))
	assert.ErrorIs(t, err, editor.ErrCancelled)
}

func FuzzSet(f *testing.F) {
	f.Add(`{"a":[1,{"b":2}]}`, "body.a.1.b=null", false)
	f.Add("a=1&b=%7B%7D", "b.c=[1]", true)
	f.Fuzz(func(t *testing.T, body, text string, asForm bool) {
		r := verify.Request{Method: "POST", URL: "/?q=1", Body: []byte(body)}
		if asForm {
			r.Headers = form
		}
		a, err := editor.Parse(text)
		if err != nil {
			return
		}
		edited, err := editor.Set(r, a)
		require.Equal(t, body, string(r.Body), "the original is untouched")
		require.Less(t, len(edited.Body), 1<<20+8*len(body+text))
		if err == nil && verify.LooksLikeJSON(r.Body) && json.Valid(r.Body) {
			require.True(t, json.Valid(edited.Body), "%s", edited.Body)
		}
	})
}
