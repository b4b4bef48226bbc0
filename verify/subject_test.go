package verify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/verify"
)

// subjectCase is a request, and its subject as describeSubject writes it.
type subjectCase struct {
	// headers are written as "Name: value", separated by "; ".
	headers, body, want string
}

func (c subjectCase) request() *verify.Request {
	r := &verify.Request{Method: "POST", URL: "https://hooks.test/in", Body: []byte(c.body)}
	for header := range strings.SplitSeq(c.headers, "; ") {
		if name, value, ok := strings.Cut(header, ": "); ok {
			r.Headers = append(r.Headers, verify.Header{Name: name, Value: value})
		}
	}
	return r
}

// describeSubject writes the name, each related object after > (^ for the parent), each part
// after +, and the time after @.
func describeSubject(s verify.Subject) string {
	words := []string{s.Name}
	for _, name := range s.Related {
		if name == s.Parent {
			words = append(words, "^"+name)
		} else {
			words = append(words, ">"+name)
		}
	}
	for _, name := range s.Parts {
		words = append(words, "+"+name)
	}
	if !s.OccurredAt.IsZero() {
		words = append(words, "@"+strings.TrimPrefix(s.OccurredAt.Format(time.RFC3339Nano), "2023-11-14T"))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

const (
	formType = "Content-Type: application/x-www-form-urlencoded"
	shopRepo = `"repository":{"id":5,"full_name":"acme/shop"}`
	// isoTime is the Unix time 1700000000.
	isoTime = `"2023-11-14T22:13:20Z"`
)

func stripeCase(eventType, object, want string) subjectCase {
	return subjectCase{"", fmt.Sprintf(`{"id":"evt_1","created":1700000000,"data":{"object":%s},"type":%q}`, object, eventType), want + " @22:13:20Z"}
}

var providerSubjects = map[string][]subjectCase{
	"stripe": {
		stripeCase("customer.subscription.updated", `{"items":{"id":"x"},"id":"sub_1","customer":"cus_1","latest_invoice":"in_1"}`, "sub_1 >cus_1 +in_1"),
		stripeCase("checkout.session.completed", `{"id":"cs_1","subscription":"sub_1","invoice":"in_1","payment_intent":null}`, "cs_1 ^sub_1 +in_1"),
		stripeCase("invoice.paid", `{"id":"in_1","subscription":"sub_1","charge":"ch_1"}`, "in_1 ^sub_1 +ch_1"),
		stripeCase("invoice.paid", `{"id":"in_1","parent":{"subscription_details":{"subscription":"sub_1"}}}`, "in_1 ^sub_1"),
		stripeCase("invoice.upcoming", `{"subscription":"sub_1"}`, "sub_1/upcoming ^sub_1"),
		stripeCase("payment_intent.succeeded", `{"id":"pi_1","latest_charge":"ch_1"}`, "pi_1 +ch_1"),
		stripeCase("charge.dispute.created", `{"id":"dp_1","charge":"ch_1","payment_intent":"pi_1"}`, "dp_1 ^ch_1 >pi_1"),
		{"", `{"related_object":{"id":"mtr_1"},"created":"2023-11-14T22:13:20.5Z"}`, "mtr_1 @22:13:20.5Z"},
		{"", `{"id":"evt_1","type":"balance.available","account":"acct_1","data":{"object":{}}}`, ">acct_1"},
	},
	"github": {
		{
			"X-GitHub-Event: pull_request", `{"pull_request":{"id":9,"number":12,"head":{"sha":"abcdef0123"},"updated_at":` + isoTime + `},` + shopRepo + `}`,
			"acme/shop#12 >acme/shop +acme/shop@abcdef0 @22:13:20Z",
		},
		{"X-GitHub-Event: issue_comment", `{"issue":{"id":8,"number":12},"comment":{"id":3},` + shopRepo + `}`, "acme/shop#12/comment/3 ^acme/shop#12 >acme/shop"},
		{
			"X-GitHub-Event: pull_request_review", `{"review":{"id":4},"pull_request":{"number":12},` + shopRepo + `}`,
			"acme/shop#12/review/4 ^acme/shop#12 >acme/shop",
		},
		{
			"X-GitHub-Event: check_run", `{"check_run":{"id":6,"head_sha":"abcdef0123","pull_requests":[{"number":12}]},` + shopRepo + `}`,
			"acme/shop/check/6 ^acme/shop#12 >acme/shop@abcdef0 >acme/shop",
		},
		{"X-GitHub-Event: workflow_job", `{"workflow_job":{"id":7,"run_id":8},` + shopRepo + `}`, "acme/shop/job/7 ^acme/shop/run/8 >acme/shop"},
		{"X-GitHub-Event: push", `{"ref":"refs/heads/main","after":"abcdef0123",` + shopRepo + `}`, "acme/shop@abcdef0 >acme/shop:main >acme/shop"},
		{"X-GitHub-Event: push", `{"ref":"refs/heads/old","after":"0000000000",` + shopRepo + `}`, "acme/shop:old >acme/shop"},
		{"X-GitHub-Event: issues; " + formType, `payload=%7B%22issue%22%3A%7B%22number%22%3A1%7D%2C%22repository%22%3A%7B%22full_name%22%3A%22a%2Fb%22%7D%7D`, "a/b#1 >a/b"},
	},
	"gitea": {
		{"X-Gitea-Event: pull_request", `{"number":12,"pull_request":{"number":12},` + shopRepo + `}`, "acme/shop#12 >acme/shop"},
		{"X-Gitea-Event: pull_request_approved", `{"pull_request":{"number":12},"review":{"content":"ok"},` + shopRepo + `}`, "acme/shop#12 >acme/shop"},
		{"X-Gitea-Event: issue_comment", `{"issue":{"number":12},"comment":{"id":3},` + shopRepo + `}`, "acme/shop#12/comment/3 ^acme/shop#12 >acme/shop"},
	},
	"gitlab": {
		{
			"", `{"object_kind":"merge_request","project":{"path_with_namespace":"a/b"},"object_attributes":{"id":9,"iid":2,"updated_at":"2023-11-14 22:13:20 UTC"}}`,
			"a/b!2 >a/b @22:13:20Z",
		},
		{
			"", `{"object_kind":"note","project":{"path_with_namespace":"a/b"},"object_attributes":{"id":7},"merge_request":{"iid":2}}`,
			"a/b!2/comment/7 ^a/b!2 >a/b",
		},
	},
	"shopify": {
		{
			"X-Shopify-Topic: orders/paid; X-Shopify-Shop-Domain: a.test; X-Shopify-Triggered-At: 2023-11-14T22:13:20.123456789Z",
			`{"id":820982911946154508,"customer":{"id":7}}`, "order/820982911946154508 >customer/7 >a.test @22:13:20.123456789Z",
		},
		{"X-Shopify-Topic: refunds/create", `{"id":7,"order_id":7}`, "refund/7 ^order/7"},
	},
	"slack": {
		{
			"", `{"team_id":"T1","event":{"channel":"C1","user":"U1","ts":"2.0","thread_ts":"1.0","event_ts":"1700000000.000100"}}`,
			"C1/2.0 ^C1/1.0 >C1 >U1 >T1 @22:13:20.0001Z",
		},
		{"", `{"event":{"reaction":"tada","item":{"channel":"C1","ts":"1.0"}}}`, "C1/1.0/tada ^C1/1.0 >C1"},
	},
	"twilio": {
		{formType, "MessageSid=SM1&AccountSid=AC1&From=%2B15550100", "SM1 >AC1"},
		{formType, "CallSid=CA2&ParentCallSid=CA1&Timestamp=Tue%2C+14+Nov+2023+22%3A13%3A20+%2B0000", "CA2 ^CA1 @22:13:20Z"},
	},
	"paypal": {{"", `{"id":"WH-1","create_time":` + isoTime + `,"resource":{"id":"S1","billing_agreement_id":"I-1"}}`, "S1 ^I-1 @22:13:20Z"}},
	"paddle": {{
		"", `{"event_type":"transaction.paid","occurred_at":` + isoTime + `,"data":{"id":"txn_1","subscription_id":"sub_1","customer_id":"ctm_1"}}`,
		"txn_1 ^sub_1 >ctm_1 @22:13:20Z",
	}},
	"clerk":  {{"", `{"timestamp":1700000000123,"instance_id":"ins_1","data":{"id":"sess_1","user_id":"user_1"}}`, "sess_1 >user_1 >ins_1 @22:13:20.123Z"}},
	"resend": {{"", `{"created_at":` + isoTime + `,"data":{"email_id":"e1","broadcast_id":"b1","created_at":"2020-01-01T00:00:00Z"}}`, "e1 >b1 @22:13:20Z"}},
	"sendgrid": {
		{"", `[{"sg_message_id":"m1.filter1","timestamp":1700000000},{"sg_message_id":"m1.filter2"}]`, "m1 @22:13:20Z"},
		{"", `[{"sg_message_id":"m1.f"},{"sg_message_id":"m2.f"}]`, ">m1 >m2"},
	},
	"meta": {{"", `{"entry":[{"changes":[{"value":{"statuses":[{"id":"wamid.A","timestamp":"1700000000"}]}}]}]}`, "wamid.A @22:13:20Z"}},
	"discord": {
		{"", `{"id":"1174109840998400000","type":2,"guild_id":"1","member":{"user":{"id":"2"}}}`, "interaction/1174109840998400000 >guild/1 >user/2 @22:13:20Z"},
		{"", `{"event":{"type":"ENTITLEMENT_CREATE","timestamp":"2023-11-14T22:13:20.5","data":{"id":"3"}}}`, "entitlement/3 @22:13:20.5Z"},
	},
	"square": {{
		"", `{"merchant_id":"M1","created_at":` + isoTime + `,"data":{"id":"P1","object":{"payment":{"order_id":"O1","customer_id":"C1"}}}}`,
		"P1 ^O1 >C1 >M1 @22:13:20Z",
	}},
	"linear": {{"", `{"createdAt":` + isoTime + `,"organizationId":"o1","data":{"id":"c1","issueId":"i1"}}`, "c1 ^i1 >o1 @22:13:20Z"}},
}

func TestProvidersSubjects(t *testing.T) {
	for provider, cases := range providerSubjects {
		scheme := verify.Builtin(provider)
		require.Equal(t, provider, scheme.Name)
		for _, c := range cases {
			assert.Equal(t, c.want, describeSubject(scheme.Subject(c.request())), "%s: %s", provider, c.body)
		}
	}
}

func subjectUnder(v *verify.Verifier, c subjectCase) verify.Subject {
	return v.SubjectScheme("", c.request()).Subject(c.request())
}

func TestAnUnknownSendersSubjectIsItsEvidentID(t *testing.T) {
	for _, c := range []subjectCase{
		{"", `{"type":"video.processed","videoId":"v1","status":"completed"}`, "v1"},
		{"", `{"type":"video.processed","videoId":12}`, "video/12"},
		{"", `{"event_id":"e1","user_id":"u1","order_id":"o1","timestamp":1700000000}`, "o1 >u1 @22:13:20Z"},
		{"", `{"id":"e1","created_at":` + isoTime + `,"data":{"id":"o1","cart_id":"c1"}}`, "o1 >c1 @22:13:20Z"},
		{"", `{"event":"job.done","file_id":"f1","job":{"id":"j1"}}`, "j1 >f1"},
		{"", "\ufeff\r\n" + `{"order\u005fid":"o\u00e9"}`, "oé"},
		{formType, "order_id=o1&VALID=1", "o1"},
		// The creation time of the object itself is the same in all of its events.
		{"", `{"id":"o1","created_at":` + isoTime + `}`, "o1"},
		{"", `{"id":"evt_1","request_id":"r1"}`, ""},
		{"", `{"order_id":null,"cart_id":{"a":1},"paid":true}`, ""},
		{"", `{"order_id":"o\u001b[2J"}`, ""},
		{"", `{"order_id":"` + strings.Repeat("x", 201) + `"}`, ""},
		{"", "order_id", ""},
	} {
		assert.Equal(t, c.want, describeSubject(subjectUnder(nil, c)), c.body)
	}
}

func TestAUsersSchemeNamesItsSubject(t *testing.T) {
	v, err := verify.New(verify.Config{Schemes: []verify.Scheme{{
		Name: "acme", Signatures: []verify.Signature{{Header: "X-Acme"}},
		SubjectFields: []string{"body.parcel.code", "header.X-Parcel"}, RelatedFields: []string{"body.orders.*"}, TimeFields: []string{"body.at"},
	}}})
	require.NoError(t, err)
	for _, c := range []subjectCase{
		{"X-Acme: 1", `{"order_id":"o9","parcel":{"code":"p1"},"orders":["o1",2],"at":1700000000000}`, "p1 >o1 >2 @22:13:20Z"},
		{"X-Acme: 1; X-Parcel: p2", `{"at":"soon"}`, "p2"},
		{"X-Acme: 1", `{"order_id":"o9"}`, ""},
		{"", `{"order_id":"o9","parcel":{"code":"p1"}}`, "o9"},
	} {
		assert.Equal(t, c.want, describeSubject(subjectUnder(v, c)), c.body)
	}
	assert.NotEqual(t, (*verify.Verifier)(nil).SubjectsVersion(), v.SubjectsVersion())
}

// FuzzSubject checks that no body breaks the readers, and that a subject outlives its body.
func FuzzSubject(f *testing.F) {
	for _, cases := range providerSubjects {
		for _, c := range cases {
			f.Add(c.headers, c.body)
			f.Add(c.headers, c.body[:len(c.body)/2])
		}
	}
	f.Fuzz(func(t *testing.T, headers, body string) {
		for provider := range providerSubjects {
			for _, scheme := range []*verify.Scheme{verify.Builtin(provider), {}} {
				r := subjectCase{headers: headers, body: body}.request()
				subject := scheme.Subject(r)
				before := describeSubject(subject.Map(strings.Clone)) + strings.Clone(subject.Field)
				clear(r.Body)
				require.Equal(t, before, describeSubject(subject)+subject.Field)
			}
		}
	})
}
