package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPollURLsAreMasked(t *testing.T) {
	for _, address := range []string{"https://me:s3@h/a?token=s3", "me:s3@h/a", "//s3@h", "ops/1?a=//b&api_key=s3"} {
		assert.NotContains(t, new(PollLog).URL(address), "s3")
		assert.Equal(t, address, (&PollLog{Reveal: true}).URL(address))
	}
}
