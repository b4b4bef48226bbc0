package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

func actAsHandler(role string, args []string) error {
	switch role {
	case "env":
		for _, name := range args {
			fmt.Println(os.Getenv(name))
		}
	case "args":
		fmt.Println(strings.Join(args, "\n"))
	case "fail":
		return errors.New("no good")
	case "orphan": // starts a child, and exits
		return exec.Command(os.Args[0], "handler", "echo", args[0]).Start()
	case "parent": // waits for ever, with a grandchild whose own parent has gone
		if err := exec.Command(os.Args[0], "handler", "orphan", args[0]).Run(); err != nil {
			return err
		}
		fallthrough
	case "echo": // lives as long as its connection
		conn, err := net.Dial("tcp", args[0])
		if err != nil {
			return err
		}
		_, err = io.Copy(conn, conn)
		return err
	}
	return nil
}

// handlerLine is a command line that runs actAsHandler.
func handlerLine(t *testing.T, args string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	return `"` + self + `" handler ` + args
}

// commandMessage is an event with text wherever a sender can put it.
func commandMessage(text string) *message {
	e := &event.Event{}
	e.Type, e.EventID = text, text
	return &message{event: e, request: verify.Request{
		Method: "POST", URL: "http://hooks.test/in?" + text, Headers: verify.Headers{{Name: "X-Tag", Value: text}},
	}}
}

func runCommand(ctx context.Context, line string, options Options, text string) Result {
	return (&execTransport{command: line, options: options}).send(ctx, commandMessage(text))
}

func TestAProgramGetsExactValues(t *testing.T) {
	t.Parallel()
	const text = `a=1&b=%20 "c" !d! ^ $(e) é`
	res := runCommand(t.Context(), handlerLine(t, "env WEBHOOK_TYPE WEBHOOK_QUERY WEBHOOK_HEADER_X_TAG WEBHOOK_BASE64_TYPE"), Options{}, text)
	require.Empty(t, res.Error)
	assert.Equal(t, strings.Repeat(text+"\n", 3)+"\n", string(res.Body))
}

func TestAMissingProgramIsDownButAFailingOneIsNot(t *testing.T) {
	t.Parallel()
	res := runCommand(t.Context(), "no-such-handler --now", Options{}, "")
	assert.True(t, res.Unreachable)
	assert.Contains(t, res.Error, "cannot start the command: no-such-handler: ")

	res = runCommand(t.Context(), handlerLine(t, "fail"), Options{}, "")
	assert.False(t, res.Unreachable)
	assert.Equal(t, "exit status 7", res.Error)
	assert.Equal(t, "no good", res.Headers.Get("Stderr"))

	res = runCommand(t.Context(), "echo echo failed 1>&2&& exit 1", Options{}, "")
	assert.False(t, res.Unreachable)
	assert.Equal(t, "exit status 1", res.Error)
}

// processes accepts a connection from each process in the role "echo".
func processes(t *testing.T) (address string, next func() net.Conn) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = l.Close() })
	deadline := time.Now().Add(time.Minute)
	require.NoError(t, l.SetDeadline(deadline))
	return l.Addr().String(), func() net.Conn {
		conn, err := l.Accept()
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		require.NoError(t, conn.SetDeadline(deadline))
		return conn
	}
}

func TestATimeoutEndsTheCommandsChildren(t *testing.T) {
	t.Parallel()
	address, next := processes(t)
	ctx, timeUp := context.WithCancel(t.Context())
	defer timeUp()
	line, result := handlerLine(t, "parent "+address), make(chan Result, 1)
	go func() { result <- runCommand(ctx, line, Options{}, "") }()
	family := []net.Conn{next(), next()}
	timeUp()
	assert.Equal(t, "timeout", (<-result).Error)
	for _, conn := range family {
		_, err := conn.Read(make([]byte, 1))
		require.Error(t, err)
		assert.NotErrorIs(t, err, os.ErrDeadlineExceeded, "the process still runs")
	}
}

func TestACommandThatSucceedsMayLeaveAChildRunning(t *testing.T) {
	t.Parallel()
	address, next := processes(t)
	ctx, cancel := context.WithCancel(t.Context())
	assert.Empty(t, runCommand(ctx, handlerLine(t, "orphan "+address), Options{}, "").Error)
	cancel()
	child := next()
	_, err := child.Write([]byte("a"))
	require.NoError(t, err)
	_, err = child.Read(make([]byte, 1))
	assert.NoError(t, err)
}

func TestDefusedVariablesKeepAnExactCopy(t *testing.T) {
	env := commandMessage("a&b").environment(verify.Headers{{Name: "X-Key", Value: "mine!"}}, true)
	assert.Subset(t, env, []string{
		"WEBHOOK_TYPE=a\uFFFDb", "WEBHOOK_BASE64_TYPE=YSZi",
		"WEBHOOK_HEADER_X_TAG=a\uFFFDb", "WEBHOOK_BASE64_HEADER_X_TAG=YSZi",
		"WEBHOOK_HEADER_X_KEY=mine!", "WEBHOOK_PATH=/in",
	})
	assert.NotContains(t, strings.Join(env, " "), "&")
	assert.NotContains(t, strings.Join(env, " "), "WEBHOOK_BASE64_PATH")
}
