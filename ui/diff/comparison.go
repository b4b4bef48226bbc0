package diff

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"hookloupe/storage/event"
)

// maxChanges and maxPathBytes bound the memory that a result takes.
const (
	maxChanges   = 100_000
	maxPathBytes = 64 << 20
	// A string longer than maxCopied shares the memory that it is in.
	maxCopied = 1 << 20
)

// comparison gathers a Result while it walks both sides.
type comparison struct {
	Result
	ctx            context.Context
	stable, reveal bool
	ignore         [][]string
	path           []string
	pathBytes      int
	// held counts the elements that are being aligned or paired, of at most maxHeld.
	held, maxHeld int
	// found counts every change, hidden and unlisted ones too.
	found int
	// reordered and escaped say how equal values were written differently.
	reordered, escaped bool
}

func newComparison(ctx context.Context, o Options, maxHeld int) *comparison {
	c := &comparison{ctx: ctx, maxHeld: maxHeld, stable: o.Stable, reveal: o.Reveal}
	for _, path := range o.Ignore {
		if strings.HasPrefix(path, "header.") {
			path = strings.ToLower(path)
		}
		c.ignore = append(c.ignore, strings.Split(path, "."))
	}
	return c
}

// under runs compare with step appended to the current path.
func (c *comparison) under(step string, compare func()) {
	c.path = append(c.path, step)
	compare()
	c.path = c.path[:len(c.path)-1]
}

// at runs compare with the position of an aligned pair appended to the current
// path. Positions are numbered from first.
func (c *comparison) at(i, j, first int, compare func()) {
	if j == absent {
		j = i
	}
	step := ""
	if len(c.Changes) < maxChanges || c.stable || len(c.ignore) > 0 { // otherwise nothing reads the path
		step = strconv.Itoa(j + first)
	}
	c.under(step, compare)
}

// report records a change between two JSON values; "" is one that is absent.
func (c *comparison) report(from, to string) {
	if c.countChange(from, to) {
		c.list(from, to)
	}
}

// countChange counts a change, and reports whether it should be listed.
func (c *comparison) countChange(from, to string) bool {
	c.found++
	switch {
	case c.ignored() || c.stable && volatile(c.path, from, to):
		c.Hidden++
	case len(c.Changes) >= maxChanges || c.pathBytes > maxPathBytes:
		c.Unlisted++
	default:
		return true
	}
	return false
}

func (c *comparison) list(from, to string) {
	change := Change{Path: strings.Join(c.path, "."), Kind: Changed, From: compact(from), To: compact(to)}
	if from == "" {
		change.Kind = Added
	} else if to == "" {
		change.Kind = Removed
	}
	c.pathBytes += len(change.Path)
	c.Changes = append(c.Changes, change)
}

// texts compares two strings, of which an empty one is absent.
func (c *comparison) texts(a, b string) {
	switch {
	case a == b:
	case a == "":
		c.report("", quote(b))
	case b == "":
		c.report(quote(a), "")
	default:
		c.report(quote(a), quote(b))
	}
}

// reportMasked is like report for a header or query parameter: it masks a credential.
func (c *comparison) reportMasked(from, to string) {
	if !c.countChange(from, to) {
		return
	}
	if !c.reveal && event.IsCredential(c.path[1]) {
		from, to = mask(from), mask(to)
	}
	c.list(from, to)
}

func mask(value string) string {
	if value == "" {
		return ""
	}
	return quote(event.Mask)
}

// layout records that the current part has equal values but different bytes.
func (c *comparison) layout(how string) {
	if c.ignored() {
		c.Hidden++
		return
	}
	c.Layout = append(c.Layout, c.path[0])
	c.note(fmt.Sprintf("The %s differs only in %s. A signature of one version does not match the other.", c.path[0], how))
}

func (c *comparison) note(text string) {
	if !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

// merge appends the result for another part.
func (c *comparison) merge(r *Result) {
	room := min(maxChanges-len(c.Changes), len(r.Changes))
	c.Changes = append(c.Changes, r.Changes[:room]...)
	c.Layout = append(c.Layout, r.Layout...)
	c.Notes = append(c.Notes, r.Notes...)
	c.Hidden += r.Hidden
	c.Unlisted += r.Unlisted + len(r.Changes) - room
	if c.Unlisted > 0 {
		c.note("There are too many changes to list them all.")
	}
}

func (c *comparison) ignored() bool {
	return slices.ContainsFunc(c.ignore, func(pattern []string) bool { return covers(pattern, c.path) })
}

// covers reports whether path is at or under pattern. A key with dots in it
// matches as it is printed.
func covers(pattern, path []string) bool {
	for _, key := range path {
		if len(pattern) > 0 && pattern[0] == "*" {
			pattern = pattern[1:]
			continue
		}
		for step := range strings.SplitSeq(key, ".") {
			if len(pattern) == 0 {
				return true
			}
			if step != pattern[0] && (!strings.Contains(pattern[0], "*") || !event.Glob(pattern[0], step)) {
				return false
			}
			pattern = pattern[1:]
		}
	}
	return len(pattern) == 0
}

func compact(value string) json.RawMessage {
	if value == "" {
		return nil
	}
	if len(value) > maxCopied && value[0] == '"' {
		return slices.Clip(bytesView(value))
	}
	var b bytes.Buffer
	_ = json.Compact(&b, bytesView(value)) // every value here is valid
	return b.Bytes()
}

// quote writes text as a JSON string. A byte that is not UTF-8 is spelled \xNN,
// so that two such texts still look different.
func quote(text string) string {
	b := append(make([]byte, 0, len(text)+2+strings.Count(text, `"`)+strings.Count(text, `\`)), '"')
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch short := strings.IndexByte("\"\\\n\r\t", text[0]); {
		case short >= 0:
			b = append(b, '\\', `"\nrt`[short])
		case r < ' ':
			b = fmt.Appendf(b, `\u%04x`, r)
		case r == utf8.RuneError && size == 1:
			b = fmt.Appendf(b, `\\x%02x`, text[0])
		default:
			b = append(b, text[:size]...)
		}
		text = text[size:]
	}
	return stringView(append(b, '"'))
}
