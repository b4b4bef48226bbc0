package shell

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDefuse(t *testing.T) {
	for _, ordinary := range []string{
		"", "invoice.paid", "Push Hook", "orders/create", "jira:issue_created", "commande.payée", "2026-01-02T03:04:05.6Z",
		"application/json; charset=utf-8", "t=1,v1=abc", "v1,ab+/c= v1,de==", "https://hooks.test/in?a=1", "undefined equal",
	} {
		assert.Equal(t, ordinary, Defuse(ordinary))
	}
	for _, syntax := range "&|<>^\"%!()\\'`$\r\n\t\x00\x1a\u00a0\uff02" {
		assert.Equal(t, "a\uFFFDb", Defuse("a"+string(syntax)+"b"), "%q", syntax)
	}
	for _, condition := range []string{"a==a run", "a]==[a];run", "1,EQU,1,run", "not exist x run", "defined=OS=run", "/i a neq b run"} {
		assert.False(t, strings.ContainsAny(Defuse(condition), delimiters), condition)
	}
}
