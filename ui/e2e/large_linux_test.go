package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Collecting the 15 million values of each body would take more than memoryCap.
func TestAFieldWithMillionsOfValues(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listenCapped("-f", h.URL, "--when", "body.a.*:7", "--dedup-key", "body.a.*")
	plain := fmt.Sprintf(`{"a":[%s7]}`, strings.Repeat("0,", 15e6))
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	fmt.Fprint(w, strings.Replace(plain, "7", "8", 1))
	require.NoError(t, w.Close())
	require.Equal(t, 200, send(t, l.url, post("/", compressed.String(), "Content-Encoding", "gzip")))
	require.Equal(t, 200, send(t, l.url, post("/", plain)))

	assert.True(t, h.await(1)[0].Body == plain, "only the second matches --when")
	found := u.runCapped("list", "--json", "--filter", "body.a.*:8")
	assert.Equal(t, 1, strings.Count(found, "\n"))
	assert.Contains(t, found, `"id":1,`)
	assert.Contains(t, u.runCapped("diff", "1", "2"), "body.a.15000000")
}
