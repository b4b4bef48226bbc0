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

// exportStart matches the start of another tool's export: an object that holds the
// events under one of these keys, perhaps behind a few plain values.
var exportStart = regexp.MustCompile(`^\s*\{\s*(?:"\w+"\s*:\s*(?:"[^"]*"|[\w.-]+)\s*,\s*)*` +
	`"(?:log"\s*:\s*\{|(?:requests|data)"\s*:\s*\[)`)

var errStopped = errors.New("the caller stopped reading")

// Read streams the events of a file: archive lines, an array of them, HAR, or an
// export of ngrok or webhook.site. An error names the line, and is the last item.
func Read(r io.Reader) iter.Seq2[*event.Event, error] {
	return func(yield func(*event.Event, error) bool) {
		text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), batchBytes)
		start, _ := text.Peek(4096) // the decoder reports any read error later
		rd := &reader{yield: yield, lines: &lineCounter{source: text}}
		rd.decoder = jsontext.NewDecoder(rd.lines, jsontext.AllowDuplicateNames(true))
		var err error
		if head := exportStart.Find(start); head != nil && !bytes.Contains(head, []byte(`"method"`)) {
			err = rd.each(rd.readExport)
		} else if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
			err = errors.New("the file is compressed; unpack it with gunzip first")
		} else if err = rd.readLinesInParallel(text); err == nil {
			err = rd.each(rd.top)
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, rd.describeError(err))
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

// readLinesInParallel parses events on all processors for as long as each line is one
// valid event. It leaves the rest of the input, and so every error, to the decoder.
func (rd *reader) readLinesInParallel(text *bufio.Reader) error {
	for {
		batch, _ := text.Peek(batchBytes)
		lines := slices.Collect(bytes.Lines(batch[:bytes.LastIndexByte(batch, '\n')+1]))
		if len(lines) == 0 {
			return nil
		}
		events := make([]*event.Event, len(lines))
		workers := runtime.GOMAXPROCS(0)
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
		rd.lines.advanceTo(rd.began)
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

// readExport descends through another tool's export to its list of events.
func (rd *reader) readExport() error {
	return rd.inside(func() error {
		token, err := rd.decoder.ReadToken()
		if err != nil {
			return err
		}
		switch name, next := token.String(), rd.decoder.PeekKind(); {
		case name == "log" && next == '{':
			return rd.readExport()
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
	rd.yield = func(e *event.Event, _ error) bool {
		events = append(events, e)
		return true
	}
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
	has := func(path string) bool { return gjson.GetBytes(raw, path).Exists() }
	switch {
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

// describeError rewords err for the user and prefixes it with the line number.
func (rd *reader) describeError(err error) error {
	var syntax *jsontext.SyntacticError
	var semantic *json.SemanticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the file ends in the middle of this event; it was cut off, so export it again")
	case errors.As(err, &syntax):
		began := rd.lines.line
		rd.lines.advanceTo(syntax.ByteOffset)
		switch cause := syntax.Err.Error(); {
		case strings.Contains(cause, "UTF-8"):
			err = errors.New("this is not UTF-8; save the file as UTF-8, or export it again")
		case rd.lines.line != began:
			err = fmt.Errorf("not JSON (%s), in the event that begins on line %d; fix or remove it", cause, began+1)
		default:
			err = fmt.Errorf("not JSON (%s); fix or remove the line", cause)
		}
	case errors.As(err, &semantic):
		field := strings.ReplaceAll(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/", ".")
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

func (c *lineCounter) advanceTo(offset int64) {
	c.passed = offset
	for len(c.ahead) > 0 && c.ahead[0] < offset {
		c.ahead = c.ahead[1:]
		c.line++
	}
}
