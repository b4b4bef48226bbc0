package diff

import (
	"slices"
	"sort"
)

// absent is the position of an element on the side that lacks it.
const absent = -1

// run is n elements that match, from a in one sequence and b in the other.
type run struct{ a, b, n int }

// align returns the runs that two sequences of hashes share, in order, and an
// empty one at their ends. Swapping the sequences only swaps the result.
func align(a, b []uint64) []run {
	if slices.Compare(a, b) > 0 {
		runs := align(b, a)
		for i, r := range runs {
			runs[i] = run{r.b, r.a, r.n}
		}
		return runs
	}
	return append(common(nil, a, b, 0, 0, true), run{len(a), len(b), 0})
}

// common appends the runs of a and b, which start at x and y of the whole.
// Where the shortest edit costs too much to find, it may split at anchors.
func common(runs []run, a, b []uint64, x, y int, split bool) []run {
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	if head > 0 {
		runs = append(runs, run{x, y, head})
	}
	a, b, x, y = a[head:len(a)-tail], b[head:len(b)-tail], x+head, y+head
	if len(a) > 0 && len(b) > 0 {
		middle, ok := shortestEdit(a, b)
		for _, r := range middle {
			runs = append(runs, run{x + r.a, y + r.b, r.n})
		}
		if !ok && split {
			i, j := 0, 0
			for _, r := range anchors(a, b) {
				runs = append(common(runs, a[i:r.a], b[j:r.b], x+i, y+j, false), run{x + r.a, y + r.b, 1})
				i, j = r.a+1, r.b+1
			}
			runs = common(runs, a[i:], b[j:], x+i, y+j, false)
		}
	}
	if tail > 0 {
		runs = append(runs, run{x + len(a), y + len(b), tail})
	}
	return runs
}

// shortestEdit is Myers' algorithm. It gives up after work in proportion to
// the input, or after maxEdits.
func shortestEdit(a, b []uint64) (runs []run, ok bool) {
	const maxEdits, stepsPerElement = 1500, 32
	// reach[d][i] is how far into a the path of d edits, i of them removals, gets.
	var reach [][]int
	start := func(d, i int) (x, before int) {
		switch {
		case d == 0:
			return 0, 0
		case i == 0 || i < d && reach[d-1][i-1] < reach[d-1][i]:
			return reach[d-1][i], i
		default:
			return reach[d-1][i-1] + 1, i - 1
		}
	}
	work := stepsPerElement * (len(a) + len(b))
	for d := 0; d <= maxEdits; d++ {
		reach = append(reach, make([]int, d+1))
		for i := 0; i <= d; i++ {
			x, _ := start(d, i)
			y := x - (2*i - d)
			for ; x < len(a) && y < len(b) && a[x] == b[y]; x, y = x+1, y+1 {
				work--
			}
			reach[d][i] = x
			if x >= len(a) && y >= len(b) {
				for ; d >= 0; d-- {
					from, before := start(d, i)
					if n := reach[d][i] - from; n > 0 {
						runs = append(runs, run{from, from - (2*i - d), n})
					}
					i = before
				}
				slices.Reverse(runs)
				return runs, true
			}
			work--
			if work < 0 {
				return nil, false
			}
		}
	}
	return nil, false
}

// anchors returns the longest ordered chain of elements that occur exactly once on
// each side. For a very long sequence it uses only a sample, chosen by hash.
func anchors(a, b []uint64) []run {
	every := uint64(len(a)>>18 + 1)
	once := func(hashes []uint64) map[uint64]int {
		places := map[uint64]int{}
		for i, h := range hashes {
			if h%every == 0 {
				if _, seen := places[h]; seen {
					i = absent
				}
				places[h] = i
			}
		}
		return places
	}
	inA, inB := once(a), once(b)
	var pairs []run
	var before, ends []int // a pair's predecessor; the last pair of the best chain of each length
	for i, h := range a {
		if h%every != 0 || inA[h] != i {
			continue
		}
		if j, ok := inB[h]; ok && j != absent {
			n := sort.Search(len(ends), func(n int) bool { return pairs[ends[n]].b > j })
			before = append(before, absent)
			if n > 0 {
				before[len(pairs)] = ends[n-1]
			}
			if n == len(ends) {
				ends = append(ends, 0)
			}
			ends[n] = len(pairs)
			pairs = append(pairs, run{i, j, 1})
		}
	}
	chain := make([]run, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		chain[n] = pairs[ends[n]]
		if n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return chain
}

// walk visits every element once, paired with its counterpart or with absent. Between
// two runs, elements are paired by similarity if that is not nil, else by position.
func walk(a, b []uint64, similarity func(i, j int) int, visit func(i, j int)) {
	walkRuns(align(a, b), similarity, visit)
}

// walkRuns is walk up to the end of the last of the runs.
func walkRuns(runs []run, similarity func(i, j int) int, visit func(i, j int)) {
	i, j := 0, 0
	upTo := func(r run) {
		for ; i < r.a && j < r.b; i, j = i+1, j+1 {
			visit(i, j)
		}
		for ; i < r.a; i++ {
			visit(i, absent)
		}
		for ; j < r.b; j++ {
			visit(absent, j)
		}
		for range r.n {
			visit(i, j)
			i, j = i+1, j+1
		}
	}
	const maxGap = 16
	for _, r := range runs {
		x, y := i, j         // where the gap before r starts
		n, m := r.a-i, r.b-j // its length on each side
		if similarity != nil && n != m && min(n, m) > 0 && max(n, m) <= maxGap {
			if n < m {
				for s, l := range bestPairs(n, m, func(s, l int) int { return similarity(x+s, y+l) }) {
					upTo(run{x + s, y + l, 1})
				}
			} else {
				for s, l := range bestPairs(m, n, func(s, l int) int { return similarity(x+l, y+s) }) {
					upTo(run{x + l, y + s, 1})
				}
			}
		}
		upTo(r)
	}
}

// bestPairs pairs each element of the shorter side with one of the longer side, in
// order, so that the total similarity is highest.
func bestPairs(short, long int, similarity func(s, l int) int) []int {
	spare := long - short
	// best[s][k] is the most that the elements from s on can score once k are skipped.
	best := make([][]int, short+1)
	best[short] = make([]int, spare+2)
	for s := short - 1; s >= 0; s-- {
		best[s] = make([]int, spare+2)
		for k := spare; k >= 0; k-- {
			best[s][k] = max(similarity(s, s+k)+best[s+1][k], best[s][k+1])
		}
	}
	chosen, k := make([]int, short), 0
	for s := range chosen {
		for similarity(s, s+k)+best[s+1][k] < best[s][k] {
			k++
		}
		chosen[s] = s + k
	}
	return chosen
}

// hash is FNV-1a with a final mixing step. It only guides alignment: paired elements are still compared.
func hash(text string) uint64 { return mix(fnv(fnvStart, text)) }

const fnvStart = 14695981039346656037

func fnv(h uint64, text string) uint64 {
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return h
}

func mix(h uint64) uint64 {
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

func hashes(texts []string) []uint64 {
	all := make([]uint64, len(texts))
	for i, text := range texts {
		all[i] = hash(text)
	}
	return all
}
