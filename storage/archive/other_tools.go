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

// maxResponse is how much of a response is kept, as for our own deliveries.
const maxResponse = 256 << 10

// fromOtherTool builds an event from a request and a response that another tool
// recorded. A response without a status is left out.
func fromOtherTool(r verify.Request, at time.Time, remote string, response event.Delivery) (*event.Event, error) {
	e := &event.Event{Remote: remote}
	// HTTP/2's pseudo-headers and Host are in the URL already.
	r.Headers = slices.DeleteFunc(r.Headers, func(h verify.Header) bool {
		return strings.HasPrefix(h.Name, ":") || strings.EqualFold(h.Name, "Host")
	})
	if u := verify.SplitURL(r.URL); u.Path == "" {
		r.URL = u.Origin + "/" + u.Query
	}
	e.SetRequest(r)
	e.ReceivedAt = at
	if response.Status > 0 {
		response.At = at
		response.Target = verify.SplitURL(r.URL).Origin
		response.Trigger = event.ByQueue
		if len(response.Body) > maxResponse {
			response.Body = response.Body[:maxResponse]
			response.Truncated = true
		}
		e.Deliveries = []event.Delivery{response}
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
		if req.ContentLength == 0 && req.Header.Get("Content-Length") == "" {
			_, r.Body, _ = bytes.Cut(sent.Raw, []byte("\r\n\r\n"))
		}
		host = cmp.Or(host, req.Host)
		if len(r.Headers) == 0 {
			r.Headers = verify.HeadersOf(req.Header)
		}
	}
	if declared, _ := strconv.Atoi(r.Headers.Get("Content-Length")); len(r.Body) < declared {
		return nil, errPartial
	}
	scheme := cmp.Or(r.Headers.Get("X-Forwarded-Proto"), "https")
	host = cmp.Or(r.Headers.Get("X-Forwarded-Host"), host, "localhost")
	r.URL = scheme + "://" + host + sent.URI
	response := event.Delivery{
		Status:  got.Status,
		Took:    time.Duration(captured.Duration),
		Headers: verify.HeadersOf(got.Headers),
		Body:    got.Raw,
	}
	if statusLine.Match(got.Raw) {
		resp, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(got.Raw)), nil)
		response.Body = nil
		if err == nil {
			defer resp.Body.Close()
			response.Body, err = io.ReadAll(resp.Body)
		}
		response.Truncated = err != nil
	}
	return fromOtherTool(r, captured.Start, captured.Remote, response)
}

// fromWebhookSite reads a request from webhook.site's API. It returns nil for an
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
	return fromOtherTool(r, at, captured.IP, event.Delivery{})
}
