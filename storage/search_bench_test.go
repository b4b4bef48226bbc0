package storage

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkSearch reads 10,000 events of 4 KB, of which none matches.
func BenchmarkSearch(b *testing.B) {
	s, err := Open(filepath.Join(b.TempDir(), "events.db"), Options{})
	require.NoError(b, err)
	defer func() { require.NoError(b, s.Close()) }()
	seed(b, s, 10_000, func(id int) *Arrival {
		items := strings.Repeat(fmt.Sprintf(`{"id":"li_%d","description":"One month of the team plan","price":%[1]d.50},`, id), 50)
		return arrival(0, fmt.Sprintf(`{"items":[%s{}],"data":{"amount":%d}}`, items, id))
	})
	for _, text := range []string{"state:failed", "absent", "body.data.amount:0", "body.items.*.price:<1"} {
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for page := (Page{Rest: Query{Filter: text}, More: true}); page.More; {
					page, err = s.Page(page.Rest)
					require.NoError(b, err)
				}
			}
		})
	}
}
