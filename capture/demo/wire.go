package demo

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"hookloupe/capture/tunnel"
)

// serve runs handler on a loopback port of its own, and returns its origin.
func serve(handler http.Handler) (*http.Server, string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(l) }() // it ends with Close
	return server, "http://" + l.Addr().String(), nil
}

// meteredClient counts every byte on its connections, both ways.
func meteredClient(bytes *atomic.Int64, keepAlive bool) *http.Client {
	return &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{
		DisableKeepAlives: !keepAlive, MaxIdleConnsPerHost: MaxClients,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return meteredConn{conn, bytes}, nil
		},
	}}
}

type meteredConn struct {
	net.Conn
	bytes *atomic.Int64
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.bytes.Add(int64(n))
	return n, err
}

func (c meteredConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.bytes.Add(int64(n))
	return n, err
}

// door is the receiver's public side: a tunnel on loopback that can be shut.
// While it is, it hangs up on every caller.
type door struct {
	net.Listener
	shut    atomic.Bool
	changed chan struct{}
}

func (d *door) origin() string { return "http://" + d.Addr().String() }

func (d *door) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if err != nil || !d.shut.Load() {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (d *door) setShut(shut bool) {
	d.shut.Store(shut)
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *door) Run(ctx context.Context, hooks tunnel.Hooks) error {
	hooks.Serve(d, d.origin)
	for {
		state := tunnel.State{Phase: tunnel.Online, URL: d.origin(), Since: time.Now()}
		if d.shut.Load() {
			state.Phase, state.Reason = tunnel.Down, "the demo has taken the receiver down"
		}
		hooks.Report(state)
		select {
		case <-d.changed:
		case <-ctx.Done():
			return nil
		}
	}
}
