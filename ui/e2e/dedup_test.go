package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDedupNeedsAnIDInEveryItemOfABatch(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{nil, {"--dedup-key", "body.*.sg_event_id"}} {
		u, h := newUser(t), newHandler(t, nil)
		l := u.listen(append(flags, "-f", h.URL)...)
		for _, batch := range []string{
			`[{"sg_event_id":"A"},{"event":"unsubscribe","email":"a@example.com"}]`,
			`[{"sg_event_id":"A"},{"event":"unsubscribe","email":"b@example.com"}]`,
			`[{"sg_event_id":"A"},{"sg_event_id":"B"}]`,
			`[{"sg_event_id":"A"}, {"sg_event_id":"B"}]`,
		} {
			call(t, l, post("/", batch, "Content-Type", "application/json",
				"X-Twilio-Email-Event-Webhook-Signature", "c2ln", "X-Twilio-Email-Event-Webhook-Timestamp", "1"))
		}
		assert.Equal(t, []string{"1", "2", "3"}, deliveredIDs(h.await(3)))
		assert.Equal(t, "sendgrid", u.eventLine(4).Provider)
		assert.Equal(t, 3, u.eventLine(4).DuplicateOf)
	}
}

func TestDedupNamesItsRuleAndHowToDeliver(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("-f", h.URL, "--dedup-key", "body.order")
	id := 0
	for rule, r := range map[string]request{
		"same id evt_1":           stripeEvent(appSecret, `{"id":"evt_1","type":"invoice.paid"}`, time.Now()),
		"same body.order":         post("/", `{"order":7}`, "Content-Type", "application/json"),
		"same Idempotency-Key":    post("/", "{}", "Idempotency-Key", "k1"),
		"same body within 10 min": post("/", "ping"),
	} {
		call(t, l, r)
		call(t, l, r)
		id += 2
		want := fmt.Sprintf("duplicate of %d: %s; 'hookloupe replay %d' delivers it anyway", id-1, rule, id)
		assert.Equal(t, want, u.eventLine(id).Reason)
		assert.Contains(t, u.run("show", fmt.Sprint(id)), rule)
	}
	h.await(4)
	u.run("replay", "2")
	assert.Equal(t, "2", deliveredIDs(h.await(5))[4])
}
