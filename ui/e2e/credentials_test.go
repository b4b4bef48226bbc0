package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// Every planted credential contains this text, and nothing else does.
const planted = "PLANTED"

// debugPage fails as a framework in debug mode does: it quotes the whole request.
func debugPage(w http.ResponseWriter, r request) {
	w.Header().Set("Location", "/login?next="+r.URL)
	w.Header().Set("Set-Cookie", "session="+planted+"-cookie")
	w.WriteHeader(http.StatusFound)
	fmt.Fprint(w, r.URL, " ", r.Headers)
}

func TestNoOutputOfAnyCommandShowsACredential(t *testing.T) {
	t.Parallel()
	const secret = "whsec_" + planted + "-secret"
	u, h := newUser(t), newHandler(t, debugPage)
	host := strings.TrimPrefix(h.URL, "http://")
	target := "http://me:" + planted + "-password@" + host + "/h?token=" + planted + "-target"
	down := freeAddress(t) + "/h?api_key=" + planted + "-down"
	statusURL := newHandler(t, func(w http.ResponseWriter, _ request) { _, _ = io.WriteString(w, `{"done":true}`) }).URL
	u.write("hookloupe.toml", fmt.Sprintf(`
		secret = %q
		forward_to = [%q, %q, "exec:API_TOKEN=%s-command true"]
		header = ["X-Api-Key: %[4]s-header"]`, secret, target, down, planted))

	// One listener writes JSON and the other text.
	var logs string
	for i, args := range [][]string{{"--json", "--metrics-addr", "127.0.0.1:0"}, {}} {
		log := new(output)
		cmd := u.command(listenArgs(args...)...)
		cmd.Stdout, cmd.Stderr = log, log
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Process.Kill() })
		require.Eventually(t, func() bool { return u.status().Listening }, waitTimeout, pollInterval)
		e := stripeEvent(secret, invoice(i, 100), time.Now())
		e.URL += fmt.Sprintf("?access_token=%s-query-%d", planted, i)
		e.Headers = append(e.Headers,
			[]string{"X-Auth-Token", fmt.Sprint(planted, "-sender-", i)},
			[]string{"Referer", fmt.Sprint("https://shop.example/?token=", planted, "-referer")})
		require.Equal(t, 200, send(t, u.status().LocalURL, e))
		require.Eventually(t, func() bool {
			return strings.Count(log.String(), "delivery") >= 2 && strings.Contains(log.String(), "is down")
		}, waitTimeout, pollInterval)
		logs += u.run("status") + u.run("status", "--json")
		if url := u.status().MetricsURL; url != "" {
			_, metrics := get(t, url)
			logs += metrics
		}
		require.NoError(t, cmd.Process.Kill())
		_ = cmd.Wait()
		logs += log.String()
	}
	assert.NotContains(t, logs, planted)
	u.run("export", "--reveal", "-o", "revealed.jsonl")
	require.Contains(t, u.read("revealed.jsonl"), planted+"-target")

	uses := map[string][][]string{
		"list":      {{}},
		"show":      {{"1"}, {"1", "--curl"}, {"1", "--body"}},
		"diff":      {{"1", "2"}, {"1", "2", "--responses"}, {"1", "--responses"}, {"1", "--sent"}},
		"explain":   {{}, {"1", "--probe", "--yes"}, {"1", "--probe", "--yes", "-f", down}, {"--file", "revealed.jsonl"}},
		"story":     {{"1"}, {"last", "--file", "revealed.jsonl"}},
		"verify":    {{}, {"--secret", "other"}, {"--file", "revealed.jsonl"}},
		"replay":    {{"1"}, {"1", "-f", down}, {"1", "-f", target, "--set", "body.id=7"}, {"1", "-f", "ftp://h/?token=" + planted}},
		"send":      {{target, "--provider", "stripe"}, {down, "--provider", "stripe"}},
		"check":     {{"1", "-f", target, "--yes", "--junit", "junit.xml"}, {"1", "-f", down, "--yes"}},
		"export":    {{}, {"--format", "har"}, {"--format", "curl"}, {"--format", "html"}, {"--anonymize"}},
		"wait":      {{"--after", "0"}, {"--after", "0", "--timeout", "1ms", "--filter", "header.x-auth-token:x query.access_token:x OR header.referer:x"}},
		"note":      {{"1", "sent with token=" + planted}, {"1"}, {"1", "again, token=" + planted}},
		"import":    {{"revealed.jsonl"}},
		"poll":      {{statusURL + "/?token=" + planted, "--until", "body.done:true", "-H", "Authorization: " + planted}},
		"status":    {{}},
		"queue":     {{"retry"}, {"pause"}, {"resume"}, {"drop", down}, {"move", "1", down}, {"move", down, down}},
		"prune":     {{"1"}},
		"compact":   {{}},
		"backup":    {{"copy.db"}},
		"repair":    {{"-o", "repaired.db"}},
		"providers": {{"stripe"}},
		"listen":    {{"--tunnel", "none", "--addr", "127.0.0.1:0", "-f", "localhost:99999/?token=" + planted}},
	}
	// These read neither events nor settings. browse is tested on the screen, below, and feed and mcp with their clients.
	covered := []string{"browse", "completion", "demo", "feed", "help", "init", "man", "mcp", "version"}
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + planted + "-password"))
	for command, argLists := range uses {
		covered = append(covered, command)
		for _, args := range argLists {
			for _, form := range [][]string{{}, {"--json"}} {
				stdout, stderr, _ := u.try(slices.Concat([]string{command}, args, form)...)
				// Which target responded last is a race, and diff --json prints nothing for equal responses.
				if command != "diff" || len(form) == 0 {
					assert.NotEmpty(t, stdout+stderr, "%s %v", command, args)
				}
				assert.NotContains(t, stderr, "unknown flag", "%s %v", command, args)
				assert.NotContains(t, stdout+stderr, planted, "%s %v %v", command, args, form)
				assert.NotContains(t, stdout+stderr, basic, "%s %v %v", command, args, form)
			}
		}
	}
	assert.NotContains(t, u.read("junit.xml"), planted)
	var commands []string
	for _, match := range regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`).FindAllStringSubmatch(u.run("--help"), -1) {
		commands = append(commands, match[1])
	}
	assert.ElementsMatch(t, commands, covered, "add each new command to this test")

	term, cmd := u.onScreen(200, 60, "browse")
	for _, step := range [][2]string{{"]", "X-Auth-Token"}, {"]", "Signed text"}, {"]", "Attempt 1"}, {"r", "#2 invoice.paid →"}, {"[", "Signed text"}, {"d", "Diff #1"}} {
		term.See("invoice.paid")
		term.Type(step[0])
		term.See(step[1])
	}
	quit(t, term, cmd)
	assert.NotContains(t, term.Raw(), planted)
}

func TestATargetsHeadersGoOnlyToThatTarget(t *testing.T) {
	t.Parallel()
	u, usual, other := newUser(t), newHandler(t, nil), newHandler(t, nil)
	u.write("hookloupe.toml", fmt.Sprintf("forward_to = %q\nheader = [\"Authorization: Bearer usual\"]", usual.URL+"/h"))
	authorization := func(h *handler) []string { return h.received()[h.count()-1].header("Authorization") }
	l := u.listen()
	send(t, l.url, post("/in", "{}"))
	u.await(1, "delivered")

	for _, listening := range []bool{true, false} {
		if !listening {
			l.kill()
		}
		for _, args := range [][]string{
			{"replay", "1", "-f", other.URL},
			{"replay", "1", "-f", other.URL, "-f", strings.TrimPrefix(usual.URL, "http://") + "/h"},
			{"check", "1", "-f", other.URL, "--only", "baseline", "--yes"},
			{"send", other.URL, "--secret", "s"},
		} {
			before := other.count()
			_, stderr, status := u.try(args...)
			require.Zero(t, status, "%v: %s", args, stderr)
			require.Greater(t, other.count(), before)
			assert.Equal(t, !slices.Contains(args, strings.TrimPrefix(usual.URL, "http://")+"/h"), strings.Contains(stderr, "pass -H"), args)
		}
		term, cmd := u.onScreen(120, 30, "browse")
		term.See("Events 1")
		before := other.count()
		term.Type("R", other.URL, termtest.Enter)
		other.await(before + 1)
		quit(t, term, cmd)
	}
	l = u.listen("-f", other.URL)
	send(t, l.url, post("/in", `{"n":2}`))
	u.await(2, "delivered")
	l.kill()
	for _, r := range other.received() {
		assert.Empty(t, r.header("Authorization"))
	}
	for _, r := range usual.await(3) {
		assert.Equal(t, []string{"Bearer usual"}, r.header("Authorization"))
	}

	u.run("replay", "1", "-f", other.URL, "-H", "Authorization: Bearer other")
	assert.Equal(t, []string{"Bearer other"}, authorization(other))
	u.write("hookloupe.toml", `header = ["Authorization: Bearer any"]`)
	u.run("replay", "1", "-f", other.URL)
	assert.Equal(t, []string{"Bearer any"}, authorization(other), "a config without a target sets the header for the one that is given")
}
