package editor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"hookloupe/ui/internal/words"
	"hookloupe/verify"
)

// maxIndented is the largest body that is indented for editing.
const maxIndented = 1 << 20

// ErrCancelled is returned when the user empties the draft.
var ErrCancelled = errors.New("the file was emptied, so nothing was sent")

// Draft is a request's body in a temporary file.
type Draft struct {
	Path string

	request verify.Request
	plain   []byte // the body, decompressed
	written []byte
	isJSON  bool
	// indented is set if one-line JSON was indented for editing. Read compacts it again.
	indented bool
}

// NewDraft writes r's body to a file that only the user can read.
func NewDraft(r verify.Request) (*Draft, error) {
	var plain []byte
	if err := r.EditBody(func(inflated *verify.Request) error { plain = inflated.Body; return nil }); err != nil {
		return nil, err
	}
	d := &Draft{request: r, plain: plain, written: plain, isJSON: verify.LooksLikeJSON(plain) && json.Valid(plain)}
	if d.isJSON && len(plain) <= maxIndented {
		if indented, ok := indentIfCompact(plain); ok {
			d.written = indented
			d.indented = true
		}
	}
	pattern := "hookloupe-*.txt"
	if d.isJSON {
		pattern = "hookloupe-*.json"
	}
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return nil, err
	}
	d.Path = file.Name()
	_, err = file.Write(d.written)
	return d, errors.Join(err, file.Close())
}

// indentIfCompact indents JSON that has no white space between its tokens. It
// reports false for any other layout, which could not be restored after editing.
func indentIfCompact(body []byte) ([]byte, bool) {
	var compact, indented bytes.Buffer
	if json.Compact(&compact, body) != nil || !bytes.Equal(compact.Bytes(), bytes.TrimSpace(body)) {
		return nil, false
	}
	if json.Indent(&indented, compact.Bytes(), "", "  ") != nil {
		return nil, false
	}
	return append(indented.Bytes(), '\n'), true
}

// Command returns the command that opens the draft in $VISUAL or $EDITOR.
func (d *Draft) Command() (*exec.Cmd, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	line := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), fallback)
	if _, err := exec.LookPath(line); err == nil { // a path with spaces needs no quotes
		return exec.Command(line, d.Path), nil
	}
	args, err := words.Split(line)
	if err != nil || len(args) == 0 {
		return nil, errors.New("cannot read $VISUAL or $EDITOR as a command; check its quotes")
	}
	cmd := exec.Command(args[0], append(args[1:], d.Path)...)
	if cmd.Err != nil {
		return nil, fmt.Errorf("cannot find the editor %s; set EDITOR to yours", args[0])
	}
	return cmd, nil
}

// Read returns the request with the draft as its body. It removes a BOM, CRLF
// line ends and a final newline if the editor added them. On an error the file
// is kept, so that the user's edit is not lost.
func (d *Draft) Read() (verify.Request, error) {
	edited := d.request.Clone()
	body, err := os.ReadFile(d.Path)
	if err != nil {
		return edited, err
	}
	const bom = "\ufeff"
	if !bytes.HasPrefix(d.written, []byte(bom)) {
		body = bytes.TrimPrefix(body, []byte(bom))
	}
	if !bytes.Contains(d.written, []byte("\r")) {
		body = bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
	}
	if !bytes.HasSuffix(d.written, []byte("\n")) {
		body = bytes.TrimSuffix(body, []byte("\n"))
	}
	if len(body) == 0 && len(d.written) > 0 {
		return edited, ErrCancelled
	}
	var syntax *json.SyntaxError
	if d.isJSON && errors.As(json.Unmarshal(body, new(json.RawMessage)), &syntax) {
		line := 1 + bytes.Count(body[:max(syntax.Offset-1, 0)], []byte("\n"))
		return edited, fmt.Errorf("not sent: line %d is no longer JSON (%w)", line, syntax)
	}
	if d.indented {
		var compact bytes.Buffer
		_ = json.Compact(&compact, body) // it was just checked
		body = bytes.Replace(d.plain, bytes.TrimSpace(d.plain), compact.Bytes(), 1)
	}
	err = edited.EditBody(func(inflated *verify.Request) error { inflated.Body = body; return nil })
	return edited, err
}

// Discard removes the file.
func (d *Draft) Discard() { _ = os.Remove(d.Path) }

// Run edits r's body on the process's own terminal.
func Run(r verify.Request) (verify.Request, error) {
	draft, err := NewDraft(r)
	if err != nil {
		return r, err
	}
	cmd, err := draft.Command()
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr // stdout may be reserved for --json
		if err = cmd.Run(); err != nil {
			err = fmt.Errorf("the editor ended with %w, so nothing was sent", err)
		}
	}
	if err == nil {
		if r, err = draft.Read(); err != nil && !errors.Is(err, ErrCancelled) {
			return r, fmt.Errorf("%w; your edit is kept in %s", err, draft.Path)
		}
	}
	draft.Discard()
	return r, err
}
