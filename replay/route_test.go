package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/replay"
)

func TestMatchTakesTheLongestOnWholeSegments(t *testing.T) {
	for path, want := range map[string]int{
		"/a": 0, "/a/": 0, "/a/bc": 0, "/a?x=/b": 0, "/%61": 0, "//a": 0, "/./a": 0,
		"/a/b": 1, "/a/b/c": 1, "/ab": -1, "/": -1,
	} {
		assert.Equal(t, want, replay.Match([]string{"/a", "/a/b/"}, "http://hooks.test"+path), path)
	}
	assert.Equal(t, 1, replay.Match([]string{"/a", ""}, "http://hooks.test/b"))
}

func TestClimbs(t *testing.T) {
	for path, want := range map[string]bool{
		"/..": true, "/a/.%2e/b": true, "/%zz/%2e%2e": true, `/a\..\b`: true, "/a..b": false, "/...": false, "/a?b=/../": false,
	} {
		assert.Equal(t, want, replay.Climbs("http://hooks.test"+path), path)
	}
}
