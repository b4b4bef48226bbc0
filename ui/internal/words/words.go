// Package words splits what a user typed into words, with a Unix shell's quotes. On Windows
// a backslash separates folders, and so escapes nothing.
package words

import (
	"os"
	"strings"

	"github.com/kballard/go-shellquote"
)

const backslashInPaths = os.PathSeparator == '\\'

// Split fails if a quote is not closed.
func Split(text string) ([]string, error) {
	if !backslashInPaths {
		return shellquote.Split(text)
	}
	const hidden = "\x00" // neither a variable nor a prompt can hold it
	words, err := shellquote.Split(strings.ReplaceAll(text, `\`, hidden))
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], hidden, `\`)
	}
	return words, err
}

// Quote writes a word as Split reads it. It leaves ?, & and * alone, since no shell will read them.
func Quote(word string) string {
	if !strings.ContainsAny(word, " \t'\"\\") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}
