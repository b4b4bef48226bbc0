package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// dotenvFiles looks up the variables that env:NAME secrets name. It never
// changes the environment, so no other value in a file has any effect.
type dotenvFiles struct {
	// paths is in order of precedence.
	paths []string
	// texts holds the files read so far. Each is read once, since it may be a pipe.
	texts map[string]string
}

// dotenvFiles returns the files from --env-file, of which the last wins, or else the default ones that exist.
func (s *Settings) dotenvFiles() *dotenvFiles {
	files := &dotenvFiles{paths: slices.Clone(s.envFiles), texts: map[string]string{}}
	if len(files.paths) > 0 {
		slices.Reverse(files.paths)
		return files
	}
	dirs := []string{realPath(s.dir)}
	if s.File != "" && s.fileDir != dirs[0] {
		dirs = []string{s.fileDir, dirs[0]}
	}
	for _, dir := range dirs {
		for _, name := range []string{".env.local", ".env"} {
			path := filepath.Join(dir, name)
			// A folder named .env is a Python virtual environment.
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				files.paths = append(files.paths, path)
			}
		}
	}
	return files
}

var errNotSet = errors.New("is not set")

// lookup returns a variable's value, and the file that sets it. No error quotes a file's text.
func (f *dotenvFiles) lookup(name string) (value, path string, err error) {
	for _, path := range f.paths {
		text, err := f.read(path)
		if err != nil {
			return "", "", fmt.Errorf("cannot look for the secret's variable %s: %w", name, err)
		}
		value, found, err := dotenvValue(text, name)
		if err != nil {
			return "", "", fmt.Errorf("cannot read the secret's variable %s from %s: %w", name, path, err)
		}
		if found {
			return value, path, nil
		}
	}
	place := "put it in .env"
	if len(f.paths) > 0 {
		place = "add it to " + strings.Join(f.paths, " or ")
	}
	return "", "", fmt.Errorf("the secret's variable %s %w; export it, %s, or leave the secret out to capture without verifying",
		name, errNotSet, place)
}

func (f *dotenvFiles) read(path string) (string, error) {
	if _, ok := f.texts[path]; !ok {
		text, err := readText(path)
		if err != nil {
			return "", err
		}
		f.texts[path] = lineEnds.Replace(string(text))
	}
	return f.texts[path], nil
}

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// reference matches a value that is nothing but the name of another variable.
	reference = regexp.MustCompile(`^\$(\w+|\{\w+\})$`)
)

// dotenvValue returns one variable from the text of a dotenv file.
//
// Dotenv readers disagree on whether ab$CD is literal, and those that expand it drop an
// unknown $CD silently. So a value that expansion changes is an error, unless the
// whole value refers to a variable that is set earlier in the file.
func dotenvValue(text, name string) (value string, found bool, err error) {
	if !strings.Contains(text, name) {
		return "", false, nil // a mistake in this file does not matter
	}
	const dollar = "\uf8f0" // a private-use character, which the parser does not expand
	expanded, err := godotenv.Unmarshal(text)
	unexpanded, unexpandedErr := godotenv.Unmarshal(strings.ReplaceAll(text, "$", dollar))
	if err != nil || unexpandedErr != nil { // the parser's errors quote the text
		return "", false, fmt.Errorf("line %d is not NAME=value, or lacks a closing quote; fix it, or put a # before it", firstBadLine(text))
	}
	value, found = expanded[name]
	literal := strings.ReplaceAll(unexpanded[name], dollar, "$")
	switch {
	case !found:
		return "", false, nil
	case literal == "" || strings.HasPrefix(literal, "# "): // the parser reads "NAME= # comment" as a value
		return "", false, errors.New("it is empty; give it a value, or remove its line")
	case value != literal && (value == "" || !reference.MatchString(literal)):
		return "", false, errors.New("its value has a $ that could start a variable; write the whole secret in single quotes")
	}
	return value, true, nil
}

// firstBadLine returns the number of the line that starts the first statement that does not parse.
func firstBadLine(text string) int {
	const maxStatementLines = 200 // a quoted value, such as a key, can span lines
	lines := strings.SplitAfter(text, "\n")
	start := 0
	for end := 1; end <= len(lines) && end-start <= maxStatementLines; end++ {
		if _, err := godotenv.Unmarshal(strings.Join(lines[start:end], "")); err == nil {
			start = end
		}
	}
	return start + 1
}

var (
	// assignment does not match the padding at the end of a base64 line.
	assignment = regexp.MustCompile(`(?m)^[ \t]*(?:export +)?([A-Za-z_]\w*) *= *[^=\s]`)
	// conventionalName is a name such as WEBHOOK_SECRET.
	conventionalName = regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)
)

// isDotenv reports whether a file that should hold only a secret is plainly a dotenv file.
func isDotenv(path, text string) bool {
	found := assignment.FindAllStringSubmatch(text, 2)
	if len(found) == 0 {
		return false
	}
	name := filepath.Base(path)
	return len(found) > 1 || conventionalName.MatchString(found[0][1]) || strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env")
}
