package verify_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/verify"
)

func TestFields(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	type fields = map[string][]string
	for name, c := range map[string]struct {
		kind, body string
		want       fields
	}{
		"outside the body": {
			"a/b", "", fields{"header.content-type": {"a/b"}, "query.q": {"a b", "%zz"}, "body.x": nil, "other.q": nil},
		},
		"JSON": {form, "\ufeff " + `{"s":"\u00e9\n","n":12345678901234567890123,"f":1.50e3,"z":null,"o":{"a": [1]}}`, fields{
			"body.s": {"é\n"}, "body.n": {"12345678901234567890123"}, "body.f": {"1.50e3"}, "body.z": {"null"},
			"body.o": {`{"a": [1]}`}, "body.o.a.0": {"1"}, "body.s.x": nil, "body.none": nil,
		}},
		"escaped keys": {"", `{"\u0061ction":"opened"}`, fields{"body.action": {"opened"}, "body.other": nil}},
		"stars": {"", ` [{"id":1,"t":["a","b"]},7,{"id":2,"t":{"k":"c"}}]`, fields{
			"body.*.id": {"1", "2"}, "body.*.t.*": {"a", "b", "c"}, "body.1.*": nil, "body.#": nil,
		}},
		"odd keys": {"", `{"ab":0,"a?":1,"@this":2,"#":3,"a|b":4,"a*":5,"é x":6,"!true":7,"[a]":8,"a\\b":9}`, fields{
			"body.a?": {"1"}, "body.@this": {"2"}, "body.#": {"3"}, "body.a|b": {"4"}, "body.a*": {"5"},
			"body.é x": {"6"}, "body.!true": {"7"}, "body.[a]": {"8"}, `body.a\b`: {"9"},
		}},
		"form": {
			form + "; charset=utf-8",
			"a=1&&a=x+y&b.c=%26&bare",
			fields{"body.a": {"1", "x y"}, "body.b.c": {"&"}, "body.bare": {""}},
		},
		"JSON in a form": {form, "payload=" + url.QueryEscape(`{"id":1}`) + "&m=" + url.QueryEscape(`[{"n":2}]`), fields{
			"body.id": {"1"}, "body.payload.id": {"1"}, "body.m.*.n": {"2"}, "body.n": nil,
		}},
		"multipart": {
			"multipart/form-data; boundary=B",
			"--B\r\nContent-Disposition: form-data; name=f; filename=x\r\n\r\nfile\r\n" +
				"--B\r\nContent-Disposition: form-data; name=j\r\n\r\n{\"id\":1}\r\n--B--\r\n",
			fields{"body.j": {`{"id":1}`}, "body.j.id": {"1"}, "body.f": nil},
		},
	} {
		r := verify.Request{
			URL:     "/?q=a+b&q=%zz",
			Headers: verify.Headers{{Name: "Content-Type", Value: c.kind}},
			Body:    []byte(c.body),
		}
		for path, want := range c.want {
			assert.Equal(t, want, r.Fields(path), "%s: %s", name, path)
		}
	}
}

func TestAFieldDoesNotShareTheBody(t *testing.T) {
	r := verify.Request{Body: []byte(`{"id":"abc"}`)}
	id := r.Field("body.id")
	clear(r.Body)
	assert.Equal(t, "abc", id)
}

func TestCheckField(t *testing.T) {
	for path, ok := range map[string]bool{
		"body.a.b": true,
		"header.X": true,
		"query.q":  true,
		"body":     false,
		"body.":    false,
		"id":       false,
		"json.id":  false,
	} {
		assert.Equal(t, ok, verify.CheckField(path) == nil, path)
	}
}

func TestAHugeBatchIdentifiesNothing(t *testing.T) {
	batch := func(n int) *verify.Request {
		return &verify.Request{Body: []byte("[" + strings.Repeat("1,", n-1) + "1]")}
	}
	values, complete := batch(100_000).CompleteFields("body.*")
	assert.True(t, complete && len(values) == 100_000)
	values, complete = batch(100_001).CompleteFields("body.*")
	assert.True(t, !complete && len(values) == 100_000)
}
