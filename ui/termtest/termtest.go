// Package termtest is a terminal for tests: a real pseudo-terminal, drawn by
// an emulator. Tests read as a user's steps, and wait for what they expect.
package termtest

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Keys that are not plain characters.
const (
	Enter     = "\r"
	Tab       = "\t"
	Esc       = "\x1b[27u" // unlike a bare ESC, never mistaken for the start of the next key
	CtrlC     = "\x03"
	CtrlU     = "\x15"
	PageDown  = "\x1b[6~"
	WheelUp   = "\x1b[<64;5;5M"
	WheelDown = "\x1b[<65;5;5M"
)

// Terminal is a screen and a keyboard.
type Terminal struct {
	// TTY is the end of the pseudo-terminal that the program reads and writes.
	TTY *os.File

	t        testing.TB
	keyboard *os.File

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      bytes.Buffer
}

// New opens a terminal of the given size.
func New(t testing.TB, width, height int) *Terminal {
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Skipf("no pseudo-terminal here: %v", err)
	}
	term := &Terminal{TTY: tty, t: t, keyboard: keyboard, emulator: vt.NewEmulator(width, height)}
	term.Resize(width, height)
	go func() { _, _ = io.Copy(keyboard, term.emulator) }() // the terminal's responses to queries
	go func() { _, _ = io.Copy(display{term}, keyboard) }()
	t.Cleanup(func() {
		_ = tty.Close()
		_ = keyboard.Close()
	})
	return term
}

// display passes the program's output to the emulator, and records it.
type display struct{ *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw.Write(p)
	return d.emulator.Write(p)
}

// Start runs cmd with this as its controlling terminal.
func (term *Terminal) Start(cmd *exec.Cmd) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = term.TTY, term.TTY, term.TTY
	cmd.SysProcAttr = controllingTerminalAttr()
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	require.NoError(term.t, cmd.Start())
	term.t.Cleanup(func() { _ = cmd.Process.Kill() })
}

// Resize changes the size, as dragging the window does.
func (term *Terminal) Resize(width, height int) {
	term.mu.Lock()
	term.emulator.Resize(max(width, 1), max(height, 1))
	term.mu.Unlock()
	require.NoError(term.t, pty.Setsize(term.keyboard, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Type presses keys.
func (term *Terminal) Type(keys ...string) {
	_, err := term.keyboard.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
}

// Screen is the text on display.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Cell is the text in one cell.
func (term *Terminal) Cell(x, y int) string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.CellAt(x, y).Content
}

// Raw is every byte that the program wrote.
func (term *Terminal) Raw() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.raw.String()
}

// Restored reports whether the normal screen and the cursor are showing.
func (term *Terminal) Restored() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return !term.emulator.IsAltScreen() && !term.emulator.CursorHidden()
}

// See waits until all the texts are on display at once.
func (term *Terminal) See(texts ...string) {
	term.t.Helper()
	term.Until("see "+strings.Join(texts, " and "), func() bool {
		screen := term.Screen()
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// Lose waits until text is no longer on display.
func (term *Terminal) Lose(text string) {
	term.t.Helper()
	term.Until("stop seeing "+text, func() bool { return !strings.Contains(term.Screen(), text) })
}

// Until waits for a condition, and shows the screen if it never holds.
func (term *Terminal) Until(what string, holds func() bool) {
	term.t.Helper()
	deadline := time.After(30 * time.Second)
	tick := time.Tick(10 * time.Millisecond)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			term.t.Fatalf("timed out waiting to %s:\n%s", what, term.Screen())
		}
	}
}
