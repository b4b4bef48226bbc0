package diff

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// volatileWords end the names of ids, timestamps and signatures.
var volatileWords = strings.Fields(`id ids uuid guid sid nonce etag at ts time timestamp date datetime
	created updated modified expires signature sig hmac digest checksum traceparent`)

// volatileHeaders are parts of the names of headers that change with each request.
var volatileHeaders = []string{"signature", "hmac", "-delivery", "-trace", "tracestate", "cf-ray"}

// volatileText matches UUIDs, timestamps, digests and ids such as evt_1NxT4z2e.
var volatileText = regexp.MustCompile(`(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})` +
	`|\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?` +
	`|\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d` +
	`|\b[0-9a-f]{24,}\b|\b[a-z]{2,8}_[A-Za-z]*\d[A-Za-z0-9]{7,}\b`)

// volatile reports whether a change is only that of an id, a timestamp or a
// signature. A value that is added, removed or changes its type is never volatile.
func volatile(path []string, from, to string) bool {
	kind := typeOf(from)
	if kind != typeOf(to) || kind != "string" && kind != "number" {
		return false
	}
	name := path[len(path)-1]
	if len(path) > 1 && strings.Trim(name, "0123456789") == "" { // an element has its array's name
		name = path[len(path)-2]
	}
	if slices.Contains(volatileWords, lastWord(name)) {
		return true
	}
	if path[0] == "header" && slices.ContainsFunc(volatileHeaders, func(part string) bool { return strings.Contains(name, part) }) {
		return true
	}
	const shortest, longest = 12, 2048
	return kind == "string" && min(len(from), len(to)) >= shortest && max(len(from), len(to)) <= longest &&
		strings.ContainsAny(from, "0123456789") && volatileText.ReplaceAllString(from, "\x00") == volatileText.ReplaceAllString(to, "\x00")
}

// lastWord is "id" for user_id, user-id, userId and userID, but not for paid.
func lastWord(name string) string {
	start, previous := 0, rune(0)
	for i, r := range name {
		if strings.ContainsRune("_-. ", previous) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			start = i
		}
		previous = r
	}
	return strings.ToLower(name[start:])
}
