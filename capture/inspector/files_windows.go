package inspector

import "math"

// openFileLimit is how many files the process may open. Windows sets no limit that we could reach.
func openFileLimit() int { return math.MaxInt32 }
