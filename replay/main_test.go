package replay

import (
	"fmt"
	"os"
	"testing"

	"go.uber.org/goleak"
)

// TestMain fails if a goroutine is still running after the tests. The test binary is also
// the program that the tests of exec: targets run, since every system has it.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "handler" {
		if err := actAsHandler(os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(7)
		}
		return
	}
	goleak.VerifyTestMain(m)
}
