package verify

import (
	"strconv"
	"strings"
)

// These functions find their way through JSON without validating it, several times as fast
// as a parser. On text that is not JSON they end early or return nonsense, but never fail.

// eachMember calls visit with each key of the object at doc[at], or each index of the
// array, and with where its value begins. visit returns where the value ends, or 0 to have
// it skipped. eachMember returns where the object or array ends.
func eachMember(doc string, at int, visit func(key string, at int) (end int)) int {
	isObject := doc[at] == '{'
	at++
	for index := 0; ; index++ {
		if at = skipSeparators(doc, at); at == len(doc) {
			return at
		}
		if doc[at] == '}' || doc[at] == ']' {
			return at + 1
		}
		var key string
		if isObject {
			end := skipValue(doc, at)
			key = scalarOf(doc[at:end])
			if at = skipSeparators(doc, end); at == len(doc) {
				return at
			}
		} else {
			key = strconv.Itoa(index)
		}
		if end := visit(key, at); end > 0 {
			at = end
		} else {
			at = skipValue(doc, at)
		}
	}
}

// nextValue returns the bounds of the next element or member's value in an object or array,
// from at. They are equal if none follows.
func nextValue(container string, at int) (start, end int) {
	start = skipSeparators(container, at)
	if start == len(container) || container[start] == '}' || container[start] == ']' {
		return start, start
	}
	if container[0] == '{' {
		if start = skipSeparators(container, skipValue(container, start)); start == len(container) {
			return start, start
		}
	}
	return start, skipValue(container, start)
}

func skipSeparators(doc string, at int) int {
	for at < len(doc) && (doc[at] <= ' ' || doc[at] == ',' || doc[at] == ':') {
		at++
	}
	return at
}

// skipValue returns where the value at doc[at] ends, which is after at.
func skipValue(doc string, at int) int {
	switch doc[at] {
	case '"':
		return skipString(doc, at)
	case '{', '[':
		return skipContainer(doc, at)
	}
	for at++; at < len(doc) && doc[at] > ' ' && doc[at] != ',' && doc[at] != '}' && doc[at] != ']'; {
		at++
	}
	return at
}

func skipContainer(doc string, at int) int {
	for depth := 0; at < len(doc); at++ {
		switch doc[at] {
		case '"':
			at = skipString(doc, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return len(doc)
}

func skipString(doc string, at int) int {
	for {
		quote := strings.IndexByte(doc[at+1:], '"')
		if quote < 0 {
			return len(doc)
		}
		at += 1 + quote
		backslashes := 0
		for doc[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at + 1
		}
	}
}
