package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestORSelectsEitherSideAndSendsNoForgery(t *testing.T) {
	t.Parallel()
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("-f", h.URL, "--secret", "whsec_a", "--when", "type:a OR body.n:2")
	send(t, l.url, stripeEvent("whsec_a", `{"id":"evt_1","type":"a"}`, time.Now()))
	send(t, l.url, stripeEvent("whsec_a", `{"id":"evt_2","type":"b","n":2}`, time.Now()))
	send(t, l.url, stripeEvent("whsec_a", `{"id":"evt_3","type":"b"}`, time.Now()))
	send(t, l.url, stripeEvent("forged", `{"id":"evt_4","type":"a"}`, time.Now()))
	send(t, l.url, stripeEvent("whsec_a", `{"id":"evt_5","type":"b"}`, time.Now().Add(-time.Hour)))
	u.await(2, "delivered")
	assert.Equal(t, []string{"1", "2"}, deliveredIDs(h.received()))
	assert.Len(t, u.list("--filter", "type:a OR body.n:2"), 3)

	_, stderr, _ := u.try("replay", "--filter", "verdict:expired body.type:b OR type:a", "-f", h.URL+"/again")
	assert.Contains(t, stderr, "skipped 1 refused event")
	assert.Equal(t, []string{"1", "5"}, deliveredIDs(h.received()[2:]))

	_, stderr, status := u.try("list", "--filter", "body.a:2,body.b:2")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "write body.a:2 OR body.b:2")
}
