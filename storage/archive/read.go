package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hookloupe/storage/event"
)

// maxValue bounds one event's JSON: the largest body with every byte escaped,
// and its deliveries.
const maxValue = 256 << 20

// wrapper matches the start of another tool's export: an object that holds the
// events under one of these keys, perhaps behind a few plain values.
var wrapper = regexp.MustCompile(`^\s*\{\s*(?:"\w+"\s*:\s*(?:"[^"]*"|[\w.-]+)\s*,\s*)*"(?:log"\s*:\s*\{|(?:requests|data)"\s*:\s*\[)`)

var errStopped = errors.New("the caller has had enough")

// Read streams the events of a file: archive lines, an array of them, HAR, or
// an export of ngrok or webhook.site. An error
// names the line, and is the last item.
func Read(r io.Reader) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), batchBytes)
		start, _ := text.Peek(4096) // the decoder meets any error again
		rd := &reader{yield: yield, lines: &lineCounter{source: text}}
		rd.decoder = jsontext.NewDecoder(rd.lines, jsontext.AllowDuplicateNames(true))
		var err error
		if head := wrapper.Find(start); head != nil && !bytes.Contains(head, []byte(`"method"`)) {
			err = rd.each(rd.export)
		} else if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
			err = errors.New("the file is compressed; unpack it with gunzip first")
		} else if err = rd.wholeLines(text); err == nil {
			err = rd.each(rd.top)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, rd.locate(err))
		}
	}
}

type reader struct {
	decoder *jsontext.Decoder
	lines   *lineCounter
	yield   func(*event.Event, error) bool
	// began is the offset of the value that is being read.
	began int64
}

// batchBytes is how much text is parsed at a time.
const batchBytes = 2 << 20

// wholeLines reads events for as long as each is a good line of its own, on all
// processors. It leaves anything else, and so every error, to the decoder.
func (rd *reader) wholeLines(text *bufio.Reader) error {
	for {
		batch, _ := text.Peek(batchBytes)
		lines := slices.Collect(bytes.Lines(batch[:bytes.LastIndexByte(batch, '\n')+1]))
		if len(lines) == 0 {
			return nil
		}
		events, workers := make([]*event.Event, len(lines)), runtime.GOMAXPROCS(0)
		var parsers sync.WaitGroup
		for w := range workers {
			parsers.Go(func() {
				for i := w; i < len(lines); i += workers {
					events[i], _ = Parse(lines[i])
				}
			})
		}
		parsers.Wait()
		for i, e := range events {
			if e == nil && len(bytes.TrimSpace(lines[i])) > 0 {
				return nil
			}
			_, _ = text.Discard(len(lines[i])) // it is in the buffer
			rd.lines.line++
			if err := rd.emit(e, nil); err != nil {
				return err
			}
		}
	}
}

// each reads values until the file, or the array or object around them, ends.
func (rd *reader) each(read func() error) error {
	for {
		if kind := rd.decoder.PeekKind(); kind == 0 || kind == ']' || kind == '}' {
			if _, err := rd.decoder.ReadToken(); !errors.Is(err, io.EOF) {
				return err
			}
			return nil
		}
		unread := rd.decoder.UnreadBuffer()
		rd.began = rd.decoder.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, " \t\r\n,")))
		rd.lines.pass(rd.began)
		if err := read(); err != nil {
			return err
		}
	}
}

// inside steps into the array or object that comes next.
func (rd *reader) inside(read func() error) error {
	if _, err := rd.decoder.ReadToken(); err != nil {
		return err
	}
	return rd.each(read)
}

func (rd *reader) top() error {
	switch rd.decoder.PeekKind() {
	case '[':
		return rd.inside(rd.element)
	case '{':
		var line Line
		if err := json.UnmarshalDecode(rd.decoder, &line); err != nil {
			return err
		}
		return rd.emit(line.event())
	default:
		return errors.New("this is not a JSON object; an archive has one per line, as 'hookloupe export' writes it")
	}
}

// export walks another tool's object down to its list of events.
func (rd *reader) export() error {
	return rd.inside(func() error {
		token, err := rd.decoder.ReadToken()
		if err != nil {
			return err
		}
		switch name, next := token.String(), rd.decoder.PeekKind(); {
		case name == "log" && next == '{':
			return rd.export()
		case next == '[' && name == "entries":
			return rd.inside(rd.element)
		case next == '[' && (name == "requests" || name == "data"):
			return rd.oldestFirst()
		default:
			return rd.decoder.SkipValue()
		}
	})
}

// oldestFirst reads a list that may begin with the newest. It is one page of an
// API, so it fits in memory.
func (rd *reader) oldestFirst() error {
	var events []*event.Event
	yield := rd.yield
	rd.yield = func(e *event.Event, _ error) bool { events = append(events, e); return true }
	err := rd.inside(rd.element)
	rd.yield = yield
	slices.SortStableFunc(events, func(a, b *event.Event) int { return a.ReceivedAt.Compare(b.ReceivedAt) })
	for _, e := range events {
		err = rd.emit(e, err)
	}
	return err
}

// element reads an array's element, whichever tool wrote it.
func (rd *reader) element() error {
	raw, err := rd.decoder.ReadValue()
	if err != nil {
		return err
	}
	switch has := func(path string) bool { return gjson.GetBytes(raw, path).Exists() }; {
	case has("content") || has("created_at") && !has("body"):
		return rd.emit(fromWebhookSite(raw))
	case has("request.url"):
		return rd.emit(fromHAREntry(raw))
	case has("request"):
		return rd.emit(fromNgrok(raw))
	}
	var line Line
	if err := unmarshal(raw, &line); err != nil {
		return err
	}
	return rd.emit(line.event())
}

func (rd *reader) emit(e *event.Event, err error) error {
	if err == nil && e != nil && !rd.yield(e, nil) {
		return errStopped
	}
	return err
}

// locate puts an error in plain words, behind its line.
func (rd *reader) locate(err error) error {
	var syntax *jsontext.SyntacticError
	var meaning *json.SemanticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file ends in the middle of this event; it was cut off, so export it again")
	case errors.As(err, &syntax):
		began := rd.lines.line
		rd.lines.pass(syntax.ByteOffset)
		switch cause := syntax.Err.Error(); {
		case strings.Contains(cause, "UTF-8"):
			err = errors.New("this is not UTF-8; save the file as UTF-8, or export it again")
		case rd.lines.line != began:
			err = fmt.Errorf("not JSON (%s), in the event that begins on line %d; mend or remove it", cause, began+1)
		default:
			err = fmt.Errorf("not JSON (%s); mend or remove the line", cause)
		}
	case errors.As(err, &meaning):
		field := strings.ReplaceAll(strings.TrimPrefix(string(meaning.JSONPointer), "/"), "/", ".")
		err = fmt.Errorf("the field %q has a value of the wrong form; docs/json.md describes an archive line", field)
	}
	return fmt.Errorf("line %d: %w", rd.lines.line+1, err)
}

// lineCounter turns offsets into line numbers, for offsets that only grow.
type lineCounter struct {
	source io.Reader
	read   int64
	// line counts the line ends before passed; ahead holds the offsets of the later ones.
	line   int
	passed int64
	ahead  []int64
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.read-c.passed > maxValue {
		return 0, fmt.Errorf("one event takes over %d MiB", maxValue>>20)
	}
	n, err := c.source.Read(p)
	for at := 0; ; at++ {
		next := bytes.IndexByte(p[at:n], '\n')
		if next < 0 {
			break
		}
		at += next
		c.ahead = append(c.ahead, c.read+int64(at))
	}
	c.read += int64(n)
	return n, err
}

func (c *lineCounter) pass(offset int64) {
	for c.passed = offset; len(c.ahead) > 0 && c.ahead[0] < offset; c.ahead = c.ahead[1:] {
		c.line++
	}
}
