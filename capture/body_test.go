package capture

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"
)

func TestLargeBodiesShareABudgetThatSmallOnesDoNotNeed(t *testing.T) {
	const large = 3 * unbudgetedBytes
	reader := &bodyReader{semaphore.NewWeighted(4 * unbudgetedBytes)}
	read := func(ctx context.Context, size int) (*body, error) {
		request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(strings.Repeat("x", size)))
		return reader.read(httptest.NewRecorder(), request)
	}
	first, err := read(t.Context(), large)
	require.NoError(t, err)
	_, err = read(t.Context(), large)
	require.ErrorIs(t, err, errBusy)
	_, err = read(t.Context(), unbudgetedBytes-1)
	require.NoError(t, err)

	first.release()
	second, err := read(t.Context(), large)
	require.NoError(t, err)
	assert.Equal(t, large, len(second.bytes))
}
