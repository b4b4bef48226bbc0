package sample_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"hookloupe/replay/sample"
	"hookloupe/verify"
)

func play(t *testing.T, name string, now time.Time) []verify.Request {
	t.Helper()
	scenario, err := sample.FindScenario(name)
	require.NoError(t, err)
	requests, err := scenario.Requests("/", now)
	require.NoError(t, err)
	return requests
}

// bodies returns the body of every sample and scenario step of a provider.
func bodies(t *testing.T, provider string) (all []gjson.Result) {
	t.Helper()
	for _, kind := range sample.Types(provider) {
		r, err := sample.New(provider, kind, "/", nil, time.Now())
		require.NoError(t, err)
		all = append(all, gjson.ParseBytes(r.Body))
	}
	for _, s := range sample.Scenarios() {
		if s.Provider == provider {
			for _, r := range play(t, s.Name, time.Now()) {
				all = append(all, gjson.ParseBytes(r.Body))
			}
		}
	}
	return all
}

func TestProvidersHaveEnoughTypes(t *testing.T) {
	for provider, least := range map[string]int{"stripe": 60, "github": 20, "shopify": 10, "paddle": 10} {
		assert.GreaterOrEqual(t, len(sample.Types(provider)), least, provider)
	}
}

func TestStripeStatesAgreeWithTheirTypes(t *testing.T) {
	statuses := map[string]string{
		"invoice.payment_failed": "open", "invoice.paid": "paid", "invoice.upcoming": "draft", "invoice.voided": "void",
		"charge.failed": "failed", "payment_intent.payment_failed": "requires_payment_method",
		"customer.subscription.deleted": "canceled", "customer.subscription.trial_will_end": "trialing",
	}
	for _, body := range bodies(t, "stripe") {
		kind, o := body.Get("type").Str, body.Get("data.object")
		number := func(path string) int64 { return o.Get(path).Int() }
		if want, ok := statuses[kind]; ok {
			assert.Equal(t, want, o.Get("status").Str, kind)
		}
		previous := body.Get("data.previous_attributes").Map()
		if strings.HasSuffix(kind, ".updated") {
			assert.NotEmpty(t, previous, kind)
		}
		for name, old := range previous {
			assert.True(t, o.Get(name).Exists(), "%s %s", kind, name)
			assert.NotEqual(t, old.Value(), o.Get(name).Value(), "%s %s", kind, name)
		}
		switch paid := o.Get("status").Str == "paid" || o.Get("status").Str == "succeeded"; o.Get("object").Str {
		case "invoice":
			assert.Equal(t, number("total"), number("lines.data.0.amount"), kind)
			assert.Equal(t, number("amount_due"), number("amount_paid")+number("amount_remaining"), kind)
			assert.Equal(t, paid, number("amount_remaining") == 0, kind)
			assert.Equal(t, paid, number("status_transitions.paid_at") > 0, kind)
		case "payment_intent":
			assert.Equal(t, paid, number("amount_received") == number("amount"), kind)
		case "charge":
			assert.Equal(t, paid, o.Get("paid").Bool(), kind)
			assert.Equal(t, o.Get("refunded").Bool(), number("amount_refunded") == number("amount"), kind)
		}
	}
}

func TestShopifyOrdersAddUp(t *testing.T) {
	orders := 0
	for _, o := range bodies(t, "shopify") {
		if !o.Get("order_number").Exists() {
			continue
		}
		orders++
		cents := func(path string) int64 { return int64(math.Round(o.Get(path).Float() * 100)) }
		assert.Equal(t, cents("subtotal_price"), cents("line_items.0.price")*o.Get("line_items.0.quantity").Int())
		assert.Equal(t, cents("total_price"), cents("subtotal_price")+cents("total_tax")+cents("shipping_lines.0.price"))
		if o.Get("cancelled_at").Str == "" {
			assert.Equal(t, cents("current_total_price"), cents("total_price")-cents("refunds.0.transactions.0.amount"))
		}
	}
	assert.Positive(t, orders)
}

func TestPreviousAttributesAreThePreviousEvents(t *testing.T) {
	for _, name := range []string{"stripe/subscription", "stripe/failed-payment", "stripe/refund", "stripe/dispute"} {
		latest, compared := map[string]gjson.Result{}, 0
		for _, r := range play(t, name, time.Now()) {
			data := gjson.GetBytes(r.Body, "data")
			id := data.Get("object.id").Str
			for field, old := range data.Get("previous_attributes").Map() {
				if before, seen := latest[id]; seen {
					assert.Equal(t, before.Get(field).Value(), old.Value(), "%s %s", name, field)
					compared++
				}
			}
			latest[id] = data.Get("object")
		}
		assert.Positive(t, compared, name)
	}
}
