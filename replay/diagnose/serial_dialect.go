package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// dialect is what differs between the languages' JSON writers.
type dialect struct {
	// space follows each comma and colon.
	space string
	// escapes reports whether a character that needs no escape is written as one.
	escapes func(rune) bool
	// compareKeys, if set, orders an object's members.
	compareKeys func(a, b string) int
	// listsAreArrays writes an object whose keys are 0, 1, 2 and so on, or none, as an array.
	listsAreArrays bool
	// number rewrites a number. It returns "" for one that the language refuses.
	number func(text string) string
}

var (
	// JSON.stringify(JSON.parse(body))
	node = dialect{escapes: isNone, compareKeys: indexesFirst, number: nodeNumber}
	// json.dumps(json.loads(body)), and the same with separators=(",", ":")
	python        = dialect{space: " ", escapes: func(r rune) bool { return r >= 0x7f }, number: pythonNumber}
	compactPython = dialect{escapes: python.escapes, number: pythonNumber}
	// json_encode(json_decode($body, true))
	php = dialect{escapes: func(r rune) bool { return r > 0x7f || r == '/' }, listsAreArrays: true, number: phpNumber}
	// JSON.parse(body).to_json, without and with Active Support
	ruby  = dialect{escapes: isNone, number: rubyNumber}
	rails = dialect{escapes: isUnsafeInHTML, number: rubyNumber}
	// json.Unmarshal into a map, then json.Marshal
	golang = dialect{escapes: isUnsafeInHTML, compareKeys: strings.Compare, number: goNumber}
)

func isNone(rune) bool { return false }

func isUnsafeInHTML(r rune) bool { return strings.ContainsRune("<>&\u2028\u2029", r) }

// indexesFirst is JavaScript's order: keys that are array indexes ascend, and the others follow as they came.
func indexesFirst(a, b string) int {
	index := func(key string) uint64 {
		if n, err := strconv.ParseUint(key, 10, 32); err == nil && strconv.FormatUint(n, 10) == key {
			return n
		}
		return math.MaxUint32
	}
	return cmp.Compare(index(a), index(b))
}

func (d dialect) write(v *value) []byte { return d.appendValue([]byte{}, v) }

// appendValue returns nil if v holds a number that the language refuses.
func (d dialect) appendValue(out []byte, v *value) []byte {
	switch v.kind {
	case '"':
		return d.appendString(out, v.text)
	case '0':
		if number := d.number(v.text); number != "" {
			return append(out, number...)
		}
		return nil
	case '{', '[':
		return d.appendMembers(out, v)
	default:
		return append(out, v.text...)
	}
}

func (d dialect) appendMembers(out []byte, v *value) []byte {
	members, brackets := v.members, "[]"
	hasKeys := v.kind == '{' && (!d.listsAreArrays || !isList(members))
	if hasKeys {
		brackets = "{}"
	}
	if hasKeys && d.compareKeys != nil {
		members = slices.SortedStableFunc(slices.Values(members), func(a, b member) int { return d.compareKeys(a.key, b.key) })
	}
	out = append(out, brackets[0])
	for i, m := range members {
		if i > 0 {
			out = append(append(out, ','), d.space...)
		}
		if hasKeys {
			out = append(append(d.appendString(out, m.key), ':'), d.space...)
		}
		if out = d.appendValue(out, m.value); out == nil {
			return nil
		}
	}
	return append(out, brackets[1])
}

func isList(members []member) bool {
	for i, m := range members {
		if m.key != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func (d dialect) appendString(out []byte, text string) []byte {
	const short, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out = append(out, '"')
	for _, r := range text {
		switch at := strings.IndexRune(short, r); {
		case at >= 0:
			out = append(out, '\\', letters[at])
		case r >= ' ' && !d.escapes(r):
			out = append(out, string(r)...)
		case r == '/':
			out = append(out, `\/`...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return append(out, '"')
}

// float parses a JSON number. One that is too large is not finite.
func float(text string) (f float64, finite bool) {
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil
}

// integer returns an integer as a language with integers of any size writes it, or "" for another number.
func integer(text string) string {
	switch {
	case strings.ContainsAny(text, ".eE"):
		return ""
	case text == "-0":
		return "0"
	default:
		return text
	}
}

// shortest writes f with the fewest digits that identify it: in full if its decimal exponent
// is from -4 to maxExponent, and otherwise with an exponent of at least two digits.
func shortest(f float64, maxExponent int) (digits, exponent string) {
	digits, exponent, _ = strings.Cut(strconv.FormatFloat(f, 'e', -1, 64), "e")
	if n, _ := strconv.Atoi(exponent); -4 <= n && n <= maxExponent {
		return strconv.FormatFloat(f, 'f', -1, 64), ""
	}
	return digits, "e" + exponent
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

func goNumber(text string) string {
	if f, finite := float(text); finite {
		return jsontext.Float(f).String()
	}
	return ""
}

func nodeNumber(text string) string {
	if f, _ := float(text); f == 0 {
		return "0"
	}
	return cmp.Or(goNumber(text), "null")
}

func pythonNumber(text string) string {
	f, finite := float(text)
	switch {
	case integer(text) != "":
		return integer(text)
	case !finite && f < 0:
		return "-Infinity"
	case !finite:
		return "Infinity"
	}
	digits, exponent := shortest(f, 15)
	if exponent == "" {
		return withPoint(digits)
	}
	return digits + exponent
}

func rubyNumber(text string) string {
	f, finite := float(text)
	if integer(text) != "" || !finite {
		return integer(text)
	}
	digits, exponent := shortest(f, 15)
	if f == math.Trunc(f) {
		digits, exponent = shortest(f, 14)
	}
	return withPoint(digits) + exponent
}

func phpNumber(text string) string {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return integer(text)
	}
	f, finite := float(text)
	if !finite {
		return ""
	}
	digits, exponent := shortest(f, 16)
	if exponent == "" {
		return digits
	}
	return withPoint(digits) + exponent[:2] + strings.TrimPrefix(exponent[2:], "0")
}
