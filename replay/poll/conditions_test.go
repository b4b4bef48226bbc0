package poll

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
)

func TestEachSideOfORMustDescribeTheJobByItself(t *testing.T) {
	c, err := newConditions("status:404 OR -body.state:running", "body.error:* OR body.state:failed")
	require.NoError(t, err)
	for _, test := range []struct {
		status int
		body   string
		want   Outcome
	}{
		{200, `{"state":"running"}`, ""},
		{200, `{"state":"done"}`, Done},
		{200, `{"state":"failed"}`, Failed},
		{404, "gone", Done},
		{400, "an error page", ""},
		{503, "an error page", ""},
	} {
		response := &event.Delivery{Status: test.status, Body: []byte(test.body)}
		assert.Equal(t, test.want, c.evaluate(pollResult{response: response}), test)
	}
}
