package archive

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// Curl returns a POSIX shell command that sends r's exact bytes to r's URL.
// The command itself is printable text, whatever r holds.
func Curl(r verify.Request) string {
	u := verify.SplitURL(r.URL)
	return curlTo(word(u.Origin), r)
}

// curlTo is Curl with the origin given as a shell word.
func curlTo(origin string, r verify.Request) string {
	u := verify.SplitURL(r.URL)
	method := "-X " + word(r.Method)
	if r.Method == "HEAD" && len(r.Body) == 0 {
		method = "--head" // or curl would wait for a body
	}
	address := strings.ReplaceAll(origin+word(u.Path+u.Query), "''", "")
	if target := u.Path + u.Query; strings.ContainsFunc(target, func(r rune) bool { return r == '#' || r == '\'' || r > '~' }) || strings.Contains(u.Origin, "'") {
		address = origin + " --request-target " + word(target) // curl would cut or escape it in a URL
	}
	args := []string{"curl -sS --globoff --path-as-is " + method + " " + address}
	for _, h := range r.Headers {
		switch strings.ToLower(h.Name) {
		case "host", "content-length", "transfer-encoding", "connection", "expect":
		default:
			args = append(args, "-H "+headerWord(h))
		}
	}
	invented := []string{"Accept", "User-Agent"}
	if len(r.Body) > 0 {
		invented = append(invented, "Content-Type")
	}
	var blanks []string
	for _, name := range invented {
		if _, ok := r.Headers.Lookup(name); !ok {
			blanks = append(blanks, "-H '"+name+":'")
		}
	}
	if len(r.Body) > 0 {
		blanks = append(blanks, "-H 'Expect:' --data-binary @-")
	}
	if len(blanks) > 0 {
		args = append(args, strings.Join(blanks, " "))
	}
	command := strings.Join(args, " \\\n  ")
	if len(r.Body) > 0 {
		// printf is built into the shell, so no limit on arguments applies.
		command = printf(string(r.Body)) + " |\n" + command
	}
	return command
}

func headerWord(h verify.Header) string {
	// A name that began with @ would make curl read a file.
	name := strings.TrimLeft(h.Name, "@")
	if h.Value == "" {
		return word(name + ";")
	}
	return word(name + ": " + h.Value)
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, event.Unsafe)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// word makes text one shell word.
func word(text string) string {
	if printable(text) {
		return quote(text)
	}
	return `"$(` + printf(text) + `)"`
}

// printf returns a command that writes text.
func printf(text string) string {
	if printable(text) {
		return "printf %s " + quote(text)
	}
	var spelled strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n':
			spelled.WriteString(`\n`)
		case r == '%' || r == '\\':
			spelled.WriteString(text[:1] + text[:1])
		case event.Unsafe(r) || r == utf8.RuneError || r == '-' && spelled.Len() == 0:
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&spelled, `\%03o`, b)
			}
		default:
			spelled.WriteString(text[:size])
		}
		text = text[size:]
	}
	return "printf " + quote(spelled.String())
}
