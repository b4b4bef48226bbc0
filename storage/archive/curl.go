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
	return curlTo(shellWord(u.Origin), r)
}

// curlTo is Curl with the origin given as a shell word.
func curlTo(origin string, r verify.Request) string {
	u := verify.SplitURL(r.URL)
	method := "-X " + shellWord(r.Method)
	if r.Method == "HEAD" && len(r.Body) == 0 {
		method = "--head" // or curl would wait for a body
	}
	address := strings.ReplaceAll(origin+shellWord(u.Path+u.Query), "''", "")
	target := u.Path + u.Query
	needsRawTarget := strings.ContainsFunc(target, func(r rune) bool { return r == '#' || r == '\'' || r > '~' })
	if needsRawTarget || strings.Contains(u.Origin, "'") {
		address = origin + " --request-target " + shellWord(target) // curl would cut or escape it in a URL
	}
	args := []string{"curl -sS --globoff --path-as-is " + method + " " + address}
	for _, h := range r.Headers {
		switch strings.ToLower(h.Name) {
		case "host", "content-length", "transfer-encoding", "connection", "expect":
		default:
			args = append(args, "-H "+headerWord(h))
		}
	}
	// curl adds these headers itself, unless each is given an empty value.
	curlDefaults := []string{"Accept", "User-Agent"}
	if len(r.Body) > 0 {
		curlDefaults = append(curlDefaults, "Content-Type")
	}
	var blanks []string
	for _, name := range curlDefaults {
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
		return shellWord(name + ";")
	}
	return shellWord(name + ": " + h.Value)
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, event.Unsafe)
}

// shellComment writes text as comment lines, with a space for each unsafe character.
func shellComment(text string) string {
	var comment strings.Builder
	for line := range strings.Lines(text) {
		comment.WriteString("# " + strings.Join(strings.FieldsFunc(line, event.Unsafe), " ") + "\n")
	}
	return comment.String()
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// shellWord quotes text as one shell word.
func shellWord(text string) string {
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
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\n':
			escaped.WriteString(`\n`)
		case r == '%' || r == '\\':
			escaped.WriteString(text[:1] + text[:1])
		case event.Unsafe(r) || r == utf8.RuneError || r == '-' && escaped.Len() == 0:
			for _, b := range []byte(text[:size]) {
				fmt.Fprintf(&escaped, `\%03o`, b)
			}
		default:
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return "printf " + quote(escaped.String())
}
