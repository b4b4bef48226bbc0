package shell

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	// delimiters end a word for cmd.exe.
	delimiters = " ,;="
	// punctuation means nothing to cmd.exe, in quotes or outside them.
	punctuation = "-_.:/+@?#*~[]{}"
)

// condition matches a value that would finish the condition of `if %VALUE%==a`, so that
// the rest of the value would be the command to run.
var condition = regexp.MustCompile(`(?i)==.*[^=]|(^|[ ,;=])(equ|neq|lss|leq|gtr|geq|exist|defined|errorlevel|cmdextversion)[ ,;=]`)

// Defuse replaces with U+FFFD each character of value that cmd.exe could read as syntax.
// No escape would do: how many are needed depends on the quotes around the variable, and
// on how often call, a pipe or delayed expansion parses the line again.
func Defuse(value string) string {
	allowed := punctuation
	if !condition.MatchString(value) {
		allowed += delimiters
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(allowed, r) {
			return r
		}
		return unicode.ReplacementChar
	}, value)
}
