package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProvidersOwnLibrariesAcceptWhatWeSign(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("node"); err != nil {
		missing(t, "Node")
	}
	if _, err := os.Stat("testdata/sdk/node_modules"); err != nil {
		missing(t, "'npm ci' in ui/e2e/testdata/sdk")
	}
	type question struct {
		Provider string            `json:"provider"`
		Secret   string            `json:"secret"`
		URL      string            `json:"url"`
		Body     string            `json:"body"`
		Headers  map[string]string `json:"headers"`
	}
	const secret, wrong = "whsec_c2lnbmVkIGJ5IGhvb2tsb3VwZQ==", "whsec_c29tZW9uZSBlbHNl"
	var questions []question
	for _, args := range []string{"stripe", "github", "standard-webhooks", "twilio", `twilio --data {"note":"Zoë"}`} {
		u, h, words := newUser(t), newHandler(t, nil), strings.Fields(args)
		target := h.URL + "/hooks?a=b%20c"
		send := append([]string{"send", "--secret", secret, "--provider"}, words...)
		u.run(append(send, target)...)
		l := u.listen("--secret", secret)
		u.run(append(send, l.url+"/in")...)
		u.run("replay", "1", "-f", h.URL+"/hooks", "--sign-url", h.URL+"/hooks", "--set", "body.edited=true")
		got := h.await(2)
		assert.Contains(t, got[1].Body, "edited")
		for _, r := range got {
			q := question{words[0], secret, h.URL + r.URL, r.Body, map[string]string{}}
			for _, header := range r.Headers {
				q.Headers[strings.ToLower(header[0])] = header[1]
			}
			questions = append(questions, q, question{q.Provider, wrong, q.URL, q.Body, q.Headers})
		}
	}
	input, err := json.Marshal(questions)
	require.NoError(t, err)
	judge := exec.Command("node", "testdata/sdk/judge.js")
	judge.Stdin, judge.Stderr = bytes.NewReader(input), os.Stderr
	output, err := judge.Output()
	require.NoError(t, err)
	verdicts := parseLines[[]bool](t, string(output))[0]
	require.Len(t, verdicts, len(questions))
	for i, q := range questions {
		assert.Equal(t, q.Secret == secret, verdicts[i], "%+v", q)
	}
}
