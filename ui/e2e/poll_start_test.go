package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// jobAPI serves an API that needs a token. Its status URL first reports a rate
// limit, and then redirects to a second server, which must never see the token.
func jobAPI(t *testing.T) (url string, posted <-chan string) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, `{"status":"completed"}`)
	}))
	t.Cleanup(files.Close)
	bodies := make(chan string, 10)
	var limited atomic.Bool
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer hush":
			w.WriteHeader(401)
		case r.Method == "POST":
			body, _ := io.ReadAll(r.Body)
			bodies <- string(body)
			w.Header().Set("Location", "/jobs/7?token=hush")
			w.WriteHeader(202)
			_, _ = io.WriteString(w, `{"id":7}`)
		case r.URL.Path != "/jobs/7":
			w.WriteHeader(404)
		case !limited.Swap(true):
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(403)
		default:
			http.Redirect(w, r, files.URL+"/7?token=hush", http.StatusSeeOther)
		}
	}))
	t.Cleanup(api.Close)
	return api.URL, bodies
}

func TestPollStartsAJob(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	url, posted := jobAPI(t)
	args := []string{"poll", "--start", url + "/jobs", "-H", "Authorization: Bearer hush", "--interval=5ms", untilCompleted}
	out := u.run(append(args, "--data", `{"video":1}`)...)
	assert.Equal(t, `{"video":1}`, <-posted)
	for _, text := range []string{
		"POST 202 job started", "follows " + url + "/jobs/7", "403 rate limit", "303 redirect to", "without your credentials", "2 polls",
	} {
		assert.Contains(t, out, text)
	}
	assert.NotContains(t, out, "hush")

	out = u.run(append(args, "/jobs/{body.id}", "--json")...)
	lines := parseLines[struct {
		Kind, Follows string
		Redirects     []struct{ Status int }
	}](t, out)
	require.Len(t, lines, 3)
	assert.Equal(t, [2]string{"start", url + "/jobs/7"}, [2]string{lines[0].Kind, lines[0].Follows})
	assert.Equal(t, []struct{ Status int }{{303}}, lines[1].Redirects)
	assert.NotContains(t, out, "hush")
}

func TestPollTakesStartAndDataFromTheCommandLineOnly(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	url, posted := jobAPI(t)
	config := filepath.Join(u.dir, "hookloupe.toml")
	require.NoError(t, os.WriteFile(config, []byte("data = 'for send'\n"), 0o600))
	u.env = append(u.env, "HOOKLOUPE_DATA=for send", "HOOKLOUPE_START="+url+"/jobs")
	args := []string{"poll", "-H", "Authorization: Bearer hush", "--interval=5ms", untilCompleted}
	u.run(append(args, url+"/jobs/7")...)
	assert.Empty(t, posted)
	u.run(append(args, "--start", url+"/jobs")...)
	assert.Empty(t, <-posted)

	_, stderr, _ := u.try(append(args, url+"/jobs/7", "--data", "{}")...)
	assert.Contains(t, stderr, "give --start URL too")
	require.NoError(t, os.WriteFile(config, []byte("start = '"+url+"'\n"), 0o600))
	_, stderr, _ = u.try(append(args, url+"/jobs/7")...)
	assert.Contains(t, stderr, "command line only")
}

func TestInspectorPollTakesAHeaderAndAnInterval(t *testing.T) {
	t.Parallel()
	url, _ := jobAPI(t)
	term, cmd, _ := newUser(t).listenOnScreen(100, 24)
	term.Type("P", url+"/jobs/7", termtest.Enter, strings.TrimPrefix(untilCompleted, "--until="), termtest.Enter, termtest.Enter)
	term.See("401 Unauthorized", "go in -H")
	term.Type("P", " -H 'Authorization: Bearer hush' --interval 20ms", termtest.Enter, termtest.Enter, termtest.Enter)
	term.See("every 20 ms", "403 rate limit", "303 redirect", "✓ done")
	term.Type("P")
	term.See("-H 'Authorization: ********' --interval 20ms")
	term.Lose("hush")
	term.Type(termtest.Esc)
	quit(t, term, cmd)
}
