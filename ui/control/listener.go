package control

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// repairInterval is how often an idle socket is checked. It is shorter than a command's
// wait for the database's lock, after which the command tries the socket again.
const repairInterval = time.Second

var errClaimed = errors.New("another hookloupe has taken it")

// socketListener listens on a path for as long as it is open. It binds again when the
// socket or its folder is removed, as by a cleaner of /tmp, and keeps trying while it cannot.
type socketListener struct {
	path     string
	interval time.Duration
	// report is called from Accept after each check, with why there is no socket or with nil.
	report func(error)
	closed chan struct{}

	mu    sync.Mutex
	lock  *flock.Flock
	bound *net.UnixListener // nil while there is no socket
	file  fs.FileInfo       // of bound
}

func newSocketListener(path string) *socketListener {
	return &socketListener{
		path: path, interval: repairInterval, report: func(error) {}, closed: make(chan struct{}), lock: flock.New(path + ".lock"),
	}
}

// repair takes the lock and binds the socket, unless both are still in place.
func (l *socketListener) repair() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isClosed() {
		return nil
	}
	if err := makeSocketDir(l.path); err != nil {
		return err
	}
	if held, err := l.lock.Stat(); err != nil || !isAt(l.lock.Path(), held) {
		_ = l.lock.Unlock() // a lock on a removed file excludes nobody
	}
	if locked, err := l.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errClaimed
	}
	if l.bound != nil && isAt(l.path, l.file) {
		return nil
	}
	l.unbind()
	// We hold the lock, so an existing socket file was left by a crash.
	if err := os.Remove(l.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	bound, err := net.ListenUnix("unix", &net.UnixAddr{Name: l.path, Net: "unix"})
	if err != nil {
		return err
	}
	bound.SetUnlinkOnClose(false) // by then the path may be another listener's
	if l.file, err = os.Lstat(l.path); err != nil {
		return errors.Join(err, bound.Close())
	}
	l.bound = bound
	signalChange(l.path)
	return nil
}

func isAt(path string, file fs.FileInfo) bool {
	found, err := os.Lstat(path)
	return err == nil && os.SameFile(found, file)
}

// unbind closes the socket, and removes its file. The caller holds mu.
func (l *socketListener) unbind() {
	if l.bound == nil {
		return
	}
	if isAt(l.path, l.file) {
		_ = os.Remove(l.path) // the next listener replaces one that stays
	}
	_ = l.bound.Close()
	l.bound = nil
}

func (l *socketListener) isClosed() bool {
	select {
	case <-l.closed:
		return true
	default:
		return false
	}
}

// Accept implements net.Listener. It repairs the socket whenever no connection comes for a while.
func (l *socketListener) Accept() (net.Conn, error) {
	for {
		l.mu.Lock()
		bound := l.bound
		l.mu.Unlock()
		if bound == nil {
			select {
			case <-l.closed:
				return nil, fmt.Errorf("accept %s: %w", l.path, net.ErrClosed)
			case <-time.After(l.interval):
			}
		} else {
			_ = bound.SetDeadline(time.Now().Add(l.interval)) // if it is closed, Accept says so
			if conn, err := bound.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
				return conn, err
			}
		}
		if err := l.repair(); !l.isClosed() {
			l.report(err)
		}
	}
}

// Addr implements net.Listener.
func (l *socketListener) Addr() net.Addr { return &net.UnixAddr{Name: l.path, Net: "unix"} }

// Close implements net.Listener. It keeps the lock.
func (l *socketListener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.isClosed() {
		close(l.closed)
		l.unbind()
	}
	return nil
}
