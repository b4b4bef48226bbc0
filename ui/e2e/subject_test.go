package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

type subjectLine struct {
	Subject    string
	Related    []string
	OccurredAt string `json:"occurred_at"`
}

func (u *user) subjects(args ...string) []subjectLine {
	u.t.Helper()
	return parseLines[subjectLine](u.t, u.run(append([]string{"list", "--json"}, args...)...))
}

func TestSubjectsOfCapturedAndImportedEvents(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	l := u.listen()
	send(t, l.url, stripeEvent("s", `{"type":"invoice.paid","created":1700000000,"data":{"object":{"id":"in_1","subscription":"sub_1"}}}`, time.Now()))
	send(t, l.url, post("/video", `{"videoId":"v1"}`))
	send(t, l.url, post("/acme", `{"code":"p1","orders":["o1"],"at":"2023-11-14T23:13:20+01:00"}`, "X-Acme", "00"))
	invoice := subjectLine{"in_1", []string{"sub_1"}, "2023-11-14T22:13:20Z"}
	assert.Equal(t, []subjectLine{invoice, {Subject: "v1"}, {}}, u.subjects())
	assert.Equal(t, []subjectLine{invoice}, u.subjects("--filter", "subject:in_*"))
	assert.Equal(t, []subjectLine{{}}, u.subjects("--filter", "-subject:*"))
	assert.Contains(t, u.run("list", "2"), "v1")
	u.write("out.jsonl", u.run("export"))
	l.kill()

	u.write("hookloupe.toml", "[[scheme]]\nname = 'acme'\nheader = 'X-Acme'\nsubject = 'body.code'\nrelated = ['body.orders.*']\noccurred_at = 'body.at'\n")
	want := []subjectLine{invoice, {Subject: "v1"}, {"p1", []string{"o1"}, invoice.OccurredAt}}
	assert.Equal(t, want, u.subjects(), "a scheme applies to what arrived before it")
	assert.Equal(t, want, u.subjects("--file", "out.jsonl"))
	u.run("import", "out.jsonl", "--db", "new.db")
	assert.Equal(t, want, u.subjects("--db", "new.db"))
}
