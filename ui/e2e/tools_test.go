package e2e

import (
	"os"
	"testing"
)

// skipForMissingTool skips a test that lacks a tool. With REQUIRE_TOOLS=1 it fails the test instead.
func skipForMissingTool(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("REQUIRE_TOOLS") == "1" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s; .ci/run installs it", what)
}
