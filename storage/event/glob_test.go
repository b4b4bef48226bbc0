package event

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGlob(t *testing.T) {
	for _, c := range [][2]string{
		{"", ""},
		{"*", ""},
		{"Push", "pUSH"},
		{"invoice.*", "Invoice.paid"},
		{"*.paid", "a/b.paid"},
		{"a*b**c", "abxbc"},
		{"[a]?", "[a]?"},
	} {
		assert.True(t, Glob(c[0], c[1]), c)
	}
	for _, c := range [][2]string{
		{"", "a"}, {"push", "pushed"}, {"a*a", "a"}, {"a*b*b", "ab"}, {"b*", "ab"}, {"*a", "ab"}, {"a?", "ab"},
	} {
		assert.False(t, Glob(c[0], c[1]), c)
	}
}

func TestHasTypeDropsOnlyARefinement(t *testing.T) {
	github, stripe := Summary{Provider: "github", Type: "issues.opened"}, Summary{Provider: "stripe", Type: "invoice.paid"}
	for pattern, want := range map[string]bool{
		"issues":        true,
		"issues.opened": true,
		"*.opened":      true,
		"issue":         false,
		"issues.closed": false,
	} {
		assert.Equal(t, want, github.HasType(pattern), pattern)
	}
	assert.False(t, stripe.HasType("invoice"))
}
