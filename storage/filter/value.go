package filter

import (
	"fmt"
	"strings"

	"hookloupe/storage/event"
)

// matches compares the whole of text, without regard to case.
func (v value) matches(text string) bool {
	if v.quoted {
		return strings.EqualFold(v.text, text)
	}
	return event.Glob(v.text, text)
}

// cutComparison splits off a leading >, >=, < or <=. Without one, the test
// that it returns is for equality.
func cutComparison(text string) (accepts func(order int) bool, operand string) {
	if !strings.HasPrefix(text, ">") && !strings.HasPrefix(text, "<") {
		return func(order int) bool { return order == 0 }, text
	}
	greater := text[0] == '>'
	operand, orEqual := strings.CutPrefix(text[1:], "=")
	return func(order int) bool {
		if order == 0 {
			return orEqual
		}
		return (order > 0) == greater
	}, operand
}

// fieldValue reads a value of a body., header. or query. term.
func fieldValue(v value) (predicate[string], *SyntaxError) {
	accepts, operand := cutComparison(v.text)
	want, isNumber := parseDecimal(operand)
	compares := operand != v.text
	switch {
	case v.quoted:
		return v.matches, nil
	case v.text == "*":
		return func(string) bool { return true }, nil
	case compares && !isNumber:
		return nil, v.syntaxError(fmt.Sprintf("%q does not compare with a number; write one such as >1000, or quote the text",
			v.text))
	case compares && want.huge:
		return nil, v.syntaxError("this exponent is too large; use one of at most 15 digits")
	case !compares && (!isNumber || want.huge || want.padded):
		return v.matches, nil
	}
	return func(text string) bool {
		got, ok := parseDecimal(text)
		return ok && (compares || !got.padded) && accepts(got.compare(want))
	}, nil
}
