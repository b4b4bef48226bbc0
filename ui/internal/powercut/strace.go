package powercut

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// maxData is the most bytes of one read or write that strace logs.
const maxData = 16 << 20

// straceArgs makes strace log the calls that the recorder knows, in all threads and child
// processes. Every string and path is in hex, so none holds a character of the log's syntax.
func straceArgs(log string) []string {
	const calls = "clone,clone3,openat,mkdirat,linkat,unlinkat,?renameat,renameat2," +
		"read,write,pwrite64,ftruncate,fsync,fdatasync"
	return []string{
		"--follow-forks", "--seccomp-bpf", "-qq", "-y", "-xx", "--string-limit", strconv.Itoa(maxData),
		"--signal", "none", "--trace", calls, "--output", log,
	}
}

// call is a system call that succeeded, as strace printed it.
type call struct {
	thread       string
	name, result string
	args         []string
	began, ended int // line numbers
}

// readCalls returns the calls in a log, in the order that Run.Ops describes.
func readCalls(log io.Reader) ([]call, error) {
	type start struct {
		text string
		line int
	}
	unfinished := map[string]start{}
	var calls []call
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 5*maxData)
	for line := 1; lines.Scan(); line++ {
		thread, text, _ := strings.Cut(lines.Text(), " ")
		text = strings.TrimLeft(text, " ")
		if text, ok := strings.CutSuffix(text, " <unfinished ...>"); ok {
			unfinished[thread] = start{text, line}
			continue
		}
		c := call{thread: thread, began: line, ended: line}
		if strings.HasPrefix(text, "<... ") {
			_, rest, _ := strings.Cut(text, " resumed>")
			text, c.began = unfinished[thread].text+rest, unfinished[thread].line
		}
		equals := strings.LastIndex(text, " = ")
		if equals < 0 {
			continue // its process ended first
		}
		if c.result = text[equals+len(" = "):]; strings.HasPrefix(c.result, "-") || strings.HasPrefix(c.result, "?") {
			continue // it failed, or was interrupted
		}
		name, args, _ := strings.Cut(strings.TrimRight(text[:equals], " )"), "(")
		c.name, c.args = name, strings.Split(args, ", ")
		calls = append(calls, c)
	}
	slices.SortFunc(calls, func(a, b call) int { return cmp.Compare(a.countsFrom(), b.countsFrom()) })
	return calls, lines.Err()
}

func (c call) countsFrom() int {
	switch c.name {
	case "fsync", "fdatasync", "openat", "read":
		return c.ended
	}
	return c.began
}

// data returns the bytes that a read or a write transferred.
func (c call) data() ([]byte, error) {
	data := unhex(strings.Trim(c.args[1], `".`))
	size, err := strconv.Atoi(c.result)
	if err != nil || size > len(data) {
		return nil, fmt.Errorf("it transferred %s bytes, and the log has %d", c.result, len(data))
	}
	return data[:size], nil
}

// descriptor splits an argument such as 3<\x2f>.
func descriptor(arg string) (number, path string) {
	number, path, _ = strings.Cut(arg, "<")
	path, _, _ = strings.Cut(path, ">")
	return number, string(unhex(path))
}

// unhex decodes text such as \x68\x69.
func unhex(text string) []byte {
	digit := func(c byte) byte { return c&0xf + c>>6*9 }
	data := make([]byte, len(text)/4)
	for i := range data {
		data[i] = digit(text[4*i+2])<<4 | digit(text[4*i+3])
	}
	return data
}
