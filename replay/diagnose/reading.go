package diagnose

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"hookloupe/storage/event"
)

// Regular expressions are slow, so they see only this much of a body.
const (
	maxMessage = 1 << 10
	maxWindow  = 2 << 10
)

// Of text with no known form, this many lines are quoted, and this many are matched by rules.
const (
	messageLines = 3
	contextLines = 20
)

// maxSearchedTokens is more than a debug page of maxSearched bytes has.
const maxSearchedTokens = 40_000

// reading is what a response says, whatever its format. Any part may be empty.
type reading struct {
	// class is the exception's type. message is empty if it would only repeat the status.
	class, message string
	// fields is set if the message lists fields of the request that failed validation.
	fields bool
	// file and line are the innermost place in the user's own code.
	file, line string
	// traced is set if there is a stack trace.
	traced bool
	// context is more text that rules may match, such as error codes.
	context string
	isPage  bool
	// serverError is set for a 5xx status.
	serverError bool
	// reversed is set if the trace is in the opposite of its language's order.
	reversed bool
	// unreadable completes "the response ...".
	unreadable string
}

func readResponse(d *event.Delivery) *reading {
	r := &reading{serverError: d.Status >= 500}
	body, unreadable := decodeBody(d, maxSearched)
	body, r.unreadable = strings.TrimSpace(body), unreadable
	switch {
	case isJSON(body), opensJSON(body) && (d.Truncated || len(body) > maxSearched-maxMessage):
		r.readJSON(body)
	case isHTML(d, body):
		r.readPage(parsePage(body, maxSearchedTokens))
	case strings.HasPrefix(body, "<") && hasTags(body): // XML, in which every element is a block
		r.readText(parsePage(strings.ReplaceAll(clip(body, maxWindow), "</", "<br></"), maxSearchedTokens).text)
	default:
		r.readText(body)
	}
	return r
}

func opensJSON(text string) bool { return text != "" && strings.IndexByte(`{["`, text[0]) >= 0 }

func isJSON(text string) bool { return opensJSON(strings.TrimSpace(text)) && json.Valid([]byte(text)) }

// readCrash reads a successful response, and reports whether it is a fatal error. Valid
// JSON never is, since it may quote an event that is about an error.
func readCrash(d *event.Delivery) (r *reading, crashed bool) {
	body, _ := decodeBody(d, maxSearched)
	if !containsAny(body, crashMarks) || isJSON(body) {
		return nil, false
	}
	if isHTML(d, body) || strings.Contains(body, "error</b>:") {
		body = parsePage(body, maxSearchedTokens).text
	}
	r = &reading{}
	crashed = r.readTraceback(body) || r.readForms(crashForms, body)
	r.readFrames(body)
	return r, crashed && r.traced
}

func (r *reading) readPage(p page) {
	r.isPage, r.reversed = true, p.title == reversedTraceTitle
	if failure := embeddedError(p.data); failure != "" {
		r.readJSON(failure)
		return
	}
	if r.readException(p.text) || r.readException(p.comments) || r.readForms(titleForms, p.title) {
		r.readFrames(p.text)
		r.readFrames(p.comments)
		r.readLabelledPlace(p.text)
		return
	}
	r.readText(cmp.Or(p.text[min(p.heading, len(p.text)):], p.title)) // a menu may come before the heading
	r.context += "\n" + p.title
}

func (r *reading) readText(text string) {
	if !r.readException(text) {
		r.context = firstLines(text, contextLines)
		if !r.readForms(messageForms, text) {
			r.message = firstLines(text, messageLines)
		}
	}
	r.readFrames(text)
}

func (r *reading) readException(text string) bool {
	return r.readForms(debugPageForms, text) || r.readTraceback(text) || r.readForms(crashForms, text) || r.readForms(exceptionForms, text)
}

// form is one way to print an error. Its pattern has the groups "class" and "message", or one of them.
type form struct {
	// mark is text on the pattern's first line. If it is empty, the pattern is tried at the start of the body.
	mark    string
	pattern func() *regexp.Regexp
}

// newForm compiles the pattern on first use, so that start-up does not pay for it.
func newForm(mark, pattern string) form { return form{mark, lazyRegexp(pattern)} }

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func (r *reading) readForms(forms []form, text string) bool {
	for _, f := range forms {
		at := strings.Index(text, f.mark)
		if at < 0 || text == "" {
			continue
		}
		start := max(strings.LastIndexByte(text[:at], '\n')+1, at-maxMessage)
		window, pattern := clip(text[start:], maxWindow), f.pattern()
		match := pattern.FindStringSubmatchIndex(window)
		if match == nil {
			continue
		}
		if i := pattern.SubexpIndex("class"); i > 0 && match[2*i] >= 0 {
			r.setClass(window[match[2*i]:match[2*i+1]])
		}
		if i := pattern.SubexpIndex("message"); i > 0 && match[2*i] >= 0 {
			r.setMessage(window[match[2*i]:match[2*i+1]], window[match[2*i+1]:])
		}
		return true
	}
	return false
}

// readTraceback reads Python's format, which ends with the exception. Of a chain, the last one counts.
func (r *reading) readTraceback(text string) bool {
	at := strings.LastIndex(text, tracebackMark)
	if at < 0 {
		return false
	}
	rest, inFrames := text[at+len(tracebackMark):], false
	for line := range strings.Lines(rest) {
		if inFrames && line[0] > ' ' {
			return r.readForms(tracebackForms, clip(rest, maxWindow))
		}
		if inFrames = inFrames || strings.HasPrefix(line, `  File "`); !inFrames && len(text)-len(rest) > at+maxMessage {
			break
		}
		rest = rest[len(line):]
	}
	return false
}

func (r *reading) setClass(class string) {
	r.context += "\n" + class
	r.class = class[strings.LastIndexAny(class, `.\`)+1:]
	if r.class == "Error" {
		r.class = ""
	}
}

// setMessage takes a message, and as much of the text after it as belongs to it.
func (r *reading) setMessage(message, after string) {
	message = strings.TrimSpace(message)
	if strings.HasPrefix(message, "[") && r.readFieldList(message+after) {
		return
	}
	if strings.HasSuffix(message, ":") || strings.Contains(message, "validation error") {
		message += " " + firstLines(after, messageLines)
	}
	if inner, found := strings.CutPrefix(after, "\n ---> "); found { // .NET's inner exception
		_, inner, _ = strings.Cut(firstLines(inner, 1), ": ")
		message += " " + inner
	}
	if r.message = clip(message, maxMessage); r.message == r.class || !r.raised() && isBoilerplate(r.message) {
		r.context += "\n" + r.message
		r.message = ""
	}
}

// firstLines joins the first lines that say something, up to any stack trace.
func firstLines(text string, limit int) string {
	var kept []string
	for line := range strings.Lines(clip(text, maxMessage)) {
		line = strings.TrimSpace(line)
		if len(kept) == limit || strings.HasPrefix(line, "at ") {
			break
		}
		if !isBoilerplate(line) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}

var statusTexts = sync.OnceValue(func() map[string]bool {
	texts := map[string]bool{}
	for status := 300; status < 600; status++ {
		texts[strings.Join(plainWords(http.StatusText(status)), " ")] = true
	}
	return texts
})

// plainWords returns the words of text in lower case, without numbers and fillerWords.
func plainWords(text string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) }) {
		if !fillerWords[word] {
			words = append(words, word)
		}
	}
	return words
}

// isBoilerplate reports whether text says no more than a status does.
func isBoilerplate(text string) bool {
	words := strings.Join(plainWords(text), " ")
	if statusTexts()[words] || emptyMessages[words] {
		return true
	}
	for _, start := range boilerplateStarts {
		if len(text) >= len(start) && strings.EqualFold(text[:len(start)], start) {
			return true
		}
	}
	return false
}

// quote is the exception and its message.
func (r *reading) quote() string {
	switch {
	case r.fields || !r.raised():
		return r.message
	case r.message == "":
		return r.class
	}
	return r.class + ": " + r.message
}

// raised reports whether the class is of a real exception, and not one that only stands for a status.
func (r *reading) raised() bool {
	return r.class != "" && !containsAny(strings.ToLower(r.class), statusClasses)
}

// summary joins label, the quote and the place. It shortens the quote, so that the place always fits.
func (r *reading) summary(label string) string {
	text, place := r.quote(), ""
	if label != "" {
		text = label + ": " + text
	}
	if r.file != "" {
		name := clip(r.file[strings.LastIndexAny(r.file, `/\`)+1:], MaxSummary/4)
		if !strings.Contains(text, name) {
			place = strings.TrimSuffix(" at "+name+":"+r.line, ":")
		}
	}
	runes := []rune(OneLine(text))
	if room := MaxSummary - utf8.RuneCountInString(place); len(runes) > room {
		runes = append(runes[:room-1], '…')
	}
	return string(runes) + place
}

func (r *reading) lookAt() string {
	if r.file == "" {
		return readLog
	}
	return "Look at " + strings.TrimSuffix(r.file+", line "+r.line, ", line ") + "."
}
