package verify_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/verify"
)

func keyOf(scheme *verify.Scheme, body string) string {
	return scheme.Identify(&verify.Request{Body: []byte(body)}).Key
}

func TestABatchHasAKeyOnlyIfEveryItemHasAnID(t *testing.T) {
	const metaChange = `{"entry":[{"changes":[{"value":%s}]}]}`
	for _, c := range []struct {
		scheme *verify.Scheme
		// batch has a place for the items, and item has one for the member that holds the id.
		batch, item, idName string
		// key is that of the items A and B. Stored keys depend on it, so it must never change.
		key string
	}{
		{verify.Builtin("sendgrid"), `[%s]`, `{%s"event":"open"}`, "sg_event_id", "A,B"},
		{verify.Builtin("line"), `{"events":[%s]}`, `{%s"type":"message"}`, "webhookEventId", "A,B"},
		{verify.Builtin("hubspot"), `[%s]`, `{%s"portalId":1,"subscriptionId":2,"occurredAt":3}`, "eventId", "A,B:1,1:2,2:3,3"},
		{
			verify.Builtin("xero"), `{"events":[%s]}`, `{%s"tenantId":"t","eventCategory":"c","eventType":"e","eventDateUtc":"d"}`,
			"resourceId", "t,t:A,B:c,c:e,e:d,d",
		},
		{
			verify.Builtin("adyen"), `{"notificationItems":[%s]}`, `{"NotificationRequestItem":{%s"eventCode":"E"}}`,
			"pspReference", "E,E:A,B",
		},
		{verify.Builtin("meta"), fmt.Sprintf(metaChange, `{"messages":[%s]}`), `{%s"type":"text"}`, "id", "A,B"},
		{verify.Builtin("meta"), fmt.Sprintf(metaChange, `{"statuses":[%s]}`), `{%s"status":"read"}`, "id", "A,B:read,read"},
		{
			verify.Builtin("meta"), fmt.Sprintf(metaChange, `{"messages":[{"id":"M"}],"statuses":[%s]}`), `{%s"status":"read"}`,
			"id", "M:A,B:read,read",
		},
		{verify.Builtin("meta"), `{"entry":[%s]}`, `{"changes":[{"value":{"messages":[{%s"type":"text"}]}}]}`, "id", "A,B"},
		{&verify.Scheme{Name: "own", ID: []string{"body.*.rows.*.id"}}, `[%s]`, `{"rows":[{%s"n":1}]}`, "id", "A,B"},
	} {
		itemWith := func(id string) string { return fmt.Sprintf(c.item, fmt.Sprintf("%q:%s,", c.idName, id)) }
		batchOf := func(items ...string) string { return fmt.Sprintf(c.batch, strings.Join(items, ",")) }
		first, last := itemWith(`"A"`), itemWith(`"B"`)
		assert.Equal(t, c.key, keyOf(c.scheme, batchOf(first, last)), c.scheme.Name)
		withoutID := []string{fmt.Sprintf(c.item, ""), itemWith("null"), itemWith(`""`), itemWith(`{"a":1}`), "{}", "null", "7"}
		for _, item := range withoutID {
			for _, body := range []string{batchOf(item, last), batchOf(first, item), batchOf(first, item, last)} {
				assert.Empty(t, keyOf(c.scheme, body), "%s: %s", c.scheme.Name, body)
			}
		}
	}
}

func TestEveryChangeInAMetaBatchNeedsAnID(t *testing.T) {
	const message = `{"value":{"messages":[{"id":"M"}],"statuses":[]}}`
	for entries, want := range map[string]string{
		`{"changes":[` + message + `,{"value":{"statuses":[{"id":"S","status":"sent"}]}}]}`: "M:S:sent",
		`{"changes":[` + message + `,{"value":{"event":"APPROVED"}}]}`:                      "",
		`{"changes":[` + message + `,{"value":{"messages":[]}}]}`:                           "",
		`{"changes":[` + message + `,{"field":"feed"}]}`:                                    "",
		`{"changes":[` + message + `]},{"changes":[]}`:                                      "",
		`{"messaging":[{"text":"hello"}]},{"changes":[` + message + `]}`:                    "",
	} {
		id := verify.Builtin("meta").Identify(&verify.Request{Body: []byte(`{"entry":[` + entries + `]}`)})
		assert.Equal(t, want, id.Key, entries)
		assert.Equal(t, "M", id.EventID, "the ids that it has are still shown")
	}
}

func TestCompleteFields(t *testing.T) {
	for _, c := range []struct {
		body, path string
		want       bool
	}{
		{`[{"id":0},{"id":{"n":1}}]`, "body.*.id", true},
		{`[{"id":1},{}]`, "body.*.id", false},
		{`[{"id":1},{"id":null}]`, "body.*.id", false},
		{`[{"id":1},{"id":""}]`, "body.*.id", false},
		{`[[1],[]]`, "body.*.*", false},
		{`[]`, "body.*.id", false},
		{`{"id":1}`, "body.id", true},
		{`{"id":1}`, "header.X-Id", false},
		{"events=" + url.QueryEscape(`[{"id":1},{"id":2}]`), "body.events.*.id", true},
		{"events=" + url.QueryEscape(`[{"id":1},{}]`), "body.events.*.id", false},
		{"payload=" + url.QueryEscape(`[{},{"id":1}]`), "body.*.id", false},
	} {
		r := requestFrom("github", c.body)
		values, complete := r.CompleteFields(c.path)
		assert.Equal(t, c.want, complete, "%s in %s", c.path, c.body)
		assert.Equal(t, r.Fields(c.path), values)
	}
}

func BenchmarkIdentifyBatch(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		entries := strings.Repeat(`{"changes":[{"value":{"statuses":[{"id":"wamid.1","status":"read"}]}}]},`, size)
		body := `{"entry":[` + strings.TrimSuffix(entries, ",") + `]}`
		b.Run(fmt.Sprint(size, " Meta entries"), func(b *testing.B) {
			for b.Loop() {
				keyOf(verify.Builtin("meta"), body)
			}
		})
	}
}
