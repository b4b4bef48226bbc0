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
	whole, text := cutDigits(text)
	fraction := ""
	if rest, hasPoint := strings.CutPrefix(text, "."); hasPoint {
		if fraction, text = cutDigits(rest); fraction == "" {
			return d, false
		}
	}
	if whole == "" {
		return d, false
	}
	if text != "" {
		power := text[1:]
		if lower(text[0]) != 'e' || power == "" || !allDigits(power) && (power[0] != '+' && power[0] != '-' || !allDigits(power[1:])) {
			return d, false
		}
		n, _ := strconv.ParseInt(power, 10, 64) // out of range, it gives the nearest
		d.exponent = min(max(n, -maxExponent), maxExponent)
		d.huge = max(d.exponent, -d.exponent) >= hugeExponent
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

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	return text[:n], text[n:]
}

func allDigits(text string) bool {
	digits, rest := cutDigits(text)
	return digits != "" && rest == ""
}

func (d decimal) compare(o decimal) int {
	if d.sign != o.sign {
		return cmp.Compare(d.sign, o.sign)
	}
	return d.sign * cmp.Or(cmp.Compare(d.exponent, o.exponent), strings.Compare(d.digits, o.digits))
}
