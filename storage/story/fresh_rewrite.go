package story

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// visitor chooses what to change in the decoded values of a request.
type visitor struct {
	// whole may replace all of a value.
	whole func(value string, at site) (string, bool)
	// inText, which may be nil, replaces parts of a text that whole has left.
	inText func(text string, at site) []splice
}

// splice replaces the bytes from start to end. A list of them ascends, and none overlap.
type splice struct {
	start, end int
	text       string
}

func applySplices(text string, splices []splice) string {
	var out strings.Builder
	at := 0
	for _, s := range splices {
		out.WriteString(text[at:s.start])
		out.WriteString(s.text)
		at = s.end
	}
	return out.String() + text[at:]
}

func moveSplices(splices []splice, by int) []splice {
	for i := range splices {
		splices[i].start += by
		splices[i].end += by
	}
	return splices
}

// rewriteRequest returns a copy of r with the changes of the visitor that newVisitor makes for
// the inflated request. It leaves out credentials and the address of the server.
func rewriteRequest(r verify.Request, newVisitor func(plain *verify.Request) visitor) (verify.Request, error) {
	r = r.Clone()
	err := r.EditBody(func(r *verify.Request) error {
		v := newVisitor(r)
		body := string(r.Body)
		if splices := v.body(body, r); len(splices) > 0 {
			r.Body = []byte(applySplices(body, splices))
		}
		for i, h := range r.Headers {
			if !event.IsCredential(h.Name) && !strings.EqualFold(h.Name, "Host") {
				r.Headers[i].Value = applySplices(h.Value, v.value(h.Value, site{path: []string{"header", h.Name}}))
			}
		}
		u := verify.SplitURL(r.URL)
		u.Path = applySplices(u.Path, v.decoded(u.Path, pathEncoding, site{path: []string{"path"}}))
		if query, ok := strings.CutPrefix(u.Query, "?"); ok {
			u.Query = "?" + applySplices(query, v.form(query, site{path: []string{"query"}}))
		}
		r.URL = u.String()
		return nil
	})
	return r, err
}

func (v visitor) body(body string, r *verify.Request) []splice {
	at := site{path: []string{"body"}}
	switch {
	case r.IsForm():
		return v.form(body, at)
	case !verify.LooksLikeJSON(r.Body) && len(r.Form()) > 0:
		return v.multipart(body, at)
	default:
		return v.value(body, at)
	}
}

// maxEncodings bounds the encodings around one value, such as JSON in a string in a form.
const maxEncodings = 8

// value visits a decoded text, which may itself be JSON or hold an encoded URL.
func (v visitor) value(text string, at site) []splice {
	if replacement, ok := v.whole(text, at); ok {
		return []splice{{0, len(text), replacement}}
	}
	switch {
	case at.isNumber:
		return nil
	case at.encodings < maxEncodings && verify.LooksLikeJSON([]byte(text[:min(len(text), 256)])):
		return v.json(text, at)
	case at.encodings < maxEncodings && percentEscape.MatchString(text):
		return v.decoded(text, textEncoding, at)
	default:
		return v.text(text, at)
	}
}

func (v visitor) text(text string, at site) []splice {
	if v.inText == nil {
		return nil
	}
	return v.inText(text, at)
}

// json visits the names and values of one or more JSON documents. What follows a syntax
// error is visited as text.
func (v visitor) json(doc string, at site) (splices []splice) {
	start := len(doc) - len(strings.TrimPrefix(doc, "\ufeff"))
	decoder := jsontext.NewDecoder(strings.NewReader(doc[start:]), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	path := slices.Clone(at.path)
	for end := start; ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return append(splices, moveSplices(v.text(doc[end:], at), end)...)
		}
		from := end
		end = start + int(decoder.InputOffset())
		raw := strings.TrimLeft(doc[from:end], " \t\r\n,:")
		inner := site{path: path, encodings: at.encodings}
		switch token.Kind() {
		case '{', '[':
			path = append(path, anyElement)
		case '}', ']':
			path = path[:len(path)-1]
		case '0':
			inner.isNumber = true
			splices = append(splices, moveSplices(v.value(raw, inner), end-len(raw))...)
		case '"':
			if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 {
				path[len(path)-1] = token.String()
				// An object may be keyed by ids.
				inner.path = []string{"name"}
			}
			splices = append(splices, moveSplices(v.decoded(raw[1:len(raw)-1], jsonEncoding, inner), end-len(raw)+1)...)
		default:
		}
	}
}

func (v visitor) form(form string, at site) (splices []splice) {
	start := 0
	for pair := range strings.SplitSeq(form, "&") {
		rawName, value, _ := strings.Cut(pair, "=")
		name, _ := formEncoding.decode(rawName)
		splices = append(splices, moveSplices(v.decoded(rawName, formEncoding, site{path: []string{"name"}}), start)...)
		if at.path[0] == "body" || !event.IsCredential(name) {
			splices = append(splices, moveSplices(v.decoded(value, formEncoding, at.member(name)), start+len(pair)-len(value))...)
		}
		start += len(pair) + len("&")
	}
	return splices
}

// multipartField matches a field of a multipart body up to the next boundary, but not a file.
var multipartField = regexp.MustCompile(`(?i:content-disposition): *form-data; *name="?([^";\r\n]*)"?\r\n(?:[^\r\n]+\r\n)*\r\n((?s).*?)\r\n--`)

func (v visitor) multipart(body string, at site) (splices []splice) {
	for _, m := range multipartField.FindAllStringSubmatchIndex(body, -1) {
		splices = append(splices, moveSplices(v.value(body[m[4]:m[5]], at.member(body[m[2]:m[3]])), m[4])...)
	}
	return splices
}

// decoded visits what raw stands for, and returns the changes as changes to raw.
func (v visitor) decoded(raw string, e encoding, at site) []splice {
	at.encodings++
	text, offsets := e.decode(raw)
	splices := v.value(text, at)
	for i, s := range splices {
		splices[i] = e.respell(raw, text, offsets, s)
	}
	return splices
}

// encoding is a way to escape text.
type encoding struct {
	// starts holds the bytes that can begin an escape.
	starts string
	// unescape returns what the start of raw stands for, and its length in raw.
	unescape func(raw string) (text string, size int)
	escape   func(text string) string
	// optional is set where only some of a text may be escaped. A replacement is then
	// escaped only if what it replaces was.
	optional bool
}

var (
	jsonEncoding = encoding{starts: `\`, unescape: unescapeJSON, escape: escapeJSON}
	formEncoding = encoding{starts: "%+", unescape: unescapePercent, escape: url.QueryEscape}
	textEncoding = encoding{starts: "%", unescape: unescapePercent, escape: url.QueryEscape, optional: true}
	pathEncoding = encoding{
		starts: "%", unescape: unescapePercent,
		escape: func(text string) string { return (&url.URL{Path: text}).EscapedPath() },
	}

	percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
)

// decode returns what raw stands for, and the offset in raw of each of its bytes and of its
// end. The offsets are nil if raw has no escape.
func (e encoding) decode(raw string) (text string, offsets []int32) {
	if !strings.ContainsAny(raw, e.starts) {
		return raw, nil
	}
	var out strings.Builder
	for at := 0; at < len(raw); {
		part, size := raw[at:at+1], 1
		if strings.Contains(e.starts, part) {
			part, size = e.unescape(raw[at:])
		}
		out.WriteString(part)
		for range len(part) {
			offsets = append(offsets, int32(at))
		}
		at += size
	}
	return out.String(), append(offsets, int32(len(raw)))
}

// respell turns a change of the decoded text into one of raw. The characters that stay
// the same keep their spelling.
func (e encoding) respell(raw, text string, offsets []int32, s splice) splice {
	offset := func(i int) int {
		if offsets == nil {
			return s.start + i
		}
		return int(offsets[s.start+i])
	}
	old := text[s.start:s.end]
	out := splice{offset(0), offset(len(old)), s.text}
	if e.optional && raw[out.start:out.end] == old {
		return out
	}
	oldRunes, newRunes := strings.Split(old, ""), strings.Split(s.text, "")
	// spellings holds each character of old as raw has it.
	spellings := map[string]string{}
	spelled := make([]string, len(oldRunes))
	for i, at := 0, 0; i < len(oldRunes); i++ {
		spelled[i] = raw[offset(at):offset(at+len(oldRunes[i]))]
		spellings[oldRunes[i]] = spelled[i]
		at += len(oldRunes[i])
	}
	for i, r := range newRunes {
		switch {
		case i < len(oldRunes) && oldRunes[i] == r:
			newRunes[i] = spelled[i]
		case spellings[r] != "" && !isWordByte(r[0]):
			newRunes[i] = spellings[r]
		default:
			newRunes[i] = e.escape(r)
		}
	}
	out.text = strings.Join(newRunes, "")
	return out
}

func unescapePercent(raw string) (text string, size int) {
	if raw[0] == '+' {
		return " ", 1
	}
	if len(raw) >= 3 {
		if b, err := strconv.ParseUint(raw[1:3], 16, 8); err == nil {
			return string([]byte{byte(b)}), 3
		}
	}
	return "%", 1
}

// unescapeJSON reads an escape of a string that the decoder has accepted.
func unescapeJSON(raw string) (text string, size int) {
	if raw[1] != 'u' {
		return string("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, raw[1])]), 2
	}
	unit := func(at int) rune {
		n, _ := strconv.ParseUint(raw[at+2:at+6], 16, 16) // the decoder has checked the digits
		return rune(n)
	}
	if len(raw) >= 12 && raw[6:8] == `\u` {
		if r := utf16.DecodeRune(unit(0), unit(6)); r != utf8.RuneError {
			return string(r), 12
		}
	}
	return string(unit(0)), 6
}

func escapeJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 becomes U+FFFD
	return string(quoted[1 : len(quoted)-1])
}
