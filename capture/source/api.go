package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hookloupe/capture"
	"hookloupe/replay"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

const (
	callTimeout = time.Minute
	maxResponse = 64 << 20
	// A call waits for a rate limit itself, so that a catch-up keeps its place. Past these
	// limits it fails instead, and the user is told.
	maxRateLimitWait  = 10 * time.Second
	maxRateLimitTries = 5
)

// api calls one server with one key. The key goes to no other server.
type api struct {
	server  *url.URL
	key     verify.Secret
	headers http.Header
	client  *http.Client
}

func newAPI(server *url.URL, key verify.Secret) *api {
	key.Value = strings.TrimSpace(key.Value)
	sameServer := func(r *http.Request, via []*http.Request) error {
		switch {
		case r.URL.Scheme != server.Scheme || r.URL.Host != server.Host:
			return fmt.Errorf("it redirects to %s, which does not get your key; if that is right, name it with ?endpoint", r.URL.Host)
		case r.Method != via[0].Method || len(via) > 5:
			return http.ErrUseLastResponse
		}
		return nil
	}
	return &api{
		server: server, key: key,
		headers: http.Header{"Authorization": {"Bearer " + key.Value}, "User-Agent": {"hookloupe"}},
		client:  &http.Client{Timeout: callTimeout, CheckRedirect: sameServer},
	}
}

// call is one request to an API.
type call struct {
	method, path string
	query        url.Values
	contentType  string
	body         []byte
}

func get(path string, query url.Values) call {
	return call{method: http.MethodGet, path: path, query: query}
}

// apiError is a response that is not a success.
type apiError struct {
	status  int
	message string
	// wait is set for a rate limit.
	wait time.Duration
}

func (e *apiError) Error() string { return e.message }

func hasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*apiError](err)
	return ok && refusal.status == status
}

// read makes a call, and decodes the JSON of its response.
func read[T any](ctx context.Context, a *api, c call) (value T, header http.Header, err error) {
	body, header, err := a.do(ctx, c)
	if err == nil && json.Unmarshal(body, &value) != nil {
		err = fmt.Errorf("the response to %s is not what this API sends; is %s the right server?", c.path, a.server.Host)
	}
	return value, header, err
}

func (a *api) do(ctx context.Context, c call) ([]byte, http.Header, error) {
	for try := 1; ; try++ {
		body, header, err := a.once(ctx, c)
		wait := RetryAfter(err)
		if wait == 0 || wait > maxRateLimitWait || try == maxRateLimitTries {
			return body, header, err
		}
		if err := sleep(ctx, wait); err != nil {
			return nil, nil, err
		}
	}
}

func (a *api) once(ctx context.Context, c call) ([]byte, http.Header, error) {
	address := a.server.JoinPath(c.path)
	address.RawQuery = c.query.Encode()
	request, err := http.NewRequestWithContext(ctx, c.method, address.String(), bytes.NewReader(c.body))
	if err != nil {
		return nil, nil, err
	}
	request.Header = a.headers.Clone()
	if c.contentType != "" {
		request.Header.Set("Content-Type", c.contentType)
	}
	response, err := a.client.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", a.server.Host, cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponse+1))
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", a.server.Host, err)
	case len(body) > maxResponse:
		return nil, nil, fmt.Errorf("the response to %s is over %d MiB", c.path, maxResponse>>20)
	case response.StatusCode/100 != 2:
		return nil, nil, a.refusal(response, body)
	}
	return body, response.Header, nil
}

func (a *api) refusal(response *http.Response, body []byte) *apiError {
	var said struct {
		Message string
		Error   struct{ Message string }
		Errors  []struct{ Message string }
	}
	_ = json.Unmarshal(body, &said) // the status says enough without it
	text := cmp.Or(said.Error.Message, said.Message, http.StatusText(response.StatusCode))
	if len(said.Errors) > 0 && said.Errors[0].Message != "" {
		text += ": " + said.Errors[0].Message
	}
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, a.key.Value, event.Mask)), " ")
	e := &apiError{status: response.StatusCode, wait: rateLimitWait(response)}
	e.message = fmt.Sprintf("%s responds %d: %s", a.server.Host, e.status, capture.Label(text))
	switch {
	case e.wait > 0:
		e.message = fmt.Sprintf("%s asks to wait %s, for its rate limit", a.server.Host, verify.Span(e.wait))
	case e.status == http.StatusUnauthorized:
		e.message += "; correct the key in " + a.key.Source
	case e.status == http.StatusForbidden || e.status == http.StatusNotFound:
		e.message += "; check the address, and that the key in " + a.key.Source + " may read events and manage webhooks"
	}
	return e
}

// rateLimitWait returns how long to wait, or zero if the response is not about a rate limit.
func rateLimitWait(response *http.Response) time.Duration {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusForbidden {
		return 0
	}
	wait, stated := replay.RetryAfter(response.Header, time.Now())
	if !stated && response.Header.Get("X-RateLimit-Remaining") == "0" {
		reset, _ := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64) // without it, the least wait applies
		wait, stated = min(time.Until(time.Unix(reset, 0)), time.Hour), true
	}
	if !stated && response.StatusCode == http.StatusForbidden {
		return 0
	}
	return max(wait, time.Second)
}
