package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hookloupe/storage/event"
)

// idRange is one id or range that a user wrote, with both ends included.
type idRange struct {
	from, to event.ID
	// single is set for one id, which must exist and is never skipped.
	single bool
}

func (r idRange) contains(id event.ID) bool { return r.from <= id && id <= r.to }

// parseRanges reads ids and ranges. No argument at all means every event up to last.
func parseRanges(args []string, last event.ID) ([]idRange, error) {
	if len(args) == 0 {
		return []idRange{{from: 1, to: last}}, nil
	}
	var ranges []idRange
	for arg := range strings.SplitSeq(strings.Join(args, ","), ",") {
		first, second, isRange := strings.Cut(arg, "..")
		if !isRange {
			second = first
		}
		from, err := parseID(first, last)
		if err != nil {
			return nil, err
		}
		to, err := parseID(second, last)
		if err != nil {
			return nil, err
		}
		if from > to && !strings.EqualFold(second, "last") {
			return nil, fmt.Errorf("the range %s runs backwards; write %d..%d", arg, to, from)
		}
		if isRange {
			to = min(to, last) // events that arrive meanwhile are not selected
		}
		ranges = append(ranges, idRange{from, to, !isRange})
	}
	return ranges, nil
}

func parseID(text string, last event.ID) (event.ID, error) {
	if strings.EqualFold(text, "last") {
		if last == 0 {
			return 0, errors.New("there are no events yet; 'hookloupe listen' captures them")
		}
		return last, nil
	}
	id, err := strconv.ParseUint(strings.TrimPrefix(text, "#"), 10, 62)
	if err != nil || id == 0 {
		return 0, fmt.Errorf("%q is not an id; write 7, 3..9 or last", text)
	}
	return event.ID(id), nil
}

// rangesOf returns ranges that give the ids in the same order.
func rangesOf(ids []event.ID) []idRange {
	var ranges []idRange
	for _, id := range ids {
		if last := len(ranges) - 1; last >= 0 && ranges[last].to+1 == id {
			ranges[last].to = id
		} else {
			ranges = append(ranges, idRange{from: id, to: id})
		}
	}
	return ranges
}

// sortRanges returns the ranges in ascending order, trimmed so that none overlap.
func sortRanges(ranges []idRange) []idRange {
	ranges = slices.Clone(ranges)
	slices.SortFunc(ranges, func(a, b idRange) int { return cmp.Compare(a.from, b.from) })
	var covered event.ID
	for i := range ranges {
		ranges[i].from = max(ranges[i].from, covered+1)
		covered = max(covered, ranges[i].to)
	}
	return ranges
}

// ResolveID returns the one event that arg names: an id, or "last".
func (s *Session) ResolveID(ctx context.Context, arg string) (event.ID, error) {
	sel, err := s.SelectOne(ctx, arg, "")
	if err != nil {
		return 0, err
	}
	return sel.ranges[0].from, nil
}

// SelectOne selects the one event that arg names, in the archive file if that is not empty.
func (s *Session) SelectOne(ctx context.Context, arg, file string) (*Selection, error) {
	sel, err := s.Select(ctx, Selector{IDs: []string{arg}, File: file})
	if err == nil && (len(sel.ranges) != 1 || !sel.ranges[0].single) {
		sel.Close()
		return nil, fmt.Errorf("%s is more than one event; give one id, or last", arg)
	}
	return sel, err
}
