package syserr

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRealErrorsAreRecognised(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := l.Addr().String()
	_, err = net.Listen("tcp", address)
	assert.True(t, Is(err, syscall.EADDRINUSE), "%v", err)
	assert.False(t, Is(err, syscall.ECONNREFUSED, syscall.EPIPE), "%v", err)

	client, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer client.Close()
	server, err := l.Accept()
	require.NoError(t, err)
	require.NoError(t, server.Close())
	for err == nil {
		_, err = client.Write([]byte("a"))
	}
	assert.True(t, Is(err, syscall.ECONNRESET, syscall.EPIPE), "%v", err)

	require.NoError(t, l.Close())
	_, err = net.Dial("tcp", address)
	assert.True(t, Is(err, syscall.ECONNREFUSED), "%v", err)

	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer w.Close()
	require.NoError(t, r.Close())
	_, err = w.WriteString("a")
	assert.True(t, Is(err, syscall.EPIPE), "%v", err)
}

func TestAFullDiskIsRecognisedByItsTextToo(t *testing.T) {
	for _, errno := range withEquivalents(syscall.ENOSPC, syscall.EDQUOT) {
		err := &fs.PathError{Op: "truncate", Path: "events.db", Err: errno}
		assert.True(t, DiskFull(err), "%v", err)
		assert.True(t, DiskFull(fmt.Errorf("mmap allocate error: %s", err.Error())), "%v", err)
	}
	assert.False(t, DiskFull(nil))
	assert.False(t, DiskFull(errors.New("mmap allocate error: cannot allocate memory")))
}
