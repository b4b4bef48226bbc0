package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/ui/termtest"
)

// newIDs returns the mapping that replay --json printed.
func newIDs(t *testing.T, output string) map[string]string {
	ids := map[string]string{}
	for _, line := range parseLines[struct{ Kind, Old, New string }](t, output) {
		if line.Kind == "mapping" {
			ids[line.Old] = line.New
		}
	}
	return ids
}

func TestAnIdempotentStripeHandlerProcessesAStoryAgainUnderFreshIDs(t *testing.T) {
	t.Parallel()
	u, app := newUser(t), startSDKApp(t, "billing")
	type subscription struct {
		Status, Customer, Price, Checkout string
		Paid                              []string
	}
	subscriptions := func() map[string]subscription {
		_, body := get(t, "http://"+app+"/subscriptions")
		return parseLines[map[string]subscription](t, body)[0]
	}
	u.listen("-f", app+"/stripe", "--secret", appSecret)
	u.run("send", "--scenario", "stripe/subscription")
	u.await(len(u.list()), "delivered")
	first := subscriptions()
	require.Len(t, first, 1)

	for id, old := range first {
		require.NotEmpty(t, old.Paid)
		u.run("replay", "--story", id)
		require.Equal(t, first, subscriptions(), "the handler skips what it has seen")

		ids := newIDs(t, u.run("replay", "--story", id, "--fresh-ids", "--now", "--json"))
		renewed := subscription{Status: old.Status, Customer: old.Customer, Price: old.Price, Checkout: ids[old.Checkout]}
		for _, invoice := range old.Paid {
			renewed.Paid = append(renewed.Paid, ids[invoice])
		}
		assert.Equal(t, map[string]subscription{id: old, ids[id]: renewed}, subscriptions())
	}
}

func subscriptionEvent(n int, id string) string {
	return fmt.Sprintf(`{"id":"evt_1QxEvent000%d", "type":"customer.subscription.updated","created":170000000%[1]d,`+
		`"data":{"object":{"id":%q,"plan":"price_1"}}}`, n, id)
}

func TestFreshIDsResignOnlyWhatVerified(t *testing.T) {
	t.Parallel()
	const secret = "whsec_fresh"
	u, h := newUser(t), newHandler(t, nil)
	l := u.listen("--secret", secret)
	genuine, forged := subscriptionEvent(1, "sub_1QxGenuine"), stripeEvent("a guess", subscriptionEvent(2, "sub_1QxForged"), time.Now())
	send(t, l.url, stripeEvent(secret, genuine, time.Now()))
	send(t, l.url, forged)

	ids := newIDs(t, u.run("replay", "1", "--fresh-ids", "--map", "sub_1QxGenuine=sub_mine", "-f", h.URL, "--json"))
	got := h.await(1)[0]
	assert.Equal(t, strings.NewReplacer("evt_1QxEvent0001", ids["evt_1QxEvent0001"], "sub_1QxGenuine", "sub_mine").Replace(genuine), got.Body)
	stripeTime(t, secret, got)

	for i, flags := range [][]string{nil, {"--sign-secret", "whsec_handler"}} {
		_, stderr, _ := u.try(append([]string{"replay", "2", "--fresh-ids", "-f", h.URL}, flags...)...)
		assert.Contains(t, stderr, "event 2 will not be re-signed")
		got = h.await(2 + i)[1+i]
		assert.NotContains(t, got.Body, "sub_1QxForged")
		assert.Equal(t, forged.header("Stripe-Signature"), got.header("Stripe-Signature"))
	}

	u.run("replay", "2", "--fresh-ids", "-f", h.URL, "--secret", "whsec_typed")
	stripeTime(t, "whsec_typed", h.await(4)[3])

	_, stderr, status := u.try("replay", "1", "--map", "sub_typo=sub_mine", "-f", h.URL)
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, `no id "sub_typo"`)
	assert.Equal(t, 4, h.count())
}

func TestFreshIDsFromTheScreenReplayTheOpenStory(t *testing.T) {
	t.Parallel()
	const secret = "whsec_fresh"
	u, h := newUser(t), newHandler(t, nil)
	term, cmd, url := u.listenOnScreen(100, 30, "--secret", secret)
	for _, body := range []string{subscriptionEvent(3, "sub_1QxOther"), subscriptionEvent(2, "sub_1QxOurs"), subscriptionEvent(1, "sub_1QxOurs")} {
		send(t, url, stripeEvent(secret, body, time.Now()))
	}
	term.See("Events 3")
	term.Type("f")
	term.See("Story of sub_1QxOurs", "F fresh ids")
	term.Type("F")
	term.See("replay to")
	term.Type(h.URL, termtest.Enter)
	term.See("New run", "replayed 2 events: all accepted")

	got := h.await(2)
	var first struct {
		ID   string
		Data struct{ Object struct{ ID string } }
	}
	require.NoError(t, json.Unmarshal([]byte(got[0].Body), &first))
	term.See("evt_1QxEvent0001 → "+first.ID, "→ "+first.Data.Object.ID)
	assert.Contains(t, got[0].Body, "1700000001", "the provider's order")
	assert.Contains(t, got[1].Body, first.Data.Object.ID)
	assert.NotContains(t, got[1].Body, "sub_1QxOurs")
	stripeTime(t, secret, got[1])
	term.Type("*")
	term.Lose("New run")
	quit(t, term, cmd)
}
