package story

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// freshNow is one day, one hour and one second after the time 1700000000, 2023-11-14 22:13:20.
var freshNow = time.Unix(1700090001, 5e8)

func hook(provider, body string, headers ...string) *event.Event {
	e := &event.Event{Summary: event.Summary{Provider: provider, Method: "POST", URL: "https://x.test/hook"}, Body: []byte(body)}
	for i := 0; i < len(headers); i += 2 {
		e.Headers = append(e.Headers, verify.Header{Name: headers[i], Value: headers[i+1]})
	}
	return e
}

func schemeFor(e *event.Event) *verify.Scheme {
	return (*verify.Verifier)(nil).SubjectScheme(e.Provider, new(e.Request()))
}

func planOf(t testing.TB, options FreshOptions, events ...*event.Event) *Fresh {
	f := NewFresh(options)
	f.random = rand.New(rand.NewPCG(1, 2))
	for _, e := range events {
		_, err := f.Add(e, schemeFor(e))
		require.NoError(t, err)
	}
	return f
}

func newIDs(run *Run) map[string]string {
	ids := map[string]string{}
	for _, id := range run.Replacements() {
		ids[id.Old] = id.New
	}
	return ids
}

var idMark = regexp.MustCompile(`«(.*?)»`)

// requireMarksReplaced checks that exactly the ids that stand in «» change, and returns the new ones.
func requireMarksReplaced(t *testing.T, options FreshOptions, marked ...*event.Event) map[string]string {
	t.Helper()
	fill := func(e *event.Event, id func(string) string) *event.Event {
		text := func(s string) string {
			return idMark.ReplaceAllStringFunc(s, func(mark string) string { return id(strings.Trim(mark, "«»")) })
		}
		filled := &event.Event{Summary: e.Summary, Body: []byte(text(string(e.Body)))}
		filled.URL = text(e.URL)
		for _, h := range e.Headers {
			filled.Headers = append(filled.Headers, verify.Header{Name: h.Name, Value: text(h.Value)})
		}
		return filled
	}
	var events []*event.Event
	for _, e := range marked {
		events = append(events, fill(e, func(old string) string { return old }))
	}
	run := planOf(t, options, events...).NewRun(freshNow)
	ids := newIDs(run)
	for i, e := range events {
		got, err := run.Apply(e.Request(), schemeFor(e))
		require.NoError(t, err)
		want := fill(marked[i], func(old string) string {
			require.NotContains(t, []string{"", old}, ids[old], "the replacement of %s", old)
			return ids[old]
		})
		assert.Equal(t, string(want.Body), string(got.Body))
		assert.Equal(t, want.Headers, got.Headers)
		assert.Equal(t, want.URL, got.URL)
	}
	assert.Empty(t, run.Unused())
	return ids
}

func TestFreshIDsChangeSubjectsAndLeaveWhatIsOnlyReferredTo(t *testing.T) {
	subscription := hook("stripe", "\ufeff"+`{ "id" : "«evt_1»", "type":"customer.subscription.created",`+"\r\n"+
		`"data":{"object":{"id":"«sub_123»","customer":"cus_1","plan":"price_1","latest_invoice":"«in_1QxAbCdEfGh123»","n":1.50,
		"items":{"url":"\/v1\/items?subscription=«sub_123»&x=1"},"others":["sub_1234","xsub_123","sub_123_b","a-sub_123"],
		"metadata":{"«sub_123»":"caf\u00e9 \ud83d\ude00 «sub_123».","next":"https://a.test/?to=%2Fsubs%2F«sub_123»%3Fa","json":"{\"s\":\"«sub_123»\"}"}}}}`,
		"X-Trace", "«evt_1»", "Authorization", "Bearer sub_123")
	subscription.URL += "/«sub_123»?for=«sub_123»&token=sub_123"
	requireMarksReplaced(t, FreshOptions{IDs: true}, subscription,
		hook("stripe", `{"id":"«evt_12»","type":"invoice.paid","request":{"idempotency_key":"«in_1QxAbCdEfGh123»-attempt"},
			"data":{"object":{"id":"«in_1QxAbCdEfGh123»","subscription":"«sub_123»","charge":"ch_1","other_id":"in_1QxAbCdEfGh123_2"}}}`),
		hook("stripe", `{"id":"«evt_3»","type":"payment_intent.created","data":{"object":{"id":"«pi_1»","client_secret":"«pi_1»_secret_a"}}}`),
	)
}

func TestFreshIDsChangeACustomerThatIsASubject(t *testing.T) {
	requireMarksReplaced(t, FreshOptions{IDs: true},
		hook("stripe", `{"id":"«evt_1»","type":"charge.succeeded","data":{"object":{"id":"«ch_1»","customer":"«cus_1»"}}}`),
		hook("stripe", `{"id":"«evt_2»","type":"customer.created","data":{"object":{"id":"«cus_1»"}}}`),
	)
}

func TestFreshIDsTellASmallNumberFromItsLookalikes(t *testing.T) {
	const repository = `"repository":{"id":12,"full_name":"acme/shop"},"sender":{"id":7}`
	requireMarksReplaced(t, FreshOptions{IDs: true},
		hook("github", `{"number":«12»,"pull_request":{"id":«7»,"number":«12»,"additions":12,"comments":3,"amount":12,"milestone":{"number":12},
			"url":"https://api.github.com/repos/acme/shop/pulls/«12»","diff_url":"https://github.com/acme/shop/pull/«12».diff",
			"created_at":"2023-12-12T12:12:12Z","ref":"refs/pull/«12»/merge","title":"12 fixes in v1.12 for 12/12, &#12;",
			"body":"See #«12», acme/shop#«12», acme/web#12, #120, #7, https://github.com/acme/web/pull/12 and https://github.com/acme/shop/pull/7",
			"user":{"id":12,"avatar_url":"https://a.test/u/12?v=12"}},`+repository+`}`,
			"X-GitHub-Event", "pull_request", "X-GitHub-Delivery", "«72d3162e-cc78-11e3-81ab-4c9367dc0958»", "Content-Length", "12"),
		hook("github", `{"issue":{"id":7,"number":«12»,"comments":3},
			"comment":{"id":«3»,"url":"https://github.com/acme/shop/issues/«12»#issuecomment-«3»"},`+repository+`}`, "X-GitHub-Event", "issue_comment"),
		hook("github", `{"check_run":{"id":«912345678»,"url":"https://a.test/x/«912345678»","size":912345678,
			"pull_requests":[{"id":«7»,"number":«12»},{"id":12,"number":7}]},`+repository+`}`, "X-GitHub-Event", "check_run"),
		hook("github", `{"issue":{"number":12},"comment":{"id":«4»},"repository":{"full_name":"acme/web"}}`, "X-GitHub-Event", "issue_comment"),
	)
}

func TestFreshIDsFollowAnOrderIntoItsRefund(t *testing.T) {
	requireMarksReplaced(t, FreshOptions{IDs: true},
		hook("shopify", `{"id":«450»,"admin_graphql_api_id":"gid:\/\/shopify\/Order\/«450»","order_number":«1001»,"name":"#«1001»",
			"total_price":"450","customer":{"id":450,"gid":"gid://shopify/Customer/450"},"line_items":[{"id":450,"grams":1001}]}`,
			"X-Shopify-Topic", "orders/paid", "X-Shopify-Order-Id", "«450»"),
		hook("shopify", `{"id":«9»,"order_id":«450»,"purchase_order_id":450,"orders":450,"transactions":[{"id":9,"orderId":"«450»"}]}`,
			"X-Shopify-Topic", "refunds/create"),
	)
}

func TestFreshIDsInOtherKindsOfBody(t *testing.T) {
	const form, sid = "application/x-www-form-urlencoded", "«SM0123456789abcdef0123456789abcdef»"
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n"
	}
	requireMarksReplaced(t, FreshOptions{IDs: true},
		hook("twilio", "MessageSid="+sid+"&Body=a+b%20c%2b&&Media=https%3a%2f%2fa.test%2f"+sid+"%2fMedia&bad=%zz", "Content-Type", form),
		hook("github", "payload=%7B%22issue%22%3A+%7B%22number%22%3A«5»%2C%22comments%22%3A5%7D%2C"+
			"%22repository%22%3A%7B%22full_name%22%3A%22a%2Fb%22%7D%7D", "Content-Type", form, "X-GitHub-Event", "issues"),
		hook("", part("order_id", "«17»")+part("count", "17")+part("note", "see "+sid)+"--b--\r\n", "Content-Type", "multipart/form-data; boundary=b"),
		hook("", "<sid>"+sid+"</sid><n>17</n>"),
		hook("", `{"a":"`+sid+`"}`+"\n"+`{"b":"`+sid+`", broken `+sid),
	)
}

func TestFreshIDsKeepTheSpellingOfEscapesInsideAnID(t *testing.T) {
	e := hook("stripe", `{"id":"evt\u005f1","data":{"object":{"id":"\u0063h_\u0041b1","url":"/x?c=ch%5FAb1"}}}`)
	run := planOf(t, FreshOptions{IDs: true}, e).NewRun(freshNow)
	got, err := run.Apply(e.Request(), schemeFor(e))
	require.NoError(t, err)
	ids := newIDs(run)
	assert.Equal(t, fmt.Sprintf(`{"id":"evt\u005f%s","data":{"object":{"id":"\u0063h_\u0041b%s","url":"/x?c=ch%%5FAb%[2]s"}}}`,
		ids["evt_1"][4:], strings.TrimPrefix(ids["ch_Ab1"], "ch_Ab")), string(got.Body))
}

func TestFreshIDsInGzip(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(`{"id":"evt_1"}`))
	require.NoError(t, w.Close())
	e := hook("stripe", zipped.String())
	run := planOf(t, FreshOptions{IDs: true}, e).NewRun(freshNow)
	got, err := run.Apply(e.Request(), schemeFor(e))
	require.NoError(t, err)
	plain, err := verify.Inflate(got.Body)
	require.NoError(t, err)
	assert.Regexp(t, `^\{"id":"evt_[2-9]"\}$`, string(plain))

	e.Body = e.Body[:15]
	_, err = NewFresh(FreshOptions{}).Add(e, schemeFor(e))
	require.ErrorContains(t, err, "broken gzip")
}

func TestFreshNodeIDFollowsItsNumber(t *testing.T) {
	nodeID := func(id string) string { return base64.StdEncoding.EncodeToString([]byte("05:Issue" + id)) }
	ids := requireMarksReplaced(t, FreshOptions{IDs: true}, hook("github",
		`{"issue":{"id":«444500041»,"node_id":"«`+nodeID("444500041")+`»","number":«1»},"repository":{"full_name":"a/b"}}`, "X-GitHub-Event", "issues"))
	assert.Equal(t, nodeID(ids["444500041"]), ids[nodeID("444500041")])
}

func TestFreshIDsKeepTheirShape(t *testing.T) {
	for old, shape := range map[string]string{
		"cs_test_a1B2c3D4e5":                       `cs_test_[a-z]\d[A-Z]\d[a-z]\d[A-Z]\d[a-z]\d`,
		"550e8400-e29b-41d4-a716-446655440000":     `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-a[0-9a-f]{3}-[0-9a-f]{12}`,
		"ABCDEFAB-E29B-11D4-9716-446655440000":     `[0-9A-F]{8}-[0-9A-F]{4}-1[0-9A-F]{3}-9[0-9A-F]{3}-[0-9A-F]{12}`,
		"msg_550e8400-e29b-41d4-a716-446655440000": `msg_[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-a[0-9a-f]{3}-[0-9a-f]{12}`,
		"CA0123456789abcdef0123456789abcdef":       `CA[0-9a-f]{32}`,
		"CA00000000000000000000000000000001":       `CA[0-9a-f]{32}`,
		"sub_01h04vsc0qhwtsbsxh3422wjs4":           `sub_01h04vsc0q[0-9a-hjkmnp-tv-z]{16}`,
		"Ev08MFMKH6":                               `Ev[0-9A-Z]{8}`,
		"ENG-12":                                   `ENG-[1-9]\d`,
		"1700000000.000100":                        `1700000000\.\d{6}`,
		"wamid.HBgLMTY1MA==":                       `wamid\.\w{9}A==`,
		"6113728f27ae82c7b1a177c8d03f9e96e0adf246": `[0-9a-f]{40}`,
		"007":    `0\d\d`,
		"-10012": `-[1-3]\d{4}`,
	} {
		f := planOf(t, FreshOptions{})
		for range 20 {
			assert.Regexp(t, "^"+shape+"$", f.draw(old, 0), old)
		}
	}
}

func TestFreshNumbersStayInTheirRange(t *testing.T) {
	for old, most := range map[string]uint64{
		"1000000001": math.MaxInt32, "3000000000": math.MaxUint32, "1000000000000001": 1<<53 - 1,
		"1000000000000000001": math.MaxInt64, "10000000000000000001": math.MaxUint64, "500": 999,
	} {
		f := planOf(t, FreshOptions{})
		for range 200 {
			id := f.draw(old, 0)
			n, err := strconv.ParseUint(id, 10, 64)
			require.NoError(t, err)
			require.LessOrEqual(t, n, most)
			require.Len(t, strconv.FormatUint(n, 10), len(old))
		}
	}
}

func TestEachRunHasNewIDsEvenWhenTheShortOnesAreUsedUp(t *testing.T) {
	f := planOf(t, FreshOptions{IDs: true}, hook("", `{"order_id":1,"user_id":2}`))
	seen := map[string]bool{"1": true, "2": true}
	for round := range 30 {
		id := newIDs(f.NewRun(freshNow))["1"]
		require.False(t, seen[id], id)
		require.Len(t, id, min(round/7+1, 2))
		seen[id] = true
	}
}

func TestMapUsesTheUsersID(t *testing.T) {
	own := map[string]string{"sub_1": "sub_mine", "price_1": "price_2", "price_2": "price_1", "42": "4300"}
	ids := requireMarksReplaced(t, FreshOptions{IDs: true, Map: own}, hook("stripe",
		`{"id":"«evt_1»","data":{"object":{"id":"«sub_1»","prices":["«price_1»","«price_2»"],"user_id":«42»,"rating":42,"u":"/users/«42»/42"}}}`))
	assert.Subset(t, ids, own)

	ids = requireMarksReplaced(t, FreshOptions{Map: map[string]string{"a/b#1": "a/b#77"}},
		hook("github", `{"issue":{"id":5,"number":«1»},"repository":{"id":1,"full_name":"a/b"}}`, "X-GitHub-Event", "issues"))
	assert.Equal(t, map[string]string{"1": "77"}, ids)
}

func TestMappedIDIsEscapedForItsPlace(t *testing.T) {
	const own = `a "b"&c/é?`
	e := hook("", "payload="+url.QueryEscape(`{"order_id":"ord_1"}`), "Content-Type", "application/x-www-form-urlencoded")
	e.URL += "/ord_1?o=ord_1"
	got, err := planOf(t, FreshOptions{Map: map[string]string{"ord_1": own}}, e).NewRun(freshNow).Apply(e.Request(), schemeFor(e))
	require.NoError(t, err)
	assert.Equal(t, own, got.Field("body.order_id"))
	assert.Equal(t, own, got.Field("query.o"))
	address, err := url.Parse(got.URL)
	require.NoError(t, err)
	assert.Equal(t, "/hook/"+own, address.Path)
}

func TestMapMistakes(t *testing.T) {
	e := hook("", `{"order_id":12,"amount":99,"note":"ord_12"}`)
	run := planOf(t, FreshOptions{Map: map[string]string{"12": "012", "99": "1", "ord_1": "x"}}, e).NewRun(freshNow)
	_, err := run.Apply(e.Request(), schemeFor(e))
	require.ErrorContains(t, err, "12 is a number in body.order_id")
	assert.Equal(t, []string{"99", "ord_1"}, run.Unused())
}

func TestNowShiftsTimesAndKeepsTheirForm(t *testing.T) {
	const unchanged = `"amount":1700000000,"user_id":1700000000,"phone":"1700000001","api_version":"2023-10-16","birth_date":"1990-01-01",` +
		`"ended_at":0,"closed_at":"0001-01-01T00:00:00Z","note":"on 2023-11-14T22:13:20Z","thread_ts":"1690000000.000100"`
	last := hook("stripe", `{"id":"evt_2","created":1700000000,"period":{"end":1702592000},"sentAtMs":"1700000000123","at":1700000000.25,`+
		`"a":"2023-11-14T22:13:20.500Z","b":["2023-11-14T17:13:20-05:00"],"c":"2023-11-14 22:13:20 UTC","due_date":"2023-11-30",`+unchanged+`}`,
		"Date", "Tue, 14 Nov 2023 22:13:20 GMT", "X-Sent-At", "1700000000")
	first := hook("stripe", "created=1699999940&Timestamp=Tue%2c+14+Nov+2023+22%3a13%3a20+%2B0000", "Content-Type", "application/x-www-form-urlencoded")
	run := planOf(t, FreshOptions{Now: true}, first, last).NewRun(freshNow)
	assert.Equal(t, 25*time.Hour+time.Second, run.Shift)

	got, err := run.Apply(last.Request(), schemeFor(last))
	require.NoError(t, err)
	want := `{"id":"evt_2","created":1700090001,"period":{"end":1702682001},"sentAtMs":"1700090001123","at":1700090001.25,` +
		`"a":"2023-11-15T23:13:21.500Z","b":["2023-11-15T18:13:21-05:00"],"c":"2023-11-15 23:13:21 UTC","due_date":"2023-12-01",` + unchanged + `}`
	assert.Equal(t, want, string(got.Body))
	assert.Equal(t, hook("", "", "Date", "Wed, 15 Nov 2023 23:13:21 GMT", "X-Sent-At", "1700090001").Headers, got.Headers)
	got, err = run.Apply(first.Request(), schemeFor(first))
	require.NoError(t, err)
	assert.Equal(t, "created=1700089941&Timestamp=Wed%2c+15+Nov+2023+23%3a13%3a21+%2B0000", string(got.Body))

	assert.Equal(t, run.Shift+time.Minute, planOf(t, FreshOptions{Now: true, FromFirst: true}, first, last).NewRun(freshNow).Shift)
}

func TestNowMovesTheTimeThatIsASlackMessagesID(t *testing.T) {
	ids := requireMarksReplaced(t, FreshOptions{IDs: true, Now: true}, hook("slack",
		`{"event_id":"«Ev0123»","event":{"channel":"C1","ts":"«1700000000.000100»","event_ts":"«1700000000.000100»"}}`))
	assert.Regexp(t, `^1700090001\.\d{6}$`, ids["1700000000.000100"])
}

// FuzzFresh checks that no body breaks a run, that JSON stays JSON, and that a run without
// options changes nothing.
func FuzzFresh(f *testing.F) {
	for _, seed := range []string{
		`{"order_id":12,"u":"\/orders\/12%2F\ud83d","at":1700000000}`, `{"data":{"id":"é\u00e9_1"},"a":["{\"order_id\":-1.5e3"]}`,
		"order_id=a%2Fb1234&payload=%7B%22id%22%3A1", `{"id":"--"}`, `[1,{"":""}]`, `{"order_id":1e5}`, `{"order_id":0.5}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if verify.IsGzip([]byte(body)) {
			return
		}
		e := hook("", body, "Content-Type", "application/x-www-form-urlencoded")
		got, err := planOf(t, FreshOptions{}, e).NewRun(freshNow).Apply(e.Request(), schemeFor(e))
		require.NoError(t, err)
		require.True(t, got.Equal(e.Request()))
		got, err = planOf(t, FreshOptions{IDs: true, Now: true}, e).NewRun(freshNow).Apply(e.Request(), schemeFor(e))
		if err == nil && verify.LooksLikeJSON(e.Body) && json.Valid(e.Body) {
			require.True(t, json.Valid(got.Body), string(got.Body))
		}
	})
}
