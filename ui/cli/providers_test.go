package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

var update = flag.Bool("update", false, "write docs/providers.md")

const providersHead = `# Providers

<!-- From the table in verify: go test ./ui/cli -update -->

` + "`hookloupe providers NAME` describes one, and `hookloupe send` signs a sample of it." + ` The facts come from public documentation and SDK source; no live delivery was received from any provider. Event ids and types in the test cases are model-labelled.

- **No independent check**: its test cases were computed from documentation alone. For the other providers, an SDK or sample code was run on them, except for some of GitLab's and of Standard Webhooks' public-key cases. Second forms such as Twilio's shared keys and Gitea's form mode are tested only against our own reading.
- **Cannot be signed**: only the sender has the private key, so a replay keeps its old timestamp.
- **Body not covered**: a valid signature does not vouch for all of the body.
- **Not verified**: it is detected, but stays ` + "`unchecked`" + `.

| Provider | Secret | Signatures | Waits | Handshake | Notes |
|---|---|---|---|---|---|
`

func TestProviderTableFits80Columns(t *testing.T) {
	for _, s := range verify.Providers() {
		assert.LessOrEqual(t, providerRow(s).Width(), 80, s.Name)
	}
}

func TestUnverifiedProvidersAskForNoSecret(t *testing.T) {
	for _, name := range []string{"aws-sns", "paypal"} {
		assert.Empty(t, newProviderLine(verify.Builtin(name)).Secret, name)
	}
}

func TestManualListsEveryProvider(t *testing.T) {
	const path = "../../docs/providers.md"
	page := providersHead
	for _, s := range verify.Providers() {
		var signatures []string
		secret, waits := "", ""
		for _, sig := range newProviderLine(s).Signatures {
			secret, signatures = s.Key(), append(signatures, fmt.Sprintf("`%s`: %s, of `%s`", sig.Place, sig.Method, sig.Signs))
		}
		if s.TimeLimit > 0 {
			waits = verify.Span(s.TimeLimit)
		}
		page += "| " + strings.Join([]string{s.Name, secret, strings.Join(signatures, "<br>"), waits, s.Handshake, strings.Join(caveats(s), ", ")}, " | ") + " |\n"
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(page), 0o644))
	}
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, page, string(written), "run: go test ./ui/cli -update")
}
