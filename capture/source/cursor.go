package source

import (
	"maps"
	"time"
)

// overlap is how far before the newest event each poll looks again. A provider can list an
// event later than one that it made after it.
const overlap = 2 * time.Minute

// cursor says which of a provider's items have been fetched: all from before Floor, and those
// in Seen. A time alone would skip or repeat the items of its own second. Its times are the
// provider's, so this machine's clock does not matter.
type cursor struct {
	Floor int64            `json:"floor"`
	Seen  map[string]int64 `json:"seen"`
	// Since is the ?since that the cursor started from.
	Since time.Duration `json:"since,omitempty"`
}

func (c cursor) covers(i item) bool {
	_, seen := c.Seen[i.id]
	return seen || i.at.Unix() < c.Floor
}

// with returns the cursor that also covers the items.
func (c cursor) with(items ...item) cursor {
	seen := make(map[string]int64, len(c.Seen)+len(items))
	maps.Copy(seen, c.Seen)
	for _, i := range items {
		seen[i.id] = i.at.Unix()
	}
	c.Seen = seen
	return c.narrowed(overlap)
}

// narrowed returns the cursor that looks back only so far from its newest item.
func (c cursor) narrowed(window time.Duration) cursor {
	for _, at := range c.Seen {
		c.Floor = max(c.Floor, at-int64(window.Seconds()))
	}
	c.Seen = maps.Clone(c.Seen)
	maps.DeleteFunc(c.Seen, func(_ string, at int64) bool { return at < c.Floor })
	return c
}
