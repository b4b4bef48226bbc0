package tunnel

import (
	"net"
	"sync"
)

// mergedListener is one listener that passes on the connections of a series of
// others, so that its server outlives reconnections. Its Close never waits for the network.
type mergedListener struct {
	addr   publicAddr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newMergedListener(origin func() string) *mergedListener {
	return &mergedListener{addr: origin, conns: make(chan net.Conn), closed: make(chan struct{})}
}

// acceptFrom passes on the connections of source until its Accept fails, and returns
// that error. Once the mergedListener is closed, it closes them instead.
func (m *mergedListener) acceptFrom(source net.Listener) error {
	for {
		conn, err := source.Accept()
		if err != nil {
			return err
		}
		select {
		case m.conns <- conn:
		case <-m.closed:
			_ = conn.Close()
		}
	}
}

func (m *mergedListener) Accept() (net.Conn, error) {
	select {
	case conn := <-m.conns:
		return conn, nil
	case <-m.closed:
		return nil, net.ErrClosed
	}
}

// Close leaves accepted connections open, so that their requests can finish.
func (m *mergedListener) Close() error {
	m.once.Do(func() { close(m.closed) })
	return nil
}

func (m *mergedListener) Addr() net.Addr { return m.addr }

// publicAddr is a tunnel's current origin as a net.Addr.
type publicAddr func() string

func (publicAddr) Network() string { return "tunnel" }

func (a publicAddr) String() string { return a() }
