package diagnose

import (
	"bytes"
	"math"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"hookloupe/storage/event"
)

// PageText returns the text of an HTML response, a line for each block. ok is false for any other response.
func PageText(d *event.Delivery) (text string, ok bool) {
	body, _ := decodeBody(d, maxShown)
	if !isHTML(d, body) {
		return "", false
	}
	p := parsePage(body, math.MaxInt)
	switch {
	case p.text != "":
		return p.text, true
	case p.title != "":
		return p.title, true
	}
	return "(an HTML page with no text)", true
}

// isHTML looks at the body too, because many frameworks label every response text/html.
func isHTML(d *event.Delivery, body string) bool {
	start := strings.ToLower(clip(strings.TrimSpace(body), 16))
	if strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html") {
		return true
	}
	contentType := strings.ToLower(d.Headers.Get("Content-Type"))
	if contentType == "" && strings.HasPrefix(start, "<") && !strings.HasPrefix(start, "<?xml") || strings.Contains(contentType, "html") {
		return hasTags(body) && !isJSON(body)
	}
	return false
}

func hasTags(body string) bool { return containsAny(body, []string{"</", "<br", "<BR", "<h1", "<p>"}) }

// page is the content of an HTML document.
type page struct {
	title, text string
	// heading is where in text the first h1 starts.
	heading int
	// comments matter because several debug pages repeat their stack trace in one.
	comments string
	// data is the first script that holds JSON.
	data string
}

// pageWriter lays out text as a browser would, but with no wrapping.
type pageWriter struct {
	out []byte
	// gap is the white space that is due before the next word on this line.
	gap string
	// preformatted and hidden count the open elements of those kinds.
	preformatted, hidden int
}

// parsePage uses the tokenizer and builds no tree, so its time is linear for any input. It
// stops after maxTokens tags and runs of text.
func parsePage(body string, maxTokens int) page {
	var (
		p        page
		w        pageWriter
		comments strings.Builder
		// opened is the element that the previous token started.
		opened             atom.Atom
		isData, hasHeading bool
	)
	for z := html.NewTokenizer(strings.NewReader(body)); ; maxTokens-- {
		kind, inside := z.Next(), opened
		opened = 0
		if maxTokens == 0 {
			kind = html.ErrorToken
		}
		switch kind {
		case html.ErrorToken:
			p.text, p.comments = string(bytes.TrimRight(w.out, " \t\n")), comments.String()
			return p
		case html.CommentToken:
			comments.Write(z.Text())
			comments.WriteByte('\n')
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, _ := z.TagName()
			tag := atom.Lookup(name)
			if kind != html.EndTagToken {
				opened = tag
				isData = tag == atom.Script && bytes.Contains(z.Raw(), []byte("application/json"))
			}
			w.tag(tag, kind)
			if opened == atom.H1 && !hasHeading {
				p.heading, hasHeading = len(w.out), true
			}
		case html.TextToken:
			switch inside {
			case atom.Script:
				if isData && p.data == "" {
					p.data = string(z.Raw())
				}
			case atom.Style, atom.Noscript, atom.Iframe:
			case atom.Title:
				if p.title == "" && w.hidden == 0 {
					p.title = strings.Join(strings.Fields(clip(string(z.Text()), maxMessage)), " ")
				}
			default:
				w.text(z.Text())
			}
		}
	}
}

func (w *pageWriter) tag(tag atom.Atom, kind html.TokenType) {
	depth := 0
	switch kind {
	case html.StartTagToken:
		depth = 1
	case html.EndTagToken:
		depth = -1
	}
	switch tag {
	case atom.Svg, atom.Template:
		w.hidden = max(w.hidden+depth, 0)
	case atom.Pre, atom.Textarea:
		w.preformatted = max(w.preformatted+depth, 0)
		w.endLine()
	case atom.Td, atom.Th:
		w.gap = "  "
	case atom.Button, atom.Label:
		w.gap = " "
	case atom.Br, atom.Hr, atom.P, atom.Div, atom.Li, atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd, atom.Tr, atom.Table,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Footer, atom.Main, atom.Nav, atom.Aside,
		atom.Section, atom.Article, atom.Blockquote, atom.Center, atom.Address, atom.Form, atom.Details, atom.Summary,
		atom.Caption, atom.Option, atom.Body:
		w.endLine()
	}
}

func (w *pageWriter) atLineStart() bool { return len(w.out) == 0 || w.out[len(w.out)-1] == '\n' }

func (w *pageWriter) endLine() {
	w.out = bytes.TrimRight(w.out, " \t")
	if !w.atLineStart() {
		w.out = append(w.out, '\n')
	}
}

func (w *pageWriter) text(text []byte) {
	if w.hidden > 0 {
		return
	}
	if bytes.Contains(text, []byte("\u00a0")) {
		text = bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" "))
	}
	for _, c := range text {
		switch {
		case w.preformatted > 0:
			// One blank line in a row is enough.
			if c != '\n' || len(w.out) > 0 && !bytes.HasSuffix(w.out, []byte("\n\n")) {
				w.out = append(w.out, c)
			}
		case c == ' ' || c == '\n' || c == '\t' || c == '\f':
			if w.gap == "" {
				w.gap = " "
			}
		default:
			if !w.atLineStart() {
				w.out = append(w.out, w.gap...)
			}
			w.out, w.gap = append(w.out, c), ""
		}
	}
}
