package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"hookloupe/capture/tunnel"
)

// serve runs handler on a loopback port of its own until Close, and returns its origin.
func (d *Demo) serve(name string, handler http.Handler) (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	d.closers = append(d.closers, server.Close)
	go func() {
		if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			d.fail(fmt.Errorf("%s stopped accepting connections: %w; start the demo again", name, err))
		}
	}()
	return "http://" + l.Addr().String(), nil
}

// meteredClient counts every byte on its connections, in both directions.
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

// switchableTunnel is the receiver's public side: a tunnel on loopback that can be
// taken down. While it is down, it closes every new connection.
type switchableTunnel struct {
	net.Listener
	down    atomic.Bool
	changed chan struct{}
}

func (d *switchableTunnel) origin() string { return "http://" + d.Addr().String() }

func (d *switchableTunnel) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if err != nil || !d.down.Load() {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (d *switchableTunnel) setDown(down bool) {
	d.down.Store(down)
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

func (d *switchableTunnel) Run(ctx context.Context, hooks tunnel.Hooks) error {
	hooks.Serve(d, d.origin)
	for {
		state := tunnel.State{Phase: tunnel.Online, URL: d.origin(), Since: time.Now()}
		if d.down.Load() {
			state.Phase = tunnel.Down
			state.Reason = "the demo has taken the receiver down"
		}
		hooks.Report(state)
		select {
		case <-d.changed:
		case <-ctx.Done():
			return nil
		}
	}
}
