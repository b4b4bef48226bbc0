// Package ngroktest is a loopback stand-in for ngrok's service, which the real
// SDK connects to. It tests our use of the SDK, not the service.
package ngroktest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.ngrok.com/ngrok/v2"
)

// DefaultURL is the URL of an endpoint that asks for no domain.
const DefaultURL = "https://stand-in.ngrok.test"

// Server is a running stand-in. Its methods are safe for concurrent use.
type Server struct {
	token  string
	tls    *tls.Config
	roots  *x509.CertPool
	agents net.Listener
	public net.Listener
	tasks  sync.WaitGroup

	mu          sync.Mutex
	conns       map[net.Conn]bool // those of agents
	endpoint    *endpoint         // the one bound last, or nil
	binds       int
	refusing    bool
	url         string
	authError   string
	bindError   string
	resume      Resume
	deprecation *deprecation
}

// Resume is how the stand-in responds to an agent that has reconnected and asks
// for its endpoint back.
type Resume int

// The responses to a request to resume.
const (
	ResumeGranted Resume = iota // the endpoint keeps its id
	ResumeNewID                 // the endpoint gets another id
	ResumeRefused               // only a new endpoint is granted
)

// Start runs a stand-in until the test ends. It accepts only token, and refuses
// any other with ERR_NGROK_107, in a text that repeats it as ngrok's does.
func Start(t testing.TB, token string) *Server {
	t.Helper()
	certificate, roots := newCertificate(t)
	s := &Server{
		token:  token,
		tls:    &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12},
		roots:  roots,
		agents: listen(t),
		public: listen(t),
		conns:  make(map[net.Conn]bool),
	}
	s.tasks.Go(func() { s.accept(s.agents, s.serveAgent) })
	s.tasks.Go(func() { s.accept(s.public, s.proxy) })
	t.Cleanup(func() {
		_ = s.agents.Close()
		_ = s.public.Close()
		s.Refuse()
		s.Drop()
		s.tasks.Wait()
	})
	return s
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return l
}

func (s *Server) accept(l net.Listener, serve func(net.Conn)) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		s.tasks.Go(func() {
			defer func() { _ = conn.Close() }()
			serve(conn)
		})
	}
}

// Options point the SDK at the stand-in, and keep it from dialing anything else.
func (s *Server) Options() []ngrok.AgentOption {
	addr := s.agents.Addr().String()
	return []ngrok.AgentOption{
		ngrok.WithAgentConnectURL(addr),
		ngrok.WithAgentConnectCAs(s.roots),
		ngrok.WithDialer(onlyDialer(addr)),
	}
}

// AgentAddr is the host:port that agents connect to, for connect_url in ngrok's config.
func (s *Server) AgentAddr() string { return s.agents.Addr().String() }

// CertificatePEM is the certificate that agents must trust, for connect_cas in ngrok's config.
func (s *Server) CertificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.tls.Certificates[0].Certificate[0]})
}

// Deprecate tells agents that log in later to update by the deadline.
func (s *Server) Deprecate(deadline time.Time) {
	s.change(func() { s.deprecation = &deprecation{NextDate: deadline} })
}

// Addr is the public side, a loopback host:port. Each TCP connection to it is
// passed unchanged to the agent that bound last, or closed if there is none.
func (s *Server) Addr() string { return s.public.Addr().String() }

// Drop cuts the connection of every agent, as a failing network does.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endpoint = nil
	for conn := range s.conns {
		_ = conn.Close()
	}
}

// Refuse closes each new connection of an agent, until Accept is called.
func (s *Server) Refuse() { s.change(func() { s.refusing = true }) }

// Accept ends Refuse.
func (s *Server) Accept() { s.change(func() { s.refusing = false }) }

// SetURL makes later binds respond with url, whatever they ask for.
func (s *Server) SetURL(url string) { s.change(func() { s.url = url }) }

// FailAuth refuses later logins with the error code, such as "ERR_NGROK_108",
// in a text that repeats the token. An empty code ends that.
func (s *Server) FailAuth(code string) { s.change(func() { s.authError = code }) }

// FailBind refuses later binds with the error code, such as "ERR_NGROK_334".
// An empty code ends that.
func (s *Server) FailBind(code string) { s.change(func() { s.bindError = code }) }

// SetResume sets the response to later requests to resume an endpoint.
func (s *Server) SetResume(resume Resume) { s.change(func() { s.resume = resume }) }

// Endpoints counts the endpoints created so far. One resumed under its old id
// does not count again.
func (s *Server) Endpoints() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.binds
}

func (s *Server) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

// onlyDialer is an address, and dials no other.
type onlyDialer string

func (d onlyDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d onlyDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if address != string(d) {
		return nil, fmt.Errorf("ngroktest: %s is not the stand-in", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
