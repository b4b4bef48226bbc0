package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func postJSON(path, body string) request { return post(path, body, "Content-Type", "application/json") }

func TestRoutingWhenForwardsOnlyWhatMatches(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("-f", h.URL, "--when", "body.amount:>1000")
	assert.Equal(t, http.StatusOK, call(t, l, postJSON("/", `{"amount":5}`)).status)
	call(t, l, postJSON("/", `{"amount":5000}`))
	assert.Equal(t, []string{"2"}, deliveredIDs(h.await(1)))
	line := u.eventLine(1)
	assert.Equal(t, "captured", line.State)
	assert.Equal(t, "it does not match --when body.amount:>1000; 'hookloupe replay' delivers it anyway", line.Reason)
	u.run("replay", "1")
	assert.Equal(t, []string{"2", "1"}, deliveredIDs(h.await(2)))
}

func TestRoutingWhenOfAnEndpointReplacesTheGlobalOne(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	u.write("hookloupe.toml", `when = "body.live:true"
[[endpoint]]
path = "/inherits"
[[endpoint]]
path = "/own"
when = "body.live:false"
`)
	l := u.listen("-f", h.URL)
	for _, path := range []string{"/inherits", "/own"} {
		call(t, l, postJSON(path, `{"live":true}`))
		call(t, l, postJSON(path, `{"live":false}`))
	}
	assert.Equal(t, []string{"1", "4"}, deliveredIDs(h.await(2)))
	assert.Contains(t, u.eventLine(3).Reason, "body.live:false")
}

func TestRoutingTargetTablesSplitOnePath(t *testing.T) {
	t.Parallel()
	u, billing, large := newUser(t), newHandler(t, nil), newHandler(t, nil)
	u.write("hookloupe.toml", fmt.Sprintf(`[[endpoint]]
path = "/shop"
[[endpoint.target]]
to = "%s/refunds"
when = "body.kind:refund"
header = ["X-Team: billing"]
[[endpoint.target]]
to = "%s"
when = "body.amount:>1000"
`, billing.URL, large.URL))
	l := u.listen()
	for _, body := range []string{`{"kind":"sale"}`, `{"kind":"refund"}`, `{"amount":5000}`, `{"kind":"refund","amount":5000}`} {
		call(t, l, postJSON("/shop", body))
	}
	u.await(3, "delivered")
	assert.Equal(t, []string{"2", "4"}, deliveredIDs(billing.await(2)))
	assert.Equal(t, []string{"3", "4"}, deliveredIDs(large.await(2)))
	assert.Equal(t, "/refunds", billing.received()[1].URL)
	assert.Equal(t, []string{"billing"}, billing.received()[1].header("X-Team"))
	assert.Empty(t, large.received()[1].header("X-Team"))
	assert.Equal(t, "captured", u.eventLine(1).State)
	assert.Contains(t, u.eventLine(1).Reason, "matches the when filter of no target")

	u.run("replay", "2")
	assert.Equal(t, 3, billing.count())
	assert.Equal(t, 2, large.count(), "a replay follows the targets' filters")
	_, stderr, status := u.try("replay", "1")
	assert.NotZero(t, status)
	assert.Contains(t, stderr, "name one with -f")
	u.run("replay", "1", "-f", billing.URL+"/refunds")
	assert.Equal(t, 4, billing.count())
}

func TestRoutingChoosesWhoRespondsToAnInteractiveRequest(t *testing.T) {
	t.Parallel()
	u, other, deploy := newUser(t), newHandler(t, nil), newHandler(t, respondWithID)
	u.write("hookloupe.toml", fmt.Sprintf(`[[endpoint]]
path = "/slack"
[[endpoint.target]]
to = "%s"
when = "-body.command:/deploy"
[[endpoint.target]]
to = "%s"
when = "body.command:/deploy"
`, other.URL, deploy.URL))
	assert.Equal(t, "response to 1", call(t, u.listen("--secret", appSecret), slashCommand("staging")).body)
	assert.Zero(t, other.count())
}

func TestRoutingRefusesABadFilterAtStartUp(t *testing.T) {
	t.Parallel()
	const endpoint = "[[endpoint]]\npath = '/'\n"
	for _, c := range []struct{ flag, config, where string }{
		{flag: "--when=tpye:a", where: "--when"},
		{flag: "--interactive=tpye:a", where: "--interactive"},
		{config: "when = 'tpye:a'\n", where: "hookloupe.toml line 1"},
		{config: endpoint + "when = 'tpye:a'\n", where: "hookloupe.toml line 3"},
		{config: endpoint + "[[endpoint.target]]\nto = 'exec:cat'\nwhen = 'tpye:a'\n", where: "hookloupe.toml line 5"},
	} {
		u, args := newUser(t), listenArgs()
		u.write("hookloupe.toml", c.config)
		if c.flag != "" {
			args = append(args, c.flag)
		}
		_, stderr, status := u.try(args...)
		assert.Equal(t, 2, status, stderr)
		assert.Contains(t, stderr, c.where)
		assert.Contains(t, stderr, "tpye")
	}
}
