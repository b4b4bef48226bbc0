package event

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Unsafe reports whether r could control a terminal or reorder the text around
// it: C0, DEL, C1, the bidi controls and the line separators.
func Unsafe(r rune) bool {
	return r < 0x20 || 0x7f <= r && r <= 0x9f || r == 0x61c || r == 0x200e || r == 0x200f ||
		0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// ParseSpan reads a duration as Go writes it, or in days or weeks: 90s, 2h, 7d, 1w.
func ParseSpan(text string) (time.Duration, error) {
	lower := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	for suffix, unit := range map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		digits, ok := strings.CutSuffix(lower, suffix)
		if n, err := strconv.ParseFloat(digits, 64); ok && err == nil && n >= 0 && n*float64(unit) < math.MaxInt64 {
			return time.Duration(n * float64(unit)), nil
		}
	}
	if d, err := time.ParseDuration(lower); err == nil && d >= 0 {
		return d, nil
	}
	return 0, fmt.Errorf("%q is not a duration; write a number and a unit, such as 500ms, 30s, 5m, 2h or 7d", text)
}

// capitalM matches a number with the unit M, but not with MS.
var capitalM = regexp.MustCompile(`[0-9.] *M($|[^sS])`)

// SpanWarning returns a warning if text is a valid span with the unit M, which
// ParseSpan reads as minutes but a user may mean as months. Otherwise it returns "".
func SpanWarning(text string) string {
	span, err := ParseSpan(text)
	if err != nil || !capitalM.MatchString(text) {
		return ""
	}
	unit := "minutes"
	if span == time.Minute {
		unit = "minute"
	}
	return fmt.Sprintf("%q is read as %.6g %s, not months; write months in days (6 months is 180d), and minutes with a small m",
		text, span.Minutes(), unit)
}
