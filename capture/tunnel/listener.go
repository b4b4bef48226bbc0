package tunnel

import (
	"net"
	"sync"
)

// funnel is one listener fed by a succession of others, so that its server
// outlives reconnections. Unlike theirs, its Close never waits for the network.
type funnel struct {
	addr   publicAddr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newFunnel(origin func() string) *funnel {
	return &funnel{addr: origin, conns: make(chan net.Conn), closed: make(chan struct{})}
}

// feed passes on the connections of source until its Accept fails, and returns
// that error. Once the funnel is closed, it closes them instead.
func (f *funnel) feed(source net.Listener) error {
	for {
		conn, err := source.Accept()
		if err != nil {
			return err
		}
		select {
		case f.conns <- conn:
		case <-f.closed:
			_ = conn.Close()
		}
	}
}

func (f *funnel) Accept() (net.Conn, error) {
	select {
	case conn := <-f.conns:
		return conn, nil
	case <-f.closed:
		return nil, net.ErrClosed
	}
}

// Close leaves accepted connections open, so that their requests can finish.
func (f *funnel) Close() error {
	f.once.Do(func() { close(f.closed) })
	return nil
}

func (f *funnel) Addr() net.Addr { return f.addr }

// publicAddr is a tunnel's current origin as a net.Addr.
type publicAddr func() string

func (publicAddr) Network() string { return "tunnel" }

func (a publicAddr) String() string { return a() }
