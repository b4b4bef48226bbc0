package pretty

import "strings"

// xmlState is the state of the XML formatter. It does not validate, so malformed XML is shown too.
type xmlState struct {
	depth int
	// tokens holds what is left of the current node: a text, a tag, or an
	// element with nothing but text in it.
	tokens [3]xmlToken
	quote  byte // of the attribute value being read
}

type xmlToken struct {
	end  int
	role Role
}

// xmlTokenAt measures the tag, comment or text at pos.
func xmlTokenAt(text string, pos int) xmlToken {
	rest := text[pos:]
	through := func(closer string, role Role) xmlToken {
		if i := strings.Index(rest, closer); i >= 0 {
			return xmlToken{pos + i + len(closer), role}
		}
		return xmlToken{len(text), role}
	}
	switch {
	case !strings.HasPrefix(rest, "<"):
		before, _, _ := strings.Cut(rest, "<")
		return xmlToken{pos + len(before), Plain}
	case strings.HasPrefix(rest, "<![CDATA["):
		return through("]]>", Plain)
	case strings.HasPrefix(rest, "<!--"):
		return through("-->", Dim)
	case strings.HasPrefix(rest, "<?"), strings.HasPrefix(rest, "<!"):
		return through(">", Dim)
	}
	var quote byte
	for i := range len(rest) {
		if quote = nextQuote(quote, rest[i]); quote == 0 && rest[i] == '>' {
			return xmlToken{pos + i + 1, Key}
		}
	}
	return xmlToken{len(text), Key}
}

func nextQuote(quote, b byte) byte {
	switch {
	case b == quote:
		return 0
	case quote == 0 && (b == '"' || b == '\''):
		return b
	}
	return quote
}

// startNode measures the node at pos, and returns the depth at which it is shown.
func (x *xmlState) startNode(text string, pos int) int {
	first := xmlTokenAt(text, pos)
	x.tokens = [3]xmlToken{first, first, first}
	x.quote = 0
	switch tag := text[pos:first.end]; {
	case first.role != Key || strings.HasSuffix(tag, "/>"):
	case strings.HasPrefix(tag, "</"):
		x.depth = max(x.depth-1, 0)
	default:
		inner := xmlTokenAt(text, first.end)
		if inner.role != Plain {
			inner = first
		}
		if !strings.HasPrefix(text[inner.end:], "</") {
			x.depth++
			return x.depth - 1
		}
		x.tokens[1], x.tokens[2] = inner, xmlTokenAt(text, inner.end)
	}
	return x.depth
}

func (c *cursor) readXML(text string, out Line) Line {
	x := &c.xml
	if !c.midLine {
		depth := x.depth
		c.pos = skipBlanks(text, c.pos)
		if c.pos >= x.tokens[2].end {
			depth = x.startNode(text, c.pos)
		}
		out = out.push(Plain, indentation(depth))
	}
	end := min(pieceEnd(text, c.pos), x.tokens[2].end)
	newline := strings.IndexByte(text[c.pos:end], '\n')
	if newline >= 0 {
		end = c.pos + newline + 1
	}
	for _, token := range x.tokens {
		if stop := min(token.end, end); stop > c.pos {
			out = x.appendToken(out, token.role, readable(text[c.pos:stop]))
			c.pos = stop
		}
	}
	c.midLine = newline < 0 && end < x.tokens[2].end
	if !c.midLine {
		c.pos = skipBlanks(text, c.pos)
	}
	return out
}

// appendToken appends part of a token, with a tag's attribute values as strings.
func (x *xmlState) appendToken(out Line, role Role, text string) Line {
	if role != Key {
		return out.add(role, text)
	}
	start := 0
	for i := range len(text) {
		quote := nextQuote(x.quote, text[i])
		if x.quote == 0 && quote != 0 {
			out = out.add(Key, text[start:i])
			start = i
		} else if x.quote != 0 && quote == 0 {
			out = out.add(String, text[start:i+1])
			start = i + 1
		}
		x.quote = quote
	}
	if x.quote != 0 {
		role = String
	}
	return out.add(role, text[start:])
}
