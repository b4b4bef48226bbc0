package storage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"hookloupe/storage/event"
)

// IDRange is the ids From to To, both included.
type IDRange struct{ From, To event.ID }

// IDRanges is a set of ids. Its ranges are ascending, and do not touch.
type IDRanges []IDRange

// maxID is above every id.
const maxID event.ID = math.MaxInt64

// RangesOf returns the ranges of ascending ids.
func RangesOf(ids []event.ID) (ranges IDRanges) {
	for _, id := range ids {
		ranges.add(id, id)
	}
	return ranges
}

// add adds a range that begins no earlier than any that the set has.
func (r *IDRanges) add(from, to event.ID) {
	switch last := len(*r) - 1; {
	case from > to:
	case last >= 0 && from <= (*r)[last].To+1:
		(*r)[last].To = max((*r)[last].To, to)
	default:
		*r = append(*r, IDRange{from, to})
	}
}

// union returns the set of the ids in any of the lists, which may be in any order.
func union(lists ...[]IDRange) (set IDRanges) {
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b IDRange) int { return cmp.Compare(a.From, b.From) })
	for _, one := range all {
		set.add(one.From, one.To)
	}
	return set
}

// complement returns the ids that r does not have.
func (r IDRanges) complement() (set IDRanges) {
	from := event.ID(1)
	for _, one := range r {
		set.add(from, max(one.From, 1)-1)
		from = one.To + 1
	}
	set.add(from, maxID)
	return set
}

func (r IDRanges) intersect(other IDRanges) IDRanges {
	return union(r.complement(), other.complement()).complement()
}

func (r IDRanges) has(id event.ID) bool {
	at := sort.Search(len(r), func(i int) bool { return r[i].To >= id })
	return at < len(r) && r[at].From <= id
}

// Count is the number of ids.
func (r IDRanges) Count() (n int) {
	for _, one := range r {
		n += int(one.To-one.From) + 1
	}
	return n
}

// Text writes up to limit ranges as a command takes them, such as "3,7..9", and counts the other ids.
func (r IDRanges) Text(limit int) string {
	var parts []string
	for _, one := range r[:min(len(r), limit)] {
		if one.From == one.To {
			parts = append(parts, fmt.Sprint(one.From))
		} else {
			parts = append(parts, fmt.Sprintf("%d..%d", one.From, one.To))
		}
	}
	if len(r) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ","), r[limit:].Count())
	}
	return strings.Join(parts, ",")
}
