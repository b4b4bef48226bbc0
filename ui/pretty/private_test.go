package pretty

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestPrivateBody(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; name=\"phone\"\r\n\r\n%s\r\n--b--\r\n"
	for _, c := range []struct{ name, contentType, body, want string }{
		{"keys", "", `{ "firstName": "Al", "zip":12345, "amount": 5, "email":null }`, `{ "firstName": "#", "zip":"#", "amount": 5, "email":null }`},
		{"inside", "", `{"card":{"id":"c_1","a":[{"b":"x"}]},"type":"card.new"}`, `{"card":{"id":"c_1","a":[{"b":"#"}]},"type":"card.new"}`},
		{"names", "", `{"repository":{"name":"r"},"author":{"name":"Al"}}`, `{"repository":{"name":"r"},"author":{"name":"#"}}`},
		{"patterns", "", `["to al\u0040example.com","+1 415 555 0100","whsec_abc","2026-01-02T03:04:05+01:00"]`, `["to #","#","#","2026-01-02T03:04:05+01:00"]`},
		{"JSON in a string", "", `{"m":"{\"ip\":\"x\"}"}`, `{"m":"{\"ip\":\"#\"}"}`},
		{"broken JSON", "", `{"id":"1","password":"a b`, `{"id":"1","password":"#`},
		{"form", formType, "From=%2B14155550100&user[email]=x&n=1&p=%7B%22ip%22:1%7D", "From=#&user[email]=#&n=1&p=%7B%22ip%22%3A%22#%22%7D"},
		{"XML", "", `<a token="t" id="1"><x:Address><l> y </l></x:Address><n>1</n></a>`, `<a token="#" id="1"><x:Address><l> # </l></x:Address><n>1</n></a>`},
		{"multipart", partsType, part, strings.Replace(part, "%s", "#", 1)},
		{"text", "", "password: a b\nok sk_live_abc", "password: #\nok #"},
	} {
		t.Run(c.name, func(t *testing.T) {
			want := strings.ReplaceAll(c.want, "#", event.Mask)
			assert.Equal(t, want, string(privateBody(typed(c.contentType), []byte(c.body))))
			inflated, err := verify.Inflate(privateBody(typed(c.contentType), []byte(gzipped(c.body))))
			assert.NoError(t, err)
			assert.Equal(t, want, string(inflated))
		})
	}
}

func TestPrivateCopies(t *testing.T) {
	build := func(value string) event.Event {
		headers := verify.Headers{{Name: "Authorization", Value: value}, {Name: "X-Forwarded-For", Value: value}, {Name: "Accept", Value: "*/*"}}
		body := []byte(`{"token":"` + value + `"}`)
		return event.Event{
			Summary: event.Summary{URL: "/hook?n=1&email=" + value}, Remote: value, Headers: headers, Body: body,
			Deliveries: []event.Delivery{{Headers: headers, Body: body}},
		}
	}
	original := build("x")
	assert.Equal(t, build(event.Mask), Private(original))
	assert.Equal(t, build("x"), original)
}

func FuzzPrivate(f *testing.F) {
	f.Add("", "/?token=1", []byte(`{"email":"zoe@example.com","card":{"number":4242424242424242},"a":["\u0040"]}`))
	f.Add(formType, "http://a:b@h/", []byte("phone=%2B1555&payload=%7B%22name%22%3A%22Zoe%22%7D"))
	f.Add("text/xml", "/", []byte("<a email='z@e.com'><name>Zoe</name></a>"))
	f.Fuzz(func(t *testing.T, contentType, url string, body []byte) {
		var e event.Event
		e.SetRequest(verify.Request{Method: "POST", URL: url, Headers: verify.Headers{{Name: "Content-Type", Value: contentType}}, Body: bytes.Clone(body)})
		masked := Private(e)
		assert.Equal(t, string(body), string(e.Body), "the original is untouched")
		if contentType == "" && verify.LooksLikeJSON(body) && json.Valid(body) {
			assert.True(t, json.Valid(masked.Body), "%s", masked.Body)
		}
	})
}
