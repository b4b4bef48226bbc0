package replay

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/net/http/httpguts"

	"hookloupe/storage/event"
	"hookloupe/storage/syserr"
	"hookloupe/verify"
)

// httpTransport sends a request byte for byte. It uses http.Transport without
// a Client, so there are no redirects, no cookies and no proxy.
type httpTransport struct {
	address, maskedAddress verify.URL
	headers                verify.Headers
	base                   *http.Transport
}

func newHTTPTransport(address verify.URL, user *url.Userinfo, options Options) (*httpTransport, error) {
	headers := slices.Clone(options.Headers)
	if _, given := headers.Lookup("Authorization"); user != nil && !given {
		password, _ := user.Password()
		headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	base, err := NewWire(options)
	masked := verify.SplitURL(event.MaskURL(address.String()))
	return &httpTransport{address: address, maskedAddress: masked, headers: headers, base: base}, err
}

// The status decides a delivery, so a body that streams on is cut off: soon after a
// success, and later where it explains a failure or a sender waits for it.
const (
	successBodyWait = time.Second
	errorBodyWait   = 10 * time.Second
)

// IsLocalhost reports whether a host name is localhost or ends in .localhost. All of
// these mean this machine (RFC 6761), although few resolvers know that.
func IsLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}

// IsLoopback reports whether a host name or an IP address is this machine's own.
func IsLoopback(host string) bool { return IsLocalhost(host) || net.ParseIP(host).IsLoopback() }

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && IsLocalhost(host) {
		address = net.JoinHostPort("localhost", port)
	}
	return (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, network, address)
}

// NewWire returns a transport with the options' TLS settings, that uses no
// proxy and leaves bodies as they are.
func NewWire(options Options) (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: options.Insecure}
	if options.CAFile != "" {
		pem, err := os.ReadFile(options.CAFile)
		if err != nil {
			return nil, fmt.Errorf("cannot read --ca-file: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\ufeff"))) {
			return nil, fmt.Errorf("%s holds no certificate; give --ca-file a PEM file", options.CAFile)
		}
	}
	if host := options.Headers.Get("Host"); host != "" {
		config.ServerName = (&url.URL{Host: host}).Hostname()
	}
	return &http.Transport{
		DialContext:         dial,
		TLSClientConfig:     config,
		DisableCompression:  true,
		MaxIdleConnsPerHost: max(options.Concurrency, 16),
		// Gunicorn closes idle connections after 2 s, the soonest of the common servers.
		IdleConnTimeout:        1500 * time.Millisecond,
		MaxResponseHeaderBytes: 64 << 10,
		WriteBufferSize:        32 << 10,
	}, nil
}

func (t *httpTransport) close() { t.base.CloseIdleConnections() }

func (t *httpTransport) send(ctx context.Context, m *message) (res Result) {
	sent := m.forwarded()
	// Any other name may be a virtual host, which the public Host would not reach.
	if host := (&url.URL{Host: t.address.Host()}).Hostname(); m.needsHost && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		sent.Headers = append(sent.Headers, verify.Header{Name: "Host", Value: verify.SplitURL(sent.URL).Host()})
	}
	req, err := t.build(sent)
	if err != nil {
		res.Error = err.Error()
		res.final = true
		return res
	}
	sent.URL = verify.SplitURL(sent.URL).Onto(t.maskedAddress).String()
	res, reached := t.roundTrip(ctx, req, m)
	if reached {
		t.checkForTLS(ctx, &res)
	}
	m.recordSent(&res, sent, t.headers)
	return res
}

// roundTrip sends req and reads the response. reached is set if there was a connection to send it on.
func (t *httpTransport) roundTrip(ctx context.Context, req *http.Request, m *message) (res Result, reached bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var handshakeStarted, connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		TLSHandshakeStart: func() { handshakeStarted.Store(true) },
		GotConn: func(httptrace.GotConnInfo) {
			connected.Store(true)
			if m.started != nil {
				m.started()
			}
		},
	})
	resp, err := t.base.RoundTrip(req.WithContext(ctx))
	if err != nil {
		res.Error, res.Unreachable = Describe(err)
		if !res.Unreachable && handshakeStarted.Load() && !connected.Load() {
			// Some plain servers close the connection on a handshake, or wait for more.
			res.Error, res.Unreachable = "the TLS handshake failed: "+res.Error, true
		}
		return res, connected.Load()
	}
	defer resp.Body.Close()
	res.Status = resp.StatusCode
	res.Headers = verify.HeadersOf(resp.Header)
	// The status decides the outcome. A body that breaks off or never ends is only marked as truncated.
	if resp.ContentLength != 0 && resp.StatusCode != http.StatusSwitchingProtocols {
		bodyWait := errorBodyWait
		if res.OK() && !m.relayed {
			bodyWait = successBodyWait
		}
		defer time.AfterFunc(bodyWait, cancel).Stop()
		res.Body, err = io.ReadAll(io.LimitReader(resp.Body, int64(m.responseLimit())+1))
		res.Truncated = err != nil || len(res.Body) > m.responseLimit()
		res.Body = res.Body[:min(len(res.Body), m.responseLimit())]
	}
	res.final = res.Status < 500 && res.Status != http.StatusRequestTimeout && res.Status != http.StatusTooManyRequests
	res.retryAfter, _ = RetryAfter(resp.Header, time.Now())
	return res, connected.Load()
}

// forwarded returns the request with the headers that a handler gets.
func (m *message) forwarded() verify.Request {
	r := m.request
	r.Headers = EndToEnd(r.Headers)
	for _, h := range m.addedHeaders() {
		r.Headers.Del(h.Name)
		if h.Value != "" {
			r.Headers = append(r.Headers, h)
		}
	}
	return r
}

func (t *httpTransport) build(r verify.Request) (*http.Request, error) {
	to := verify.SplitURL(r.URL).Onto(t.address)
	switch {
	case t.address.Path == "" && Climbs(r.URL):
		return nil, errors.New("not sent: the path has a .. segment")
	case strings.ContainsFunc(to.Path+to.Query, func(r rune) bool { return r <= ' ' || r == 0x7f }):
		return nil, errors.New("not sent: the URL holds white space or a control character")
	case !httpguts.ValidHeaderFieldName(r.Method):
		return nil, errors.New("not sent: the method is not one that HTTP can carry")
	}
	req := &http.Request{Method: r.Method, URL: rawURL(to), Header: make(http.Header, len(r.Headers)+2)}
	for _, h := range r.Headers {
		if !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
			return nil, fmt.Errorf("not sent: HTTP cannot carry the header %q", h.Name)
		}
		req.Header.Add(h.Name, h.Value)
	}
	req.Host = r.Headers.Get("Host")
	req.Header.Del("Host")
	SetHeaders(req, t.headers)
	// net/http adds a user agent if there is none, and writes only the first of several.
	if agents := req.Header["User-Agent"]; len(agents) != 1 || agents[0] == "" {
		req.Header["User-Agent"] = []string{""}
		req.Header["user-agent"] = agents
	}
	if body := r.Body; len(body) > 0 {
		req.ContentLength = int64(len(body))
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
	}
	return req, nil
}

// SetHeaders puts the user's headers on req, in place of any of the same name.
func SetHeaders(req *http.Request, headers verify.Headers) {
	for _, h := range headers {
		req.Header.Del(h.Name)
	}
	for _, h := range headers {
		if strings.EqualFold(h.Name, "Host") {
			req.Host = h.Value
		} else {
			req.Header.Add(h.Name, h.Value)
		}
	}
}

// addedHeaders are the only headers that a delivery adds. An empty value removes a
// sender's header of that name. A request that was never captured gets none.
func (m *message) addedHeaders() verify.Headers {
	if m.event.ReceivedAt.IsZero() && m.event.ID == 0 {
		return nil
	}
	from := verify.SplitURL(m.request.URL)
	hops := ""
	if m.event.Hops > 0 {
		hops = strconv.Itoa(m.event.Hops + 1)
	}
	return verify.Headers{
		{Name: hopsHeader, Value: hops},
		{Name: "X-Forwarded-For", Value: m.event.Remote},
		{Name: "X-Forwarded-Host", Value: from.Host()},
		{Name: "X-Forwarded-Proto", Value: from.Scheme()},
		{Name: "Hookloupe-Id", Value: strconv.FormatUint(uint64(m.event.ID), 10)},
		{Name: "Hookloupe-Attempt", Value: strconv.Itoa(m.attempt)},
		{Name: "Hookloupe-Verdict", Value: string(m.verdict)},
	}
}

// rawURL makes net/http write u's path and query as they are.
func rawURL(u verify.URL) *url.URL {
	out := &url.URL{
		Scheme:     u.Scheme(),
		Host:       u.Host(),
		Opaque:     u.Path,
		ForceQuery: u.Query != "",
		RawQuery:   strings.TrimPrefix(u.Query, "?"),
	}
	if strings.HasPrefix(u.Path, "//") {
		// As Opaque this would be read as a host.
		out.Opaque = ""
		out.Path = unescapePath(u.Path)
		out.RawPath = u.Path
		if out.EscapedPath() != u.Path {
			out.Opaque = "//" + out.Host + u.Path // the absolute form is the only one left unescaped
		}
	}
	return out
}

// EndToEnd returns headers without those that describe one connection.
func EndToEnd(headers verify.Headers) verify.Headers {
	named := headers.Values("Connection")
	kept := make(verify.Headers, 0, len(headers)+7) // with room for addedHeaders
	for _, h := range headers {
		switch http.CanonicalHeaderKey(h.Name) {
		case "Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization",
			"Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect", "Host", "Content-Length":
		default:
			if !httpguts.HeaderValuesContainsToken(named, h.Name) {
				kept = append(kept, h)
			}
		}
	}
	return kept
}

// Describe puts a failed round trip in plain words, and says whether it failed
// before anything was sent.
func Describe(err error) (text string, unreachable bool) {
	var (
		op      *net.OpError
		dns     *net.DNSError
		badCert *tls.CertificateVerificationError
		notTLS  tls.RecordHeaderError
	)
	switch {
	case errors.As(err, &badCert):
		return "certificate not trusted (" + badCert.Err.Error() + "); pass --ca-file or --insecure", true
	case errors.As(err, &notTLS):
		return "it does not speak TLS; use http://", true
	case syserr.Is(err, syscall.EMFILE, syscall.ENFILE):
		return "hookloupe has too many open files; raise its limit with 'ulimit -n'", true
	case errors.As(err, &dns):
		return "cannot find the host " + dns.Name, true
	case syserr.Is(err, syscall.ECONNREFUSED):
		return "connection refused", true
	case errors.As(err, &op) && op.Op == "dial":
		return "cannot connect: " + op.Err.Error(), true
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout", false
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		syserr.Is(err, syscall.ECONNRESET, syscall.EPIPE):
		return "connection closed without a response", false
	default:
		return err.Error(), false
	}
}

// hopsHeader counts the listeners that a request has passed, from the second on.
const hopsHeader = "Hookloupe-Hops"

// Hops returns the number of hookloupe listeners that have forwarded a request.
func Hops(headers verify.Headers) int {
	if headers.Get("Hookloupe-Id") == "" {
		return 0
	}
	hops, _ := strconv.ParseUint(headers.Get(hopsHeader), 10, 8) // 0 if it is missing, and 255 if it is larger
	return max(int(hops), 1)
}
