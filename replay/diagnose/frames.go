package diagnose

import "strings"

// language says how to tell the user's own frames in a stack trace.
type language struct {
	// libraries are marks of a line about other code than the user's.
	libraries []string
	// innermostLast is set if a trace ends where the exception was raised.
	innermostLast bool
}

// maxFrames bounds the work for a runaway recursion.
const maxFrames = 2000

// readFrames finds the innermost frame in the user's own code, unless one is known. A
// frame is the name of a source file, then one of lineSeparators, then a number.
func (r *reading) readFrames(text string) {
	if r.file != "" {
		return
	}
	for at, frames := 0, 0; frames < maxFrames; {
		dot := strings.IndexByte(text[at:], '.')
		if dot < 0 {
			return
		}
		at += dot + 1
		end := at
		for end < len(text) && 'a' <= text[end] && text[end] <= 'z' {
			end++
		}
		if end-at < 2 {
			continue
		}
		lang := languages[text[at:end]]
		if lang == nil {
			continue
		}
		frames++
		line := lineNumber(text[end:])
		if line == "" {
			continue
		}
		r.traced = true
		before := text[max(end-300, 0):end]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		if containsAny(strings.ReplaceAll(before, `\`, "/"), lang.libraries) {
			continue
		}
		r.file, r.line = fileAtEnd(before), line
		if strings.Contains(before, bundledMark) {
			r.line = ""
		}
		if lang.innermostLast == r.reversed {
			return
		}
	}
}

// readLabelledPlace reads the place from a page whose trace has no line numbers, and
// which names only its innermost frame in full.
func (r *reading) readLabelledPlace(text string) {
	match := labelledPlace().FindStringSubmatch(clip(text, maxWindow))
	if r.file != "" || match == nil {
		return
	}
	if at := strings.Index(text, "/"+match[1]); at >= 0 && containsAny(text[strings.LastIndexByte(text[:at], '\n')+1:at+1], languages["rb"].libraries) {
		return
	}
	r.file, r.line, r.traced = match[1], match[2], true
}

// lineNumber returns the number that follows a file's name, or "".
func lineNumber(after string) string {
	for _, separator := range lineSeparators {
		if rest, found := strings.CutPrefix(after, separator); found {
			rest = rest[:min(len(rest), 7)]
			if digits := len(rest) - len(strings.TrimLeft(rest, "0123456789")); digits > 0 {
				return rest[:digits]
			}
		}
	}
	return ""
}

// fileAtEnd returns the path with which text ends. An absolute path may hold spaces and brackets.
func fileAtEnd(text string) string {
	if _, bundled, found := strings.Cut(text, "/./"); found { // as in webpack-internal:///(rsc)/./app/route.ts
		return bundled
	}
	text = strings.Replace(text, "file://", "", 1)
	start := -1
	for _, opening := range []string{`"/`, "(/", "at /", "in /"} {
		if at := strings.LastIndex(text, opening); at >= 0 {
			start = max(start, at+len(opening)-1)
		}
	}
	if start < 0 {
		start = strings.LastIndexAny(text, " \t(\"'") + 1
	}
	return text[start:]
}
