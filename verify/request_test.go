package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/verify"
)

func TestSplitURLDecodesNothing(t *testing.T) {
	for _, parts := range [][3]string{
		{"https://h:8", "/a%2Fb/x|y", "?q=%zz&&?"}, {"http://h", "", "?u=http://x/y"}, {"http://h", "//hook", "?"},
		{"", "/go/http://x/y", ""}, {"", "//hook", ""}, {"", "", ""},
	} {
		raw := parts[0] + parts[1] + parts[2]
		assert.Equal(t, verify.URL{Origin: parts[0], Path: parts[1], Query: parts[2]}, verify.SplitURL(raw))
		assert.Equal(t, raw, verify.SplitURL(raw).String())
	}
	u := verify.SplitURL("https://me:p@ss@[::1]:8/x")
	assert.Equal(t, "https", u.Scheme())
	assert.Equal(t, "[::1]:8", u.Host())
}

func TestOnto(t *testing.T) {
	for target, want := range map[string]string{
		"http://t": "http://t/in?a=1", "http://t/": "http://t/?a=1",
		"http://t/x?b=2": "http://t/x?b=2&a=1", "http://t/x?a=1": "http://t/x?a=1",
	} {
		assert.Equal(t, want, verify.SplitURL("https://h/in?a=1").Onto(verify.SplitURL(target)).String())
	}
}

func TestHeadersKeepOrderAndSpelling(t *testing.T) {
	h := verify.HeadersOf(map[string][]string{"b": {"2", "1"}, "C": {""}, "B": {"3"}})
	assert.Equal(t, []string{"3", "2", "1"}, h.Values("b"))
	assert.Equal(t, "3", h.Get("b"))
	_, present := h.Lookup("c")
	assert.True(t, present)
	h.Set("b", "4")
	h.Set("d", "5")
	h.Del("c")
	assert.Equal(t, verify.Headers{{Name: "B", Value: "4"}, {Name: "d", Value: "5"}}, h)
}
