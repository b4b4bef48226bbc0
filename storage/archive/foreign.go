package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// maxAnswer is how much of an answer is kept, as for our own deliveries.
const maxAnswer = 256 << 10

// foreign makes an event of what another tool recorded. An answer without a
// status is none.
func foreign(r verify.Request, at time.Time, remote string, answer event.Delivery) (*event.Event, error) {
	e := &event.Event{Remote: remote}
	// HTTP/2's pseudo-headers and Host are in the URL already.
	r.Headers = slices.DeleteFunc(r.Headers, func(h verify.Header) bool { return strings.HasPrefix(h.Name, ":") || strings.EqualFold(h.Name, "Host") })
	if u := verify.SplitURL(r.URL); u.Path == "" {
		r.URL = u.Origin + "/" + u.Query
	}
	e.SetRequest(r)
	if e.ReceivedAt = at; answer.Status > 0 {
		answer.At, answer.Target, answer.Trigger = at, verify.SplitURL(r.URL).Origin, event.ByQueue
		answer.Truncated, answer.Body = answer.Truncated || len(answer.Body) > maxAnswer, answer.Body[:min(len(answer.Body), maxAnswer)]
		e.Deliveries = []event.Delivery{answer}
	}
	return new(NewLine(e)).event() // the same checks as for our own lines
}

type ngrokMessage struct {
	Method  string              `json:"method"`
	URI     string              `json:"uri"`
	Status  int                 `json:"status_code"`
	Headers map[string][]string `json:"headers"`
	Raw     []byte              `json:"raw"`
}

var (
	requestLine = regexp.MustCompile(`^[A-Z-]+ \S+ HTTP/\d`)
	statusLine  = regexp.MustCompile(`^HTTP/\d`)
	errPartial  = errors.New(`ngrok kept only a part of this request in "raw"; remove it`)
)

// fromNgrok reads a request from the agent's API.
func fromNgrok(raw []byte) (*event.Event, error) {
	var captured struct {
		Start    time.Time    `json:"start"`
		Remote   string       `json:"remote_addr"`
		Duration int64        `json:"duration"`
		Request  ngrokMessage `json:"request"`
		Response ngrokMessage `json:"response"`
	}
	if err := unmarshal(raw, &captured); err != nil {
		return nil, err
	}
	sent, got := captured.Request, captured.Response
	r := verify.Request{Method: sent.Method, Headers: verify.HeadersOf(sent.Headers), Body: sent.Raw}
	host := r.Headers.Get("Host")
	if requestLine.Match(sent.Raw) {
		req, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(sent.Raw)))
		if err == nil {
			r.Body, err = io.ReadAll(req.Body)
		}
		if err != nil {
			return nil, errPartial
		}
		if _, rest, _ := bytes.Cut(sent.Raw, []byte("\r\n\r\n")); req.ContentLength == 0 && req.Header.Get("Content-Length") == "" {
			r.Body = rest
		}
		if host = cmp.Or(host, req.Host); len(r.Headers) == 0 {
			r.Headers = verify.HeadersOf(req.Header)
		}
	}
	if declared, _ := strconv.Atoi(r.Headers.Get("Content-Length")); len(r.Body) < declared {
		return nil, errPartial
	}
	r.URL = cmp.Or(r.Headers.Get("X-Forwarded-Proto"), "https") + "://" + cmp.Or(r.Headers.Get("X-Forwarded-Host"), host, "localhost") + sent.URI
	answer := event.Delivery{Status: got.Status, Took: time.Duration(captured.Duration), Headers: verify.HeadersOf(got.Headers), Body: got.Raw}
	if statusLine.Match(got.Raw) {
		resp, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(got.Raw)), nil)
		if answer.Body = nil; err == nil {
			defer resp.Body.Close()
			answer.Body, err = io.ReadAll(resp.Body)
		}
		answer.Truncated = err != nil
	}
	return foreign(r, captured.Start, captured.Remote, answer)
}

// fromWebhookSite reads a request from webhook.site's API. It gives nil for an
// e-mail or a DNS query, which that service lists too.
func fromWebhookSite(raw []byte) (*event.Event, error) {
	var captured struct {
		Type    string         `json:"type"`
		Method  string         `json:"method"`
		URL     string         `json:"url"`
		IP      string         `json:"ip"`
		Content string         `json:"content"`
		Created string         `json:"created_at"`
		Headers jsontext.Value `json:"headers"`
		Fields  jsontext.Value `json:"request"`
	}
	if err := unmarshal(raw, &captured); err != nil || captured.Type == "email" || captured.Type == "dns" {
		return nil, err
	}
	at, err := time.Parse(time.DateTime, captured.Created) // without a zone, which is UTC there
	if err != nil && captured.Created != "" {
		if at, err = time.Parse(time.RFC3339, captured.Created); err != nil {
			return nil, errors.New(`its "created_at" is not a time such as 2026-11-02 09:30:02`)
		}
	}
	var headers map[string][]string
	var fields map[string]string
	if captured.Headers.Kind() == '{' { // PHP writes an empty map as []
		if err := unmarshal(captured.Headers, &headers); err != nil {
			return nil, errors.New(`its "headers" must give a list for each name`)
		}
	}
	u := verify.SplitURL(captured.URL)
	if !strings.HasSuffix(u.Host(), ".webhook.site") { // else the token is in the host
		_, rest, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
		u.Path = "/" + rest
	}
	r := verify.Request{Method: captured.Method, URL: u.String(), Headers: verify.HeadersOf(headers), Body: []byte(captured.Content)}
	if len(r.Body) == 0 && strings.HasPrefix(r.Headers.Get("Content-Type"), "multipart/form-data") {
		return nil, errors.New("webhook.site did not keep the bytes of this multipart body; remove the request")
	}
	if len(r.Body) == 0 && r.IsForm() && unmarshal(captured.Fields, &fields) == nil {
		form := url.Values{}
		for name, value := range fields {
			form.Set(name, value)
		}
		r.Body = []byte(form.Encode())
	}
	return foreign(r, at, captured.IP, event.Delivery{})
}
