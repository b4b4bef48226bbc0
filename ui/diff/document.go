package diff

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

const (
	maxDepth = 1000
	// maxContainers bounds the index of a document.
	maxContainers = 2_000_000
)

// document is valid JSON with an index of its objects and arrays, so that any
// of them can be skipped, or compared by its hash, without being read again.
type document struct {
	text       string
	containers []container // in the order that they open
}

// container is the index entry of an object or array.
type container struct {
	hash       uint64 // independent of layout, escapes and key order
	end, after int32  // the offset of the next byte, and the index of the next container outside it
	count      int32
}

// value is a byte offset in a document, and the index of the first container at or after it.
type value struct{ start, container int32 }

// parse indexes text. It returns nil for what is not JSON, and also a note for JSON that is past a limit.
func parse(text string) (d *document, note string) {
	text = strings.Trim(strings.TrimPrefix(text, "\ufeff"), " \t\r\n")
	if len(text) >= 1<<31 || !utf8.ValidString(text) {
		return nil, ""
	}
	const tooDeep = "JSON deeper than 1,000 levels is compared as text."
	if raw := bytesView(text); !json.Valid(raw) {
		// The standard library has its own depth limit, and reports deeper JSON as invalid.
		if strings.Contains(json.Unmarshal(raw, new(struct{})).Error(), "max depth") {
			return nil, tooDeep
		}
		return nil, ""
	}
	opened := strings.Count(text, "{") + strings.Count(text, "[") // some may be in strings
	d = &document{text: text, containers: make([]container, 0, min(opened, maxContainers))}
	switch _, _, ok := d.index(0, 1); {
	case ok:
		return d, ""
	case len(d.containers) == maxContainers:
		return nil, "JSON with over 2 million objects and arrays is compared as text."
	default:
		return nil, tooDeep
	}
}

// stringView and bytesView convert without copying, so neither form may change afterwards.
func stringView(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func bytesView(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (d *document) index(at int32, depth int) (end int32, h uint64, ok bool) {
	open := d.text[at]
	if open != '{' && open != '[' {
		end = d.scalarEnd(at)
		return end, scalarHash(d.text[at:end]), true
	}
	if depth > maxDepth || len(d.containers) == maxContainers {
		return 0, 0, false
	}
	self, b := len(d.containers), container{hash: uint64(open)}
	d.containers = append(d.containers, b)
	for at = d.skip(at + 1); d.text[at] != '}' && d.text[at] != ']'; at = d.skip(end) {
		key := ""
		if open == '{' {
			key, at = d.key(at)
		}
		if end, h, ok = d.index(at, depth+1); !ok {
			return 0, 0, false
		}
		b.count++
		if open == '{' {
			b.hash += memberHash(key, h)
		} else {
			b.hash = mix(b.hash*31 + h)
		}
	}
	b.end, b.after = at+1, int32(len(d.containers))
	d.containers[self] = b
	return b.end, b.hash, true
}

func memberHash(key string, value uint64) uint64 { return mix(scalarHash(key)*31 + value) }

func scalarHash(raw string) uint64 {
	if raw != "" && raw[0] == '"' {
		return stringHash(raw[1:len(raw)-1]) + 1
	}
	return hash(raw)
}

// stringHash is the hash of what the inside of a JSON string stands for. It does not copy that.
func stringHash(text string) uint64 {
	h := uint64(fnvStart)
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		if h = fnv(h, plain); !escaped {
			return mix(h)
		}
		var r rune
		if rest[0] != 'u' {
			r, text = rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, rest[0])]), rest[1:]
		} else if r, text = codeUnit(rest[1:]), rest[5:]; utf16.IsSurrogate(r) && strings.HasPrefix(text, `\u`) {
			if pair := utf16.DecodeRune(r, codeUnit(text[2:])); pair != utf8.RuneError {
				r, text = pair, text[6:]
			}
		}
		h = fnv(h, string(r))
	}
}

// codeUnit reads the four hex digits that text starts with.
func codeUnit(text string) rune {
	unit, _ := strconv.ParseUint(text[:4], 16, 16) // the document is valid
	return rune(unit)
}

func isSeparator(c byte) bool { return c <= ' ' || c == ',' || c == ':' }

func (d *document) skip(at int32) int32 {
	for isSeparator(d.text[at]) {
		at++
	}
	return at
}

// key returns the key at an offset as it is written, and where its value starts.
func (d *document) key(at int32) (string, int32) {
	end := d.scalarEnd(at)
	return d.text[at:end], d.skip(end)
}

func (d *document) scalarEnd(at int32) int32 {
	if d.text[at] == '"' {
		for at++; d.text[at] != '"'; at++ {
			if d.text[at] == '\\' {
				at++
			}
		}
		return at + 1
	}
	for int(at) < len(d.text) && !isSeparator(d.text[at]) && d.text[at] != ']' && d.text[at] != '}' {
		at++
	}
	return at
}

func (d *document) isContainer(v value) bool { return d.text[v.start] == '{' || d.text[v.start] == '[' }

func (d *document) raw(v value) string {
	if d.isContainer(v) {
		return d.text[v.start:d.containers[v.container].end]
	}
	return d.text[v.start:d.scalarEnd(v.start)]
}

func (d *document) hash(v value) uint64 {
	if d.isContainer(v) {
		return d.containers[v.container].hash
	}
	return scalarHash(d.raw(v))
}

// members reads an object's members, or an array's elements.
type members struct {
	d        *document
	isObject bool
	at       value
	left     int
}

func (d *document) members(v value) members {
	return members{d, d.text[v.start] == '{', value{v.start + 1, v.container + 1}, int(d.containers[v.container].count)}
}

// next returns the next member, with its key as it is written. One must be left.
func (m *members) next() (key string, child value) {
	d := m.d
	child = value{d.skip(m.at.start), m.at.container}
	if m.isObject {
		key, child.start = d.key(child.start)
	}
	m.at.start = child.start + int32(len(d.raw(child)))
	if d.isContainer(child) {
		m.at.container = d.containers[child.container].after
	}
	m.left--
	return key, child
}

// all yields the members that are left, and does not advance m.
func (m members) all(yield func(string, value) bool) {
	for m.left > 0 && yield(m.next()) {
		continue
	}
}

// unquote decodes a JSON string. One with half a surrogate pair stays as it is
// written, since decoding would make all such halves equal.
func unquote(raw string) string {
	text := raw[1 : len(raw)-1]
	if !strings.Contains(text, `\`) {
		return text
	}
	var decoded string
	_ = json.Unmarshal(bytesView(raw), &decoded) // the document is valid
	if strings.Contains(decoded, "\ufffd") && strings.Contains(strings.ToLower(text), `\ud`) {
		return text
	}
	return decoded
}

// typeOf names the type of a JSON value; "" for one that is absent.
func typeOf(raw string) string {
	if raw == "" {
		return ""
	}
	switch raw[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	default:
		return "number"
	}
}
