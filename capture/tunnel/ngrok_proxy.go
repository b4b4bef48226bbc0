package tunnel

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.ngrok.com/ngrok/v2"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

// proxyPorts has the default port of each kind of proxy.
var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// chooseProxy returns the proxy for ngrok's server, or nil: the one from its
// config, or else http_proxy unless no_proxy excludes the server.
func chooseProxy(configured, server string) (*url.URL, error) {
	text, source := configured, "proxy_url in ngrok's config"
	if text == "" {
		env := httpproxy.FromEnvironment()
		if chosen, _ := env.ProxyFunc()(&url.URL{Scheme: "http", Host: server}); chosen == nil {
			return nil, nil
		}
		text, source = env.HTTPProxy, "http_proxy"
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || proxyPorts[u.Scheme] == "" {
		// The value is left out, because it can have a password.
		return nil, fmt.Errorf("%s is not a proxy's URL; write it as http://HOST:PORT or socks5://HOST:PORT", source)
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), proxyPorts[u.Scheme]))
	return u, nil
}

// proxyDialer connects through a proxy. The SDK's own WithProxyURL knows only SOCKS.
type proxyDialer struct {
	proxy  *url.URL
	direct ngrok.Dialer
}

func (d proxyDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d proxyDialer) DialContext(ctx context.Context, network, address string) (conn net.Conn, err error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if strings.HasPrefix(d.proxy.Scheme, "http") {
		conn, err = d.dialHTTP(ctx, address)
	} else {
		conn, err = d.dialSOCKS(ctx, network, address)
	}
	if err != nil {
		return nil, fmt.Errorf("through the proxy %s: %w", d.proxy.Host, err)
	}
	return conn, nil
}

func (d proxyDialer) dialSOCKS(ctx context.Context, network, address string) (net.Conn, error) {
	socks, err := proxy.FromURL(d.proxy, d.direct)
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, network, address)
}

func (d proxyDialer) dialHTTP(ctx context.Context, address string) (net.Conn, error) {
	raw, err := d.direct.DialContext(ctx, "tcp", d.proxy.Host)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	conn := raw
	if d.proxy.Scheme == "https" {
		conn = tls.Client(raw, &tls.Config{ServerName: d.proxy.Hostname(), MinVersion: tls.VersionTLS12})
	}
	if err := d.requestTunnel(conn, address); err != nil {
		_ = raw.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return conn, nil
}

// requestTunnel sends CONNECT. Nothing follows the response until we start TLS,
// so the buffered reader takes no byte of ngrok's.
func (d proxyDialer) requestTunnel(conn net.Conn, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := d.proxy.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("it responded with %s", response.Status)
	}
	return err
}
