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

// root returns the object that an event of a run hangs from, by the provider's own links.
func root(r *verify.Request, run []verify.Request) string {
	first := func(r *verify.Request, paths ...string) string {
		for _, path := range paths {
			if value := gjson.GetBytes(r.Body, path).String(); value != "" {
				return value
			}
		}
		return ""
	}
	subscription := func(r *verify.Request) string {
		return first(r, "data.object.parent.subscription_details.subscription", "data.object.subscription")
	}
	id := first(r, "data.object.payment.payment_intent", "data.object.payment_intent")
	if id == "" {
		id = first(r, "pull_request.number", "issue.number", "check_run.pull_requests.0.number", "order_id", "data.object.id", "id")
	}
	if direct := subscription(r); direct != "" {
		return direct
	}
	for i := range run { // from a payment intent, through the invoice's payment, to the invoice
		for j := range run {
			if first(&run[i], "data.object.payment.payment_intent") == id &&
				first(&run[j], "data.object.id") == first(&run[i], "data.object.invoice") {
				return subscription(&run[j])
			}
		}
	}
	return id
}

func TestEachRunOfAScenarioHasOneRootOfItsOwnAndRisingTimes(t *testing.T) {
	now := time.Now().Truncate(time.Second)
	for _, s := range sample.Scenarios() {
		roots, keys := map[string]bool{}, map[string]bool{}
		for range 3 {
			run := play(t, s.Name, now)
			roots[root(&run[0], run)] = true
			for i := range run {
				r, at := &run[i], now.Add(time.Duration(i+1-len(run))*time.Second)
				identity := verify.Builtin(s.Provider).Identify(r)
				keys[identity.Key] = true
				assert.Equal(t, s.Types[i], identity.Type)
				assert.Equal(t, root(&run[0], run), root(r, run), "%s %s", s.Name, identity.Type)
				if s.Provider == "stripe" {
					assert.Equal(t, at.Unix(), gjson.GetBytes(r.Body, "created").Int())
				} else {
					assert.Contains(t, r.Headers.Get("X-Shopify-Triggered-At")+string(r.Body), at.UTC().Format("2006-01-02T15:04:05"))
				}
			}
		}
		assert.Len(t, roots, 3, s.Name)
		assert.Len(t, keys, 3*len(s.Types), s.Name)
	}
}
