package archive_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hookloupe/storage/archive"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func written(t *testing.T, format archive.Format, urls ...string) string {
	var text strings.Builder
	w, err := archive.NewWriter(&text, format)
	require.NoError(t, err)
	for _, url := range urls {
		e := new(event.Event)
		e.SetRequest(verify.Request{Method: "POST", URL: url, Body: []byte{0xff}})
		require.NoError(t, w.Write(e))
	}
	require.NoError(t, w.Close())
	return text.String()
}

func TestHARMarksABinaryRequestInAFieldOfOurOwn(t *testing.T) {
	data := gjson.Get(written(t, archive.HAR, "http://h/"), "log.entries.0.request.postData")
	assert.JSONEq(t, `{"mimeType":"","text":"/w==","_encoding":"base64"}`, data.Raw)
}

func TestTheScriptContinuesAfterAFailure(t *testing.T) {
	_, noCurl := exec.LookPath("curl")
	if _, noShell := exec.LookPath("sh"); errors.Join(noCurl, noShell) != nil {
		t.Skip("needs sh and curl")
	}
	paths := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		paths <- r.RequestURI
		if r.RequestURI == "/bad" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer server.Close()
	for target, origin := range map[string]string{"": server.URL, server.URL + "/": ""} {
		script := exec.Command("sh", "-c", written(t, archive.CurlScript, origin+"/bad", origin+"/good"))
		script.Env = append(script.Environ(), "TARGET="+target, "no_proxy=*")
		output, _ := script.CombinedOutput()
		require.Len(t, paths, 2, "%s", output)
		assert.Equal(t, "/bad /good", <-paths+" "+<-paths)
		assert.Equal(t, 1, script.ProcessState.ExitCode())
	}
}
