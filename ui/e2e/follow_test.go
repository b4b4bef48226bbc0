//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/internal/sshtest"
)

const providerSecret = "whsec_only_on_the_server"

// teamServer is a user who can be reached through a real sshd.
type teamServer struct {
	*user
	sshd *sshtest.Server
}

func newTeamServer(t *testing.T) *teamServer {
	s := &teamServer{user: newUser(t)}
	var err error
	if s.sshd, err = sshtest.Start(s.dir, filepath.Dir(binary)); errors.Is(err, sshtest.ErrMissing) {
		skipForMissingTool(t, "OpenSSH's client and server")
	}
	require.NoError(t, err)
	t.Cleanup(s.sshd.Close)
	return s
}

func (s *teamServer) newLaptop() *user {
	u := newUser(s.t)
	u.env = append(u.env, "PATH="+u.dir+":"+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	return u
}

// laptop returns a user whose key can only run the feed, with these flags.
func (s *teamServer) laptop(flags string) *user {
	u := s.newLaptop()
	require.NoError(s.t, s.sshd.Authorize(u.dir, "hookloupe feed --db "+s.db()+" "+flags))
	return u
}

func (u *user) shell(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

func teamEvent(n int) request {
	kind := []string{"invoice.paid", "invoice.created", "customer.created"}[n%3]
	return stripeEvent(providerSecret, fmt.Sprintf(`{"id":"evt_%d","object":"event","type":%q}`, n, kind), time.Now())
}

func (u *user) awaitEventIDs(want ...string) {
	u.t.Helper()
	require.EventuallyWithT(u.t, func(c *assert.CollectT) {
		var got []string
		for _, line := range u.list() {
			got = append(got, line.EventID)
		}
		assert.Equal(c, want, got)
	}, waitTimeout, 5*pollInterval)
}

func TestThreeLaptopsGetExactlyTheirEventsAcrossKills(t *testing.T) {
	t.Parallel()
	requireSDKs(t)
	s := newTeamServer(t)
	type laptop struct {
		*user
		secret, when string
		// fed and wanted are the values of n%3 that its key sees, and that it delivers.
		fed, wanted []int
		handler     *handler
		listener    *listener
	}
	laptops := []*laptop{
		{user: s.laptop(""), secret: "whsec_a", when: "type:customer.*", fed: []int{0, 1, 2}, wanted: []int{2}},
		{user: s.laptop("--filter 'type:invoice.*'"), secret: "whsec_b", fed: []int{0, 1}, wanted: []int{0, 1}},
		{user: s.laptop("--filter 'body.type:*.created'"), secret: "whsec_c", when: "type:invoice.*", fed: []int{1, 2}, wanted: []int{1}},
	}
	follow := func(l *laptop) {
		l.listener = l.listen("--from", "ssh://hooks", "--sign-secret", l.secret, "--when", l.when, "-f", l.handler.URL)
	}
	server, sent := s.listen("--secret", providerSecret), 0
	send(t, server.url, stripeEvent(providerSecret, `{"id":"evt_before","type":"invoice.created"}`, time.Now()))
	burst := func() {
		for range 30 {
			require.Equal(t, 200, send(t, server.url, teamEvent(sent)))
			sent++
		}
		send(t, server.url, teamEvent(sent-1))
		require.Equal(t, 401, send(t, server.url, stripeEvent("forger", `{"id":"evt_forged","type":"invoice.created"}`, time.Now())))
	}
	for _, l := range laptops {
		l.handler = newHandler(t, nil)
		l.run("queue", "pause") // a kill during a delivery may repeat it, whatever its source
		follow(l)
		l.awaitStatusText("● up")
	}
	burst()
	server.kill()
	server = s.listen("--secret", providerSecret)
	burst()
	laptops[0].listener.kill()
	burst()
	s.sshd.Disconnect()
	follow(laptops[0])
	burst()
	laptops[1].listener.kill()
	burst()
	server.kill() // what it stored still comes
	follow(laptops[1])

	var cases []sdkCase
	for _, l := range laptops {
		var fed, wanted []string
		for n := range sent {
			if slices.Contains(l.fed, n%3) {
				fed = append(fed, fmt.Sprint("evt_", n))
			}
			if slices.Contains(l.wanted, n%3) {
				wanted = append(wanted, teamEvent(n).Body)
			}
		}
		l.awaitEventIDs(fed...)
		assert.Equal(t, slices.Repeat([]string{"trusted"}, len(fed)), verdicts(l.user))
		l.run("queue", "resume")
		for i, r := range l.handler.await(len(wanted)) {
			assert.Equal(t, wanted[i], r.Body)
			own := sdkCases("stripe", l.handler.URL, r, true)
			own[0].Secret, own[1].Secret = l.secret, providerSecret
			cases = append(cases, own...)
		}
		l.awaitStatusText("nothing listens on the database")
		l.requireInNoFile(providerSecret)
	}
	verifyWithSDKs(t, cases)
}

// requireInNoFile also searches the events, which the database compresses.
func (u *user) requireInNoFile(secret string) {
	require.NotContains(u.t, u.run("export", "--reveal"), secret)
	require.NoError(u.t, filepath.WalkDir(u.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		assert.False(u.t, strings.Contains(string(text), secret), path)
		return err
	}))
}

func TestAFeedsKeyCanRunNothingElse(t *testing.T) {
	t.Parallel()
	s := newTeamServer(t)
	u := s.laptop("--filter type:invoice.paid")
	for script, want := range map[string]string{
		`ssh hooks 'touch "$HOME/made"'`:                  "this key only gets events",
		`ssh hooks 'hookloupe queue pause'`:               "this key only gets events",
		`ssh hooks 'hookloupe feed --filter "" --reveal'`: "this key only gets events",
		`echo 'touch "$HOME/made"' | ssh -T hooks`:        "not a follower's request",
	} {
		output, err := u.shell(script).CombinedOutput()
		require.Error(t, err, script)
		assert.Contains(t, string(output), want)
	}
	// sshd drops a subsystem's stderr, so only the status shows that the feed refused it.
	require.EqualError(t, u.shell("ssh -s hooks sftp").Run(), "exit status 2")
	assert.NoFileExists(t, filepath.Join(s.dir, "made"))
	assert.NoFileExists(t, s.db())
}

func TestFeedSendsOnlyRequestsAndVouchesOnlyForWhatVerified(t *testing.T) {
	t.Parallel()
	s, own := newTeamServer(t), newHandler(t, debugPage)
	server := s.listen("--secret", planted+"-secret", "--accept-invalid", "--reply-body", planted, "-f", own.URL+"/"+planted)
	send(t, server.url, post("/?token="+planted, `{"n":1}`,
		"X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", planted+"-secret", "Authorization", "Bearer "+planted))
	send(t, server.url, fromGitHub(planted+"-secret", "\xff"))
	send(t, server.url, fromGitHub("forger", `{"n":3}`))
	s.run("note", "1", planted)
	s.write("in.jsonl", `{"method":"POST","url":"/","provider":"github","verdict":"valid","body":"4"}`)
	s.run("import", "in.jsonl")

	var stream output
	feed := s.command("feed", "--reveal")
	feed.Stdout = &stream
	require.NoError(t, feed.Start())
	t.Cleanup(func() { _, _ = feed.Process.Kill(), feed.Wait() })
	stream.await(t, `"kind":"cursor"`)
	assert.Equal(t, 4, strings.Count(stream.String(), `"kind":"event"`))
	assert.NotContains(t, stream.String(), planted)

	u, h := s.laptop(""), newHandler(t, nil)
	u.listen("--from", "ssh://hooks?since=1h", "--sign-secret", "mine", "-f", h.URL)
	got := h.await(4)
	assert.Equal(t, []string{"trusted", "trusted", "unchecked", "unchecked"}, verdicts(u))
	assert.Equal(t, []string{"mine"}, got[0].header("X-Gitlab-Token"))
	assert.Equal(t, []string{"none", "mine", "forger", "none"}, signedUnder(got, "mine", "forger"))
	u.requireInNoFile(planted)
}

func TestALaptopNoticesAPrunedOrReplacedDatabase(t *testing.T) {
	t.Parallel()
	s := newTeamServer(t)
	u := s.laptop("")
	laptop := u.listen("--from", "ssh://hooks")
	u.awaitStatusText("nothing listens on the database") // which does not even exist
	laptop.kill()
	server := s.listen("--secret", providerSecret)
	send(t, server.url, teamEvent(1))
	laptop = u.listen("--from", "ssh://hooks")
	u.awaitEventIDs("evt_1")
	laptop.kill()

	for n := 2; n <= 4; n++ {
		send(t, server.url, teamEvent(n))
	}
	s.run("prune", "1..3", "--yes")
	u.listen("--from", "ssh://hooks")
	u.awaitEventIDs("evt_1", "evt_4")
	u.awaitStatusText("pruned 2 of its events")

	server.kill()
	require.NoError(t, os.Remove(s.db()))
	send(t, s.listen("--secret", providerSecret).url, teamEvent(5))
	u.awaitEventIDs("evt_1", "evt_4", "evt_5")
	u.awaitStatusText("was replaced")
}

func TestAStuckFollowerDoesNotHoldUpCapture(t *testing.T) {
	t.Parallel()
	s := newTeamServer(t)
	u, server := s.laptop(""), s.listen()
	laptop := u.listen("--from", "ssh://hooks")
	u.awaitStatusText("● up")
	require.NoError(t, laptop.Process.Signal(syscall.SIGSTOP))
	const events = 40 // more than every buffer on the way holds
	for n := range events {
		require.Equal(t, 200, send(t, server.url, post("/", fmt.Sprint(n, strings.Repeat("x", 500_000)))))
	}
	s.run("compact")
	require.NoError(t, laptop.Process.Signal(syscall.SIGCONT))
	u.await(events, "captured")
}

func TestFollowingSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newTeamServer(t)
	for want, breakIt := range map[string]func(*user){
		"host key is unknown":  func(u *user) { u.write(".ssh/known_hosts", "") },
		"host key has changed": func(u *user) { u.write(".ssh/known_hosts", "server "+u.read(".ssh/key.pub")) },
		"refused your keys":    func(u *user) { u.write(".ssh/config", "IdentitiesOnly yes\nIdentityFile none\n") },
		"cannot run ssh":       func(u *user) { u.env = append(u.env, "PATH="+t.TempDir()) },
	} {
		u := s.laptop("")
		breakIt(u)
		u.listen("--from", "ssh://hooks")
		u.awaitStatusText(want)
	}
	for want, command := range map[string]string{
		"cannot find hookloupe":     "/missing/hookloupe feed",
		"the server says: --filter": "hookloupe feed --filter since:soon",
		"must run 'hookloupe feed'": "true",
		"● up":                      "echo Welcome; printf 'no newline'; hookloupe feed",
	} {
		u := s.newLaptop()
		require.NoError(t, s.sshd.Authorize(u.dir, command))
		u.listen("--from", "ssh://hooks")
		u.awaitStatusText(want)
	}
}

func TestTheManualsTeamSetupRuns(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/teams.md")
	require.NoError(t, err)
	setup, _, _ := strings.Cut(string(page), "## Replay a file")
	var steps []string
	for _, block := range strings.Split(setup, "```") {
		if kind, text, _ := strings.Cut(block, "\n"); kind == "sh" || kind == "console" {
			steps = append(steps, text)
		}
	}
	require.Len(t, steps, 5)

	s, h := newTeamServer(t), newHandler(t, nil)
	u := s.newLaptop()
	require.NoError(t, s.sshd.Install(u.dir))
	// The default database, which is all that the key's command knows of.
	s.env = []string{"HOME=" + s.dir, "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "STRIPE_WEBHOOK_SECRET=" + providerSecret}
	u.env = append(u.env, "WEBHOOK_SECRET=whsec_mine")
	for _, machine := range []*user{s.user, u} {
		machine.env = append(machine.env, "HOOKLOUPE_ADDR=127.0.0.1:0", "HOOKLOUPE_JSON=true")
	}

	server := s.start(s.shell("exec " + steps[0]))
	send(t, server.url, teamEvent(2))
	send(t, server.url, teamEvent(3))
	require.NoError(t, u.shell(steps[1]).Run())
	s.write("hooks.pub", u.read(".ssh/hooks.pub"))
	require.NoError(t, s.shell(steps[2]).Run())
	command, want, _ := strings.Cut(strings.TrimPrefix(steps[3], "$ "), "\n")
	output, _ := u.shell(command).CombinedOutput()
	assert.Equal(t, want, string(output))
	u.start(u.shell("exec " + strings.Replace(steps[4], "localhost:3000", h.URL, 1)))
	send(t, server.url, teamEvent(4))

	for i, r := range h.await(2) {
		assert.Equal(t, teamEvent(3+i).Body, r.Body)
		assert.WithinDuration(t, time.Now(), stripeTime(t, "whsec_mine", r), time.Minute)
	}
}
