package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func fromGitHub(secret, body string) request {
	return post("/", body, "X-GitHub-Event", "push", "X-Hub-Signature-256", "sha256="+hexHMAC(secret, body))
}

// signedUnder returns which of the secrets signed each request.
func signedUnder(requests []request, secrets ...string) (found []string) {
	for _, r := range requests {
		name := "none"
		for _, secret := range secrets {
			if slices.Contains(r.header("X-Hub-Signature-256"), "sha256="+hexHMAC(secret, r.Body)) {
				name = secret
			}
		}
		found = append(found, name)
	}
	return found
}

func TestSignSecretSignsOnlyWhatThisDatabaseVerified(t *testing.T) {
	t.Parallel()
	secrets := []string{"provider", "handler", "typed", "forger"}
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("-f", h.URL, "--secret", "provider", "--sign-secret", "handler", "--accept-invalid")
	send(t, l.url, fromGitHub("provider", `{"n":1}`))
	send(t, l.url, fromGitHub("forger", `{"n":2}`))
	u.run("replay", "1")
	assert.ElementsMatch(t, []string{"handler", "handler", "forger"}, signedUnder(h.await(3), secrets...))
	u.await(2, "delivered")
	l.kill()

	// The mark survives a restart, and needs the provider's secret no longer.
	u.run("replay", "1..2", "-f", h.URL, "--sign-secret", "handler")
	assert.Equal(t, []string{"handler", "forger"}, signedUnder(h.await(5)[3:], secrets...))

	// A secret on the command line is what the user wants to sign with.
	u.env = append(u.env, "HOOKLOUPE_SIGN_SECRET=handler")
	u.run("replay", "1..2", "-f", h.URL, "--secret", "typed")
	assert.Equal(t, []string{"typed", "typed"}, signedUnder(h.await(7)[5:], secrets...))

	// No file can claim the mark, whatever verdict it states.
	archive := u.run("export", "1")
	for _, verdict := range []string{"valid", "trusted"} {
		other, h := newUser(t), newHandler(t, nil)
		other.write("in.jsonl", strings.Replace(archive, `"verdict":"valid"`, `"authentic":true,"verdict":"`+verdict+`"`, 1))
		other.run("import", "in.jsonl")
		other.run("replay", "1", "-f", h.URL, "--sign-secret", "handler")
		other.run("replay", "--file", "in.jsonl", "-f", h.URL, "--sign-secret", "handler")
		assert.Equal(t, []string{"provider", "provider"}, signedUnder(h.await(2), secrets...), verdict)
		assert.NotEqual(t, "trusted", other.eventLine(1).Verdict)
	}
}
