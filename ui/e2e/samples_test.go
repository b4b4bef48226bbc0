package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/sample"
	"hookloupe/ui/editor"
	"hookloupe/verify"
)

// typeCase is a request for a provider's published types to judge.
type typeCase struct {
	name    string
	request verify.Request
	// complaint is part of the expected objection, or empty if there must be none.
	complaint string
}

// allSamples returns each of the provider's types, and each step of its scenarios.
func allSamples(t *testing.T, provider string) (cases []typeCase) {
	t.Helper()
	for _, kind := range sample.Types(provider) {
		r, err := sample.New(provider, kind, "/", nil, time.Now())
		require.NoError(t, err)
		cases = append(cases, typeCase{name: kind, request: r})
	}
	for _, s := range sample.Scenarios() {
		if s.Provider == provider {
			requests, err := s.Requests("/", time.Now())
			require.NoError(t, err)
			for i, r := range requests {
				cases = append(cases, typeCase{name: s.Name + " " + s.Types[i], request: r})
			}
		}
	}
	return cases
}

// withMistake returns a sample with one field set wrongly, to show that a check can fail.
func withMistake(t *testing.T, provider, kind, change, complaint string) typeCase {
	t.Helper()
	r, err := sample.New(provider, kind, "/", nil, time.Now())
	require.NoError(t, err)
	assignment, err := editor.Parse(change)
	require.NoError(t, err)
	r, err = editor.Set(r, assignment)
	require.NoError(t, err)
	return typeCase{kind + " with " + change, r, complaint}
}

func checkTypes[Input any](t *testing.T, script string, cases []typeCase, input func(verify.Request) Input) {
	t.Helper()
	var inputs []Input
	for _, c := range cases {
		inputs = append(inputs, input(c.request))
	}
	text, err := json.Marshal(inputs)
	require.NoError(t, err)
	node := exec.Command("node", "testdata/sdk/"+script)
	node.Stdin, node.Stderr = bytes.NewReader(text), os.Stderr
	output, err := node.Output()
	require.NoError(t, err)
	var problems [][]string
	require.NoError(t, json.Unmarshal(output, &problems))
	require.Len(t, problems, len(cases))
	for i, c := range cases {
		if c.complaint == "" {
			assert.Empty(t, problems[i], c.name)
		} else {
			assert.Contains(t, strings.Join(problems[i], "\n"), c.complaint, c.name)
		}
	}
}

func TestStripeSamplesHaveStripesOwnTypes(t *testing.T) {
	t.Parallel()
	requireSDKs(t)
	cases := append(allSamples(t, "stripe"),
		withMistake(t, "stripe", "invoice.paid", `data.object.amount_paid="2500"`, "not assignable to type 'number'"),
		withMistake(t, "stripe", "invoice.paid", `data.object.lines.data.0.amonut=1`, "amonut"),
		withMistake(t, "stripe", "invoice.paid", `data.object.status_transitions={}`, "missing"),
		withMistake(t, "stripe", "invoice.paid", `type=charge.failed`, "charge"),
	)
	checkTypes(t, "stripe-types.js", cases, func(r verify.Request) json.RawMessage { return r.Body })
}

func TestGitHubSamplesMatchGitHubsSchemas(t *testing.T) {
	t.Parallel()
	requireSDKs(t)
	type delivery struct {
		Event string          `json:"event"`
		Body  json.RawMessage `json:"body"`
	}
	cases := append(allSamples(t, "github"),
		withMistake(t, "github", "pull_request.closed", "pull_request.state=open", "/pull_request/state"),
		withMistake(t, "github", "push", "repository.owner={}", "required"),
	)
	checkTypes(t, "github-schema.js", cases, func(r verify.Request) delivery { return delivery{r.Headers.Get("X-GitHub-Event"), r.Body} })
}

func TestSamplesReachAHandlerUnderItsOwnSecret(t *testing.T) {
	t.Parallel()
	h := newHandler(t, nil)
	u := newUser(t)
	u.run("send", h.URL, "--provider", "github", "--sign-secret", "handler")
	u.run("send", h.URL, "--provider", "github", "--sign-secret", "handler", "--secret", "provider")
	u.listen("-f", h.URL, "--secret", "provider", "--sign-secret", "handler")
	assert.Contains(t, u.run("send", "--provider", "github", "--json"), `"verdict":"valid"`)

	u = newUser(t)
	u.listen("-f", h.URL, "--sign-secret", "handler")
	assert.Contains(t, u.run("send", "--provider", "github", "--json"), `"signed":true`)
	assert.Equal(t, []string{"handler", "handler", "handler", "handler"}, signedUnder(h.await(4), "provider", "handler"))
}

func TestSamplesGoUnsignedToAListenerWithoutASecret(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	u.listen("-f", h.URL)
	stdout, stderr, status := u.try("send")
	assert.Zero(t, status)
	assert.Contains(t, stdout, "stored as #1")
	assert.Contains(t, stderr, "unsigned")
	assert.Empty(t, h.await(1)[0].header("X-Signature"))

	// Only its signature header shows that an event is Stripe's.
	assert.Contains(t, u.run("send", "--type", "invoice.paid", "--json"), `"provider":"stripe","type":"invoice.paid","signed":false,"id":2`)
}

func TestSamplesStopAtATargetThatCannotBeReached(t *testing.T) {
	t.Parallel()
	_, stderr, status := newUser(t).try("send", freeAddress(t), "--scenario", "shopify/order", "--secret", "s")
	assert.Equal(t, 1, status)
	assert.Equal(t, 1, strings.Count(stderr, "cannot reach"))
}
