package e2e

import (
	"os"
	"testing"
)

// missing skips a test that needs a tool, unless the run promised all of them.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("REQUIRE_TOOLS") == "1" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s; .ci/run installs it", what)
}
