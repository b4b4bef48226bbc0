package filter

import (
	"cmp"
	"strconv"
	"strings"
)

// decimal is a number of any size, exactly: sign × 0.digits × 10^exponent.
// The power is never computed, so 1e999999999 costs no more than 1.
type decimal struct {
	sign     int
	digits   string // no zeros at either end
	exponent int64
	// huge marks an exponent that may have been clamped. Such a number still compares
	// correctly with any that is not huge.
	huge bool
	// padded marks leading zeros: 007 is treated as a code, not as the number 7.
	padded bool
}

const (
	hugeExponent = 1e15
	maxExponent  = 1e18
)

func parseDecimal(text string) (decimal, bool) {
	d := decimal{sign: 1}
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		text, d.sign = rest, -1
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		power := text[i+1:]
		if power == "" || !allDigits(power) && (power[0] != '+' && power[0] != '-' || !allDigits(power[1:])) {
			return d, false
		}
		n, _ := strconv.ParseInt(power, 10, 64) // out of range, it gives the nearest
		text = text[:i]
		d.exponent = min(max(n, -maxExponent), maxExponent)
		d.huge = max(d.exponent, -d.exponent) >= hugeExponent
	}
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if !allDigits(whole) || hasPoint && !allDigits(fraction) {
		return d, false
	}
	d.padded = len(whole) > 1 && whole[0] == '0'
	digits := strings.TrimLeft(whole+fraction, "0")
	d.exponent += int64(len(digits) - len(fraction))
	d.digits = strings.TrimRight(digits, "0")
	if d.digits == "" {
		d.sign = 0
	}
	return d, true
}

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

func (d decimal) compare(o decimal) int {
	if d.sign != o.sign {
		return cmp.Compare(d.sign, o.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.exponent, o.exponent), strings.Compare(d.digits, o.digits))
}
