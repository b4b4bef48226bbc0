package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// SIGNATURE_CASES can name one more file of cases.
func TestCasesThroughVerify(t *testing.T) {
	t.Parallel()
	type testCase struct {
		Name, Provider, Secret, Want string
		EventID                      string `json:"event_id"`
		Causes                       []string
		Proven                       bool
		text                         string
	}
	groups := map[[2]string][]testCase{}
	paths := []string{"../../verify/testdata/signatures.jsonl", "../../verify/testdata/causes.jsonl"}
	for _, path := range append(paths, strings.Fields(os.Getenv("SIGNATURE_CASES"))...) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		for text := range strings.Lines(string(text)) {
			c := parseLines[testCase](t, text)[0]
			c.text = text
			key := [2]string{c.Provider, c.Secret}
			groups[key] = append(groups[key], c)
		}
	}
	u := newUser(t)
	for key, cases := range groups {
		var input string
		wantStatus := 0
		for _, c := range cases {
			input += c.text
			if c.Want != "valid" {
				wantStatus = 1
			}
		}
		cmd := u.command("verify", "--file", "-", "--json", "--provider", key[0], "--secret", key[1])
		cmd.Stdin = strings.NewReader(input)
		output, _ := cmd.Output()
		assert.Equal(t, wantStatus, cmd.ProcessState.ExitCode(), key[0])
		lines := parseLines[struct {
			logLine
			Findings []struct {
				Cause  string
				Proven bool
			}
		}](t, string(output))
		require.Len(t, lines, len(cases), key[0])
		for i, c := range cases {
			assert.Equal(t, c.Want, lines[i].Verdict, c.Name)
			assert.True(t, c.EventID == "" || c.EventID == lines[i].EventID, c.Name)
			if c.Causes != nil {
				var causes []string
				for _, f := range lines[i].Findings {
					causes = append(causes, f.Cause)
					assert.Equal(t, c.Proven, f.Proven, c.Name)
				}
				assert.ElementsMatch(t, c.Causes, causes, c.Name)
			}
		}
	}
	assert.NoFileExists(t, u.db())
}

func TestFixingASecretWithoutARestart(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	save := func(secret string) {
		require.NoError(t, os.WriteFile(filepath.Join(u.dir, "secret"), []byte(secret), 0o600))
	}
	signed := func(secret, body string) request { return post("/", body, "X-Signature", hexHMAC(secret, body)) }
	save("first \n")
	term, cmd, url := u.listenOnScreen(140, 30, "-f", h.URL, "--secret", "file:secret")
	term.See("has white space")
	for _, secret := range []string{"forger", "second", "first"} {
		require.Equal(t, 401, send(t, url, signed(secret, "by "+secret)))
	}
	term.See("Events 3")
	term.Type(termtest.Enter)
	term.See("Proven: It matches without the white space")

	save("first\n")
	term.Type("S")
	term.See("verify 1 refused event")
	term.Type("y")
	assert.Equal(t, "by first", h.await(1)[0].Body)
	explanation, _, _ := u.try("verify", "1")
	assert.Contains(t, explanation, "Event 3 verifies under this secret")

	save("")
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	u.awaitStatusText("the old secrets are still in use")
	save("second")
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	u.awaitStatusText("1 of the refused events now verify")
	u.run("queue", "retry", "--filter", "state:refused")
	assert.Equal(t, "by second", h.await(2)[1].Body)
	assert.Equal(t, "refused", u.list("1")[0].State)
	quit(t, term, cmd)
}
