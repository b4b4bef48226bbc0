package replay

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"
)

// tlsCheckWait limits the handshake that tests a port, since a plain server may never respond to it.
const tlsCheckWait = time.Second

// mayBeTLSRefusal reports whether res is how a TLS server reacts to plain HTTP. Go, nginx, Apache
// and Tomcat respond with a 400 that says so. Node and Python close the connection.
func mayBeTLSRefusal(res *Result) bool {
	if res.Error != "" {
		return !res.Unreachable
	}
	return res.Status == http.StatusBadRequest &&
		(bytes.Contains(res.Body, []byte("HTTPS")) || bytes.Contains(res.Body, []byte("SSL")) || bytes.Contains(res.Body, []byte("TLS")))
}

// checkForTLS marks the target of an http:// delivery unreachable if its port speaks TLS. No
// handler has then seen the event, so the attempt does not count. Only a handshake can tell
// that from a handler that crashed, or from a proxy that passes on its upstream's complaint.
func (t *httpTransport) checkForTLS(ctx context.Context, res *Result) {
	if t.address.Scheme() != "http" || !mayBeTLSRefusal(res) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, tlsCheckWait)
	defer cancel()
	address := url.URL{Host: t.address.Host()}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "80")))
	if err != nil {
		return
	}
	defer conn.Close()
	config := t.base.TLSClientConfig.Clone()
	config.ServerName = cmp.Or(config.ServerName, address.Hostname())
	var (
		badCert *tls.CertificateVerificationError
		alert   *net.OpError
	)
	switch err := tls.Client(conn, config).HandshakeContext(ctx); {
	case err == nil, errors.As(err, &alert) && alert.Op == "remote error":
		*res = Result{Unreachable: true}
		res.Error = "it speaks TLS; use https://"
	case errors.As(err, &badCert):
		*res = Result{Unreachable: true}
		res.Error = "it speaks TLS, with an untrusted certificate; use https://, and --ca-file or --insecure"
	}
}
