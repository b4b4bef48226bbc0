package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the scripts in testdata/script. It adds these commands to testscript's own:
//
//	exits STATUS ARGS…           run hookloupe, and expect that exit status
//	ready                        wait for a listener, and set $URL
//	post STATUS PATH BODY [K V]… send to $URL, and expect that status
//	await N STATE                wait until N events are in that state
//
// $HANDLER responds with the status in its path, such as /500, and echoes the body.
func TestScripts(t *testing.T) {
	t.Parallel()
	h := newHandler(t, func(w http.ResponseWriter, r request) {
		if status, err := strconv.Atoi(strings.TrimPrefix(r.URL, "/")); err == nil {
			w.WriteHeader(status)
		}
		_, _ = io.WriteString(w, r.Body)
	})
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("TZ", "UTC")
			env.Setenv("HANDLER", h.URL)
			env.Setenv("HOOKLOUPE_ADDR", "127.0.0.1:0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("hookloupe", args[1:]...); err != nil {
					got = err.Error()
				}
				if got != "exit status "+args[0] {
					ts.Fatalf("got %s", got)
				}
			},
			"ready": func(ts *testscript.TestScript, _ bool, _ []string) {
				ts.Setenv("URL", awaitStatus(t, ts, func(s statusLine) bool { return s.Listening }).LocalURL)
			},
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				awaitStatus(t, ts, func(s statusLine) bool { return strconv.Itoa(s.Counts[args[1]]) == args[0] })
			},
			"post": func(ts *testscript.TestScript, _ bool, args []string) {
				status, err := trySend(ts.Getenv("URL"), post(args[1], args[2], slices.Clone(args[3:])...))
				ts.Check(err)
				if strconv.Itoa(status) != args[0] {
					ts.Fatalf("got status %d", status)
				}
			},
		},
	})
}

func awaitStatus(t *testing.T, ts *testscript.TestScript, holds func(statusLine) bool) statusLine {
	deadline := time.Now().Add(waitTimeout)
	for now := range time.Tick(3 * pollInterval) {
		ts.Check(ts.Exec("hookloupe", "status", "--json"))
		if status := parseLines[statusLine](t, ts.ReadFile("stdout"))[0]; holds(status) {
			return status
		}
		if now.After(deadline) {
			break
		}
	}
	ts.Fatalf("timed out waiting for the expected status")
	return statusLine{}
}
