package pretty

import (
	"bytes"
	"compress/gzip"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Private returns a copy for a shared screen, with credentials and personal
// data masked. It goes by names and shapes, so it can miss some.
func Private(e event.Event) event.Event {
	e.URL, e.Reason, e.EventID = privateURL(e.URL), privateText(e.Reason), maskShapes(e.EventID)
	e.Body, e.Headers = privateBody(e.Headers, e.Body), privateHeaders(e.Headers)
	if e.Remote != "" {
		e.Remote = event.Mask
	}
	e.Legs, e.Deliveries = slices.Clone(e.Legs), slices.Clone(e.Deliveries)
	for i := range e.Legs {
		e.Legs[i].Target = privateURL(e.Legs[i].Target)
	}
	for i := range e.Deliveries {
		d := &e.Deliveries[i]
		d.Target, d.Error = privateURL(d.Target), privateText(d.Error)
		d.Body, d.Headers = privateBody(d.Headers, d.Body), privateHeaders(d.Headers)
	}
	return e
}

func privateHeaders(headers verify.Headers) verify.Headers {
	headers = slices.Clone(headers)
	for i, h := range headers {
		if sensitive("", h.Name) {
			headers[i].Value = event.Mask
		} else if !strings.EqualFold(h.Name, "Content-Type") {
			headers[i].Value = privateText(h.Value)
		}
	}
	return headers
}

func privateURL(raw string) string {
	path, query, found := strings.Cut(raw, "?")
	if path = maskShapes(path); found {
		return path + "?" + privateForm(query)
	}
	return path
}

func privateBody(headers verify.Headers, body []byte) []byte {
	contentType := headers.Get("Content-Type")
	if !verify.IsGzip(body) {
		return privateParts(contentType, body)
	}
	inflated, err := verify.Inflate(body)
	if err != nil {
		return []byte(event.Mask) // it may hold stored blocks, which read as text
	}
	var out bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = packer.Write(privateParts(contentType, inflated)) // a buffer takes everything
	_ = packer.Close()
	return out.Bytes()
}

func privateParts(contentType string, body []byte) []byte {
	parts, ok := splitParts(contentType, body)
	if !ok {
		return privatePlain(contentType, body)
	}
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	if _, params, _ := mime.ParseMediaType(contentType); writer.SetBoundary(params["boundary"]) != nil {
		return []byte(event.Mask)
	}
	for _, p := range parts {
		content := []byte(event.Mask)
		if !sensitive("", p.FormName()) {
			content = privatePlain(p.Header.Get("Content-Type"), p.body)
		}
		for name, values := range p.Header {
			for i := range values {
				if values[i] = maskShapes(values[i]); sensitive("", name) {
					values[i] = event.Mask
				}
			}
		}
		w, _ := writer.CreatePart(p.Header) // a buffer takes everything
		_, _ = w.Write(content)
	}
	_ = writer.Close()
	return out.Bytes()
}

func privatePlain(contentType string, body []byte) []byte {
	switch text := strings.TrimPrefix(borrow(body), "\ufeff"); {
	case len(body) == 0:
		return body
	case opensJSON(text) && jsonFault(text) == "":
		return []byte(privateJSON(text, 0))
	case isXML(contentType, text):
		return []byte(privateXML(text))
	case isForm(contentType, text) && !opensJSON(text):
		return []byte(privateForm(text))
	default:
		return []byte(privateText(borrow(body)))
	}
}

// privateValue masks a decoded value, which may be JSON in its turn.
func privateValue(value string, nesting int) string {
	if nesting < 4 && opensJSON(value) && jsonFault(value) == "" {
		return privateJSON(value, nesting+1)
	}
	return privateText(value)
}

func privateForm(text string) string {
	var out strings.Builder
	for pair := range strings.SplitAfterSeq(text, "&") {
		field := strings.TrimSuffix(pair, "&")
		rest := pair[len(field):]
		if name, _, found := strings.Cut(field, "="); !found {
			field = maskShapes(field)
		} else if decoded := verify.ParseForm(field)[0]; decoded.Value != "" {
			masked := event.Mask
			if !sensitive("", decoded.Name) {
				masked = privateValue(decoded.Value, 0)
			}
			if masked != decoded.Value {
				field = name + "=" + strings.ReplaceAll(url.QueryEscape(masked), "%2A", "*")
			}
		}
		out.WriteString(field + rest)
	}
	return out.String()
}

// scope is an object, array or element that is open.
type scope struct {
	name          string
	hidden, array bool
}

// scopes tracks where a value stands, and judges each pair of names once.
type scopes struct {
	open   []scope
	judged map[[2]string]bool
}

func (s *scopes) top() scope {
	if len(s.open) == 0 {
		return scope{}
	}
	return s.open[len(s.open)-1]
}

func (s *scopes) pop() { s.open = s.open[:max(len(s.open)-1, 0)] }

// child is the scope of the member with this name.
func (s *scopes) child(name string) scope {
	top := s.top()
	if top.array {
		return scope{name: top.name, hidden: top.hidden}
	}
	hidden, known := s.judged[[2]string{top.name, name}]
	if !known {
		if s.judged == nil || len(s.judged) > 10_000 {
			s.judged = map[[2]string]bool{}
		}
		hidden = sensitive(top.name, name)
		s.judged[[2]string{top.name, name}] = hidden
	}
	return scope{name: name, hidden: hidden || top.hidden && !structural(name)}
}

// privateJSON replaces strings and numbers, and leaves every other byte.
func privateJSON(text string, nesting int) string {
	var out strings.Builder
	var at scopes
	key := ""
	for pos := 0; pos < len(text); {
		end := pos + 1
		token := text[pos:end]
		switch first := text[pos]; {
		case first == '{' || first == '[':
			child := at.child(key)
			child.array = first == '['
			at.open = append(at.open, child)
		case first == '}' || first == ']':
			at.pop()
		case first == '"':
			end = stringEnd(text, pos)
			token = text[pos:end]
			value, masked := gjson.Parse(token).Str, event.Mask
			if byteAt(text, skipBlanks(text, end)) == ':' {
				key, masked = value, maskShapes(value)
			} else if value == "" || !at.child(key).hidden {
				masked = privateValue(value, nesting)
			}
			if masked != value {
				token = string(gjson.AppendJSONString(nil, masked))
			}
		case first == '-' || first-'0' <= 9:
			end = max(numberEnd(text, pos), end)
			if token = text[pos:end]; at.child(key).hidden {
				token = strconv.Quote(event.Mask)
			}
		}
		out.WriteString(token)
		pos = end
	}
	return out.String()
}

func privateXML(text string) string {
	var out strings.Builder
	var at scopes
	for pos := 0; pos < len(text); {
		next := xmlTokenAt(text, pos)
		token := text[pos:next.end]
		switch content := strings.TrimSpace(token); {
		case next.role == Plain && content != "" && at.top().hidden:
			token = strings.Replace(token, content, event.Mask, 1)
		case next.role != Key:
			token = privateText(token)
		case strings.HasPrefix(token, "</"):
			at.pop()
		default:
			name := token[1 : 1+strings.IndexAny(token[1:]+">", " \t\r\n/>")]
			at.open = append(at.open, at.child(name[strings.LastIndexByte(name, ':')+1:]))
			token = maskPairs(maskShapes(token), attributeName, func(name string) bool { return at.child(name).hidden })
			if strings.HasSuffix(token, "/>") {
				at.pop()
			}
		}
		out.WriteString(token)
		pos = next.end
	}
	return out.String()
}
