package pretty

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"maps"
	"mime"
	"mime/multipart"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/charmap"

	"hookloupe/verify"
)

const (
	maxParts = 10_000
	// sniffSize is how much of a body decides between text and binary.
	sniffSize = 4096
)

// BodyDoc returns a view of body, and a short name for its format. The Doc
// reads body as it is scrolled, so body must not change.
func BodyDoc(headers verify.Headers, body []byte, view View) (doc Doc, kind string) {
	switch {
	case len(body) == 0:
		return newPager(nil), "empty"
	case view == Hex:
		return &hexDoc{data: stringView(body), perRow: 16}, "hex"
	case view == Raw:
		return newPager([]section{{syntax: rawText, text: stringView(body)}}), "raw"
	}
	sections, kind := format(headers, body)
	if len(sections) == 1 && sections[0].syntax == hexText {
		return &hexDoc{data: sections[0].text, perRow: 16}, kind
	}
	return newPager(sections), kind
}

// Body streams the Formatted view of body, unwrapped.
func Body(headers verify.Headers, body []byte) iter.Seq[Line] {
	sections, _ := format(headers, body)
	return stream(sections)
}

// RawBody streams the Raw view of body, unwrapped.
func RawBody(body []byte) iter.Seq[Line] {
	return stream([]section{{syntax: rawText, text: stringView(body)}})
}

// lineSpans is where stream breaks a line. Each escaped byte is a span, so
// megabytes of them in one line would take gigabytes.
const lineSpans = 1 << 16

func stream(sections []section) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for c := (cursor{}); ; {
			line, ok := c.read(sections, nil, nil)
			for c.midLine && len(line) < lineSpans {
				line, _ = c.read(sections, nil, line)
			}
			if !ok || !yield(line) {
				return
			}
		}
	}
}

// stringView returns body as a string without copying it. body must not change afterwards.
func stringView(body []byte) string { return unsafe.String(unsafe.SliceData(body), len(body)) }

func format(headers verify.Headers, body []byte) (sections []section, kind string) {
	if verify.IsGzip(body) {
		inflated, err := verify.Inflate(body)
		if err != nil {
			return rawWithReason(err.Error(), stringView(body)), "raw"
		}
		body = inflated
		kind = "gzip → "
	}
	if len(body) == 0 {
		return nil, kind + "empty"
	}
	contentType := headers.Get("Content-Type")
	if parts, ok := splitParts(contentType, body); ok {
		return partSections(parts), kind + "multipart"
	}
	sections, inner := formatPlain(contentType, body, "body")
	return sections, kind + inner
}

// formatPlain formats a body that is neither compressed nor multipart.
func formatPlain(contentType string, body []byte, path string) ([]section, string) {
	text := strings.TrimPrefix(stringView(body), "\ufeff")
	if opensJSON(text) || strings.Contains(contentType, "json") && isJSONScalar(text) {
		syntaxError := jsonSyntaxError(text)
		if syntaxError == "" {
			return []section{{syntax: jsonText, text: text, path: path}}, "JSON"
		}
		// Text such as "[error] no such user" was not meant as JSON, so it gets no warning.
		if strings.Contains(contentType, "json") || jsonStart.MatchString(text[:min(len(text), sniffSize)]) {
			return rawWithReason(syntaxError, stringView(body)), "raw"
		}
	}
	if isLatin1(contentType, text) {
		if decoded, err := charmap.Windows1252.NewDecoder().String(text); err == nil {
			text = decoded
		}
	}
	if path == "body" {
		path = ""
	}
	switch {
	case isBinary(text):
		return []section{{syntax: hexText, text: stringView(body)}}, "binary"
	case isXML(contentType, text):
		return []section{{syntax: xmlText, text: text, path: path}}, "XML"
	case isForm(contentType, text):
		return formSections(text), "form"
	}
	return []section{{syntax: plainText, text: text, path: path}}, "text"
}

func rawWithReason(reason, text string) []section {
	return []section{{label: Text(Warn, "("+reason+"; shown raw)")}, {syntax: rawText, text: text}}
}

var (
	jsonStart   = regexp.MustCompile(`^\s*(\{|\[\s*([\[\]{"\d-]|true|false|null|$))`)
	latin1      = regexp.MustCompile(`(?i)(charset|^<\?xml[^>]*encoding)\s*=\s*["']?(iso[-_]?8859-1|latin-?1|windows-1252)\b`)
	htmlOpening = regexp.MustCompile(`(?i)^<(!doctype html|html)`)
)

func opensJSON(text string) bool {
	first := byteAt(text, skipBlanks(text, 0))
	return first == '{' || first == '['
}

func isJSONScalar(text string) bool {
	return strings.IndexByte(`"-0123456789tfn`, byteAt(text, skipBlanks(text, 0))) >= 0
}

func isLatin1(contentType, text string) bool {
	return latin1.MatchString(contentType) || strings.HasPrefix(text, "<?xml") && latin1.MatchString(text[:min(len(text), 100)])
}

// isXML leaves out HTML, whose unclosed tags would indent without end.
func isXML(contentType, text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "<") && (strings.HasSuffix(text, ">") || strings.Contains(contentType, "xml")) &&
		!strings.Contains(contentType, "text/html") && !htmlOpening.MatchString(text[:min(len(text), 20)])
}

// isForm requires a field too, since curl labels any body as a form.
func isForm(contentType, text string) bool {
	return strings.Contains(strings.ToLower(contentType), "x-www-form-urlencoded") && strings.Contains(text, "=")
}

// isBinary reports whether over a tenth of the start of text is invalid UTF-8 or control characters.
func isBinary(text string) bool {
	text = text[:min(len(text), sniffSize)]
	nonText := 0
	for _, r := range text {
		if r == utf8.RuneError || r < ' ' && !strings.ContainsRune("\t\n\r\x1b", r) {
			nonText++
		}
	}
	return nonText*10 > len(text)
}

func formSections(text string) []section {
	var sections []section
	for _, field := range verify.ParseForm(text) {
		if len(field.Name) > pieceSize { // a label is formatted whole, and text only as it is read
			sections = append(sections, section{syntax: plainText, text: field.Name}, section{syntax: plainText, label: Text(Dim, " = "), text: field.Value})
			continue
		}
		s := section{syntax: plainText, label: Text(Key, field.Name).Add(Dim, " = "), text: field.Value, path: "body." + field.Name}
		if opensJSON(s.text) && jsonSyntaxError(s.text) == "" {
			s.syntax = jsonText
		}
		sections = append(sections, s)
	}
	return sections
}

// part is one part of a multipart body.
type part struct {
	*multipart.Part
	body []byte
}

// splitParts reports false unless body is a complete multipart body.
func splitParts(contentType string, body []byte) ([]part, bool) {
	kind, params, _ := mime.ParseMediaType(contentType)
	if !strings.HasPrefix(kind, "multipart/") {
		return nil, false
	}
	var parts []part
	for reader := multipart.NewReader(bytes.NewReader(body), params["boundary"]); len(parts) < maxParts; {
		next, err := reader.NextRawPart()
		if err != nil {
			return parts, errors.Is(err, io.EOF) && len(parts) > 0
		}
		content, err := io.ReadAll(next)
		if err != nil {
			break
		}
		parts = append(parts, part{next, content})
	}
	return nil, false
}

func partSections(parts []part) []section {
	var sections []section
	for i, p := range parts {
		if i > 0 {
			sections = append(sections, section{})
		}
		path := ""
		if p.FormName() != "" && p.FileName() == "" {
			path = "body." + p.FormName()
		}
		sections = append(sections, section{label: Textf(Bold, "Part %d", i+1).Add(Dim, "  "+Size(len(p.body))), path: path})
		for _, name := range slices.Sorted(maps.Keys(p.Header)) {
			for _, value := range p.Header[name] {
				sections = append(sections, section{label: Text(Key, name).Add(Dim, ": ").Add(Plain, value), path: path})
			}
		}
		content, _ := formatPlain(p.Header.Get("Content-Type"), p.body, path)
		sections = append(sections, content...)
	}
	return sections
}
