package capture

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// panicError describes a recovered panic in one line, with the place in
// hookloupe's code where it happened. Call it from the deferred function that
// recovered, while the stack is intact.
func panicError(cause any) error {
	callers := make([]uintptr, 32)
	const skip = 3 // runtime.Callers, panicError and the deferred function
	frames := runtime.CallersFrames(callers[:runtime.Callers(skip, callers)])
	place := "an unknown place"
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "hookloupe/") {
			place = fmt.Sprintf("%s, line %d", path.Base(frame.Function), frame.Line)
			break
		}
	}
	return fmt.Errorf("panic %q in %s; please report this bug", Label(fmt.Sprint(cause)), place)
}
