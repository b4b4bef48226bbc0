package control

import (
	"testing"

	"go.uber.org/goleak"
)

// TestMain fails the package if a goroutine is still running after its tests.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }
