package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"hookloupe/ui/pretty"
	"hookloupe/verify"
)

func (c *comparison) bodies(a, b Side) {
	if bytes.Equal(a.Body, b.Body) {
		return
	}
	from, to := c.inflate(a.Body), c.inflate(b.Body)
	how := "its compression"
	switch {
	case from == to:
	case isBinary(from) || isBinary(to):
		c.binary(from, to)
	case c.json(from, to):
		how = c.jsonLayout()
	case isForm(a, from) && isForm(b, to):
		c.fields(verify.ParseForm(from), verify.ParseForm(to), c.report)
		how = "the order, layout or escapes of its fields"
	default:
		c.lines(from, to)
		how = "its line ends"
	}
	if c.found == 0 {
		c.layout(how)
	}
}

func (c *comparison) inflate(body []byte) string {
	if !verify.IsGzip(body) {
		return stringView(body)
	}
	plain, err := verify.Inflate(body)
	if err != nil {
		c.note("A body is compared without decompressing it: " + err.Error() + ".")
		return stringView(body)
	}
	return stringView(plain)
}

// json compares two texts as JSON, if both are, or if one is and the other is empty.
func (c *comparison) json(from, to string) bool {
	a, aNote := parse(from)
	if c.ctx.Err() != nil {
		return true
	}
	b, bNote := parse(to)
	switch {
	case a != nil && b != nil:
		documents{c, a, b}.values(value{}, value{})
	case a != nil && to == "":
		c.report(a.text, "")
	case b != nil && from == "":
		c.report("", b.text)
	default:
		if note := cmp.Or(aNote, bNote); note != "" {
			c.note(note)
		}
		return false
	}
	return true
}

func (c *comparison) jsonLayout() string {
	switch {
	case c.reordered && c.escaped:
		return "key order and escapes"
	case c.reordered:
		return "key order"
	case c.escaped:
		return "escapes"
	default:
		return "layout (white space or a byte order mark)"
	}
}

// isForm inspects the text as well as the content type, since curl labels any body as a form.
func isForm(s Side, text string) bool {
	r := verify.Request{Headers: s.Headers}
	if text == "" {
		return true
	}
	oneLine := !strings.Contains(strings.TrimSpace(text), "\n")
	return r.IsForm() && strings.Contains(text, "=") && oneLine && !verify.LooksLikeJSON(bytesView(text))
}

// isBinary reports whether text is binary data. Text in another character set is not.
func isBinary(text string) bool {
	return strings.Contains(text, "\x00") || !utf8.ValidString(text) && strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", r)
	})
}

func (c *comparison) binary(a, b string) {
	at := sharedPrefix(a, b)
	describe := func(text string) string {
		if text == "" {
			return ""
		}
		if at == len(text) {
			return quote(pretty.Count(len(text), "byte"))
		}
		return quote(fmt.Sprintf("%s; at offset %d: % x", pretty.Count(len(text), "byte"), at, text[at:min(at+8, len(text))]))
	}
	c.report(describe(a), describe(b))
	if len(c.Changes) > 0 {
		c.note(fmt.Sprintf("A body is binary. They first differ at offset %d.", at))
	}
}

func sharedPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (c *comparison) lines(from, to string) {
	a, b := splitLines(from), splitLines(to)
	c.under("line", func() {
		walkWindows(c, &a, &b, nil, func(i, j int) {
			from, to := a.position(i), b.position(j)
			switch {
			case j == absent:
				c.at(from, to, 1, func() { c.report(quote(a.items[i]), "") })
			case i == absent:
				c.at(from, to, 1, func() { c.report("", quote(b.items[j])) })
			case a.items[i] != b.items[j]:
				c.at(from, to, 1, func() { c.report(quote(a.items[i]), quote(b.items[j])) })
			}
		})
	})
}

// splitLines returns the lines of text, without their line ends.
func splitLines(text string) window[string] {
	count := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		count++
	}
	return window[string]{unread: count, next: func() (line string, _ uint64) {
		line, text, _ = strings.Cut(text, "\n")
		line = strings.TrimSuffix(line, "\r")
		return line, hash(line)
	}}
}
