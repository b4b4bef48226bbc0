package story

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	decimalDigits = "0123456789"
	hexDigits     = decimalDigits + "abcdef"
	// The common digits and letters are valid in every kind of base 32, base 58 and base 64.
	commonDigits  = "234567"
	commonLetters = "abcdefghjkmnpqrstvwxyz"

	// drawsPerLength is how often a taken id is drawn again before the ids of its length count as used up.
	drawsPerLength = 200
)

// draw returns an id that is shaped like old and is not taken.
func (f *Fresh) draw(old string, shift time.Duration) string {
	for pattern := old; ; pattern += "0" {
		for range drawsPerLength {
			if id := f.shapedLike(pattern, shift); !f.taken[id] {
				f.taken[id] = true
				return id
			}
		}
	}
}

var (
	// slackTime identifies a message of Slack, and is also its time.
	slackTime = regexp.MustCompile(`^\d{10}\.\d{6}$`)
	uuidShape = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	hexShape  = regexp.MustCompile(`^([0-9a-f-]+|[0-9A-F-]+)$`)
	// wordPrefix matches cs_test_, gid://shopify/Order/, wamid. and ENG-.
	wordPrefix = regexp.MustCompile(`^((?:[A-Z]?[a-z]+|[A-Z]+|v\d)[-_.:/]+)+`)
	// letterPrefix matches the start of Twilio's SM…, Slack's Ev… and C0…, and the time in a ULID.
	letterPrefix = regexp.MustCompile(`^(?:([A-Z]{2})[0-9a-f]{32}|(Ev|[A-Z])[0-9A-Z]+|(01(?i:[0-9a-z]{8}))(?i:[0-9a-z]{16})|([A-Za-z]+)\d+)$`)
)

func (f *Fresh) shapedLike(old string, shift time.Duration) string {
	switch {
	case slackTime.MatchString(old):
		seconds, _ := strconv.ParseInt(old[:10], 10, 64) // it is ten digits
		return fmt.Sprintf("%d.%06d", seconds+int64(shift/time.Second), f.random.IntN(1e6))
	case uuidShape.MatchString(old):
		const version, variant = 14, 19
		id := []byte(f.hexLike(old))
		id[version], id[variant] = old[version], old[variant]
		if old[version] == '7' {
			copy(id, old[:version]) // its time
		}
		return string(id)
	case isDigits(strings.TrimPrefix(old, "-")):
		return f.numberLike(old)
	}
	prefix := wordPrefix.FindString(old)
	rest := old[len(prefix):]
	if uuidShape.MatchString(rest) {
		return prefix + f.shapedLike(rest, shift)
	}
	isHex := len(rest) >= 8 && hexShape.MatchString(rest)
	if parts := letterPrefix.FindStringSubmatch(rest); parts != nil && (!isHex || parts[1] != "") {
		prefix += strings.Join(parts[1:], "")
		rest = old[len(prefix):]
	}
	switch {
	case isDigits(rest):
		return prefix + f.numberLike(rest)
	case len(rest) >= 8 && hexShape.MatchString(rest):
		return prefix + f.hexLike(rest)
	default:
		return prefix + f.textLike(rest)
	}
}

// numberLimits are the largest values of the types that a handler may keep a number in.
var numberLimits = []uint64{math.MaxInt16, math.MaxUint16, math.MaxInt32, math.MaxUint32, 1<<53 - 1, math.MaxInt64, math.MaxUint64}

// numberLike returns a number with old's sign and length, which fits every type that old fits.
func (f *Fresh) numberLike(old string) string {
	if digits, negative := strings.CutPrefix(old, "-"); negative {
		return "-" + f.numberLike(digits)
	}
	n, err := strconv.ParseUint(old, 10, 64)
	if err != nil || old[0] == '0' && len(old) > 1 {
		return old[:1] + f.redraw(old[1:], func(byte) string { return decimalDigits })
	}
	least := uint64(1)
	for range len(old) - 1 {
		least *= 10
	}
	most := uint64(math.MaxUint64)
	if least <= most/10 {
		most = least*10 - 1
	}
	for _, limit := range numberLimits {
		if n <= limit {
			most = min(most, limit)
		}
	}
	return strconv.FormatUint(least+f.random.Uint64N(most-least+1), 10)
}

func (f *Fresh) hexLike(old string) string {
	id := f.redraw(old, func(byte) string { return hexDigits })
	if old != strings.ToLower(old) {
		return strings.ToUpper(id)
	}
	return id
}

// textLike gives each digit, small letter and capital another of its class.
func (f *Fresh) textLike(old string) string {
	end := len(old)
	if padded := strings.TrimRight(old, "="); padded != old && padded != "" {
		end = len(padded) - 1 // not every character may come before the padding of base64
	}
	return f.redraw(old[:end], func(b byte) string {
		switch {
		case isDigit(b):
			return commonDigits
		case b >= 'a':
			return commonLetters
		default:
			return strings.ToUpper(commonLetters)
		}
	}) + old[end:]
}

// redraw replaces each ASCII letter and digit by one from its alphabet.
func (f *Fresh) redraw(old string, alphabet func(byte) string) string {
	id := []byte(old)
	for i, b := range id {
		if isWordByte(b) {
			choices := alphabet(b)
			id[i] = choices[f.random.IntN(len(choices))]
		}
	}
	return string(id)
}
