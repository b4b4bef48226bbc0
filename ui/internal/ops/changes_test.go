package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFieldChanges(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"the first step has its status": {``, `{"amount":1,"status":"open"}`, []string{"status: >open"}},
		"the most telling first": {
			`{"note":"a","amount":1,"paid":false,"status":"open"}`, `{"note":"b","amount":2,"paid":true,"status":"paid"}`,
			[]string{"status: open>paid", "paid: false>true", "amount: 1>2", "note: a>b"},
		},
		"no times or URLs": {
			`{"updatedAt":"a","due":1800000000,"pdf":"https://a.test/1"}`, `{"updatedAt":"b","due":1800000060,"pdf":"https://a.test/2"}`, nil,
		},
		"a field that one type lacks": {`{"a":1}`, `{"reactions":{"total":0}}`, nil},
		"an element":                  {`{"labels":[]}`, `{"labels":[{"name":"bug"}]}`, []string{"labels: >+bug"}},
		"a credential":                {`{"client_secret":"a"}`, `{"client_secret":"b"}`, []string{"client_secret: ********>********"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, change := range Masked.fieldChanges(c.before, c.after) {
				got = append(got, change.Field+": "+change.From+">"+change.To)
			}
			assert.Equal(t, c.want, got)
		})
	}
}
