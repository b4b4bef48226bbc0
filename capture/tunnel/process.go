package tunnel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// program is a command of the user's that carries a tunnel.
type program struct {
	name string
	// install is the next step if it is missing.
	install string
}

// find returns a failure unless the program is on the PATH.
func (p program) find() *failure {
	if _, err := exec.LookPath(p.name); err != nil {
		return &failure{cause: p.name + " is not on the PATH", step: p.install, permanent: true}
	}
	return nil
}

// child is a running program.
type child struct {
	// lines has the lines of both output streams, without colours and surrounding
	// space. It is closed once the program has ended.
	lines chan string
	// exit says how the program ended. It is set before lines is closed.
	exit   string
	cancel context.CancelFunc
}

// start runs the program until it exits, ctx ends or stop is called. Its standard
// input stays open, and empty. A nil env is this process's environment.
func (p program) start(ctx context.Context, env []string, args ...string) (*child, *failure) {
	if missing := p.find(); missing != nil {
		return nil, missing
	}
	ctx, cancel := context.WithCancel(ctx)
	c := &child{lines: make(chan string), cancel: cancel}
	cmd := exec.CommandContext(ctx, p.name, args...)
	cmd.Env = env
	cmd.WaitDelay = time.Second // a process that it started may hold its output open
	configureChildProcess(cmd)
	started := make(chan error, 1)
	go c.run(cmd, started)
	if err := <-started; err != nil {
		c.stop()
		return nil, &failure{cause: fmt.Sprintf("cannot run %s (%s)", p.name, quote(err.Error())), step: p.install, permanent: true}
	}
	return c, nil
}

func (c *child) run(cmd *exec.Cmd, started chan<- error) {
	defer close(c.lines)
	var readers sync.WaitGroup
	defer readers.Wait()
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		r, w := io.Pipe()
		defer w.Close()
		*stream = w
		readers.Go(func() { c.readLines(r) })
	}
	_, err := cmd.StdinPipe() // Wait closes it
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		started <- err
		return
	}
	release, err := watch(cmd)
	if err == nil {
		defer release()
	}
	started <- err
	_ = cmd.Wait()
	c.exit = cmd.ProcessState.String()
}

// readLines passes on the lines of r that are not blank, and cuts those that are very long.
func (c *child) readLines(r io.Reader) {
	reader := bufio.NewReaderSize(r, 64<<10)
	for {
		start, err := reader.ReadSlice('\n')
		if line := strings.TrimSpace(ansi.Strip(string(start))); line != "" {
			c.lines <- line
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = reader.ReadSlice('\n')
		}
		if err != nil {
			return
		}
	}
}

// stop kills the program if it still runs, and waits until it has ended.
func (c *child) stop() {
	c.cancel()
	for open := true; open; {
		_, open = <-c.lines
	}
}
