//go:build unix

package e2e

import (
	"strings"

	"github.com/stretchr/testify/assert"

	"hookloupe/replay/broker/brokertest"
)

func (c cluster) readerTrustsWhatVerified() {
	t := c.t
	reader, h := newUser(t), newHandler(t, nil)
	reader.env = append(reader.env, brokertest.Env...)
	reader.listen("--from", c.url+"&trust=1", "--sign-secret", "mine", "--dedup-key", "off", "-f", h.URL)
	node, l := c.node("-f", c.url, "--accept-invalid")
	send(t, l.url, fromGitHub(brokerSecret, `{"n":1}`))
	send(t, l.url, fromGitHub("forger", `{"n":2}`))
	send(t, l.url, post("/", `{"n":3}`, "X-Gitlab-Event", "Push Hook", "X-Gitlab-Token", brokerSecret))
	h.await(3)
	node.run("replay", "1")
	node.run("replay", "1", "--set", "body.n=5")
	node.write("in.jsonl", strings.Replace(node.run("export", "1"), `\"n\":1`, `\"n\":6`, 1))
	node.run("import", "in.jsonl")
	node.run("replay", "last")

	got := h.await(6)
	assert.Equal(t, []string{"trusted", "unchecked", "trusted", "trusted", "unchecked", "unchecked"}, verdicts(reader))
	assert.Equal(t, []string{"mine", "none", "none", "mine", "none", "none"}, signedUnder(got, "mine"))
	assert.Equal(t, []string{"mine"}, got[2].header("X-Gitlab-Token"))
	assert.NotContains(t, reader.run("export", "--reveal"), brokerSecret)

	for _, args := range [][]string{{"--from", c.url + "&trust=yes"}, {"-f", c.url + "&trust=1"}} {
		_, stderr, status := newUser(t).try(listenArgs(args...)...)
		assert.Equal(t, 2, status)
		assert.Contains(t, stderr, "?trust")
	}
}

func verdicts(u *user) (all []string) {
	for _, line := range u.list() {
		all = append(all, line.Verdict)
	}
	return all
}

func (c cluster) readersOfOneGroupAreWarned() {
	const warning = "is taking messages from the same group"
	first, _ := c.node("--from", c.url)
	alone, _ := c.node("--from", c.url+"&group=own")
	first.awaitStatusText("● up")
	second, _ := c.node("--from", c.url)
	second.awaitStatusText(warning)
	first.awaitStatusText(warning)
	assert.NotContains(c.t, alone.run("status"), warning)
}
