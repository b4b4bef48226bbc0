package diff

// documents compares two JSON documents.
type documents struct {
	*comparison
	a, b *document
}

func (d documents) values(x, y value) {
	from, to := d.a.raw(x), d.b.raw(y)
	if (!d.a.isContainer(x) || d.a.hash(x) == d.b.hash(y)) && from == to {
		return
	}
	switch kind := typeOf(from); {
	case kind != typeOf(to):
		d.report(from, to)
	case kind == "object":
		d.objects(x, y)
	case kind == "array":
		d.arrays(x, y)
	case kind == "string" && unquote(from) == unquote(to):
		d.escaped = true
	default:
		d.report(from, to)
	}
}

// objects pairs members by key: the occurrences of a repeated key are paired in order.
func (d documents) objects(x, y value) {
	type member struct {
		key   string // as written; empty once it is paired
		value value
	}
	members := make([]member, 0, d.b.containers[y.container].count)
	unpaired := make(map[string][]int, cap(members))
	for key, v := range d.b.children(y) {
		name := unquote(key)
		unpaired[name] = append(unpaired[name], len(members))
		members = append(members, member{key, v})
	}
	last := 0
	found := d.found
	repeats := len(unpaired) < len(members)
	for key, v := range d.a.children(x) {
		name := unquote(key)
		indexes, known := unpaired[name]
		if len(indexes) == 0 {
			repeats = repeats || known
			d.under(name, func() { d.report(d.a.raw(v), "") })
			continue
		}
		match := &members[indexes[0]]
		d.reordered = d.reordered || indexes[0] < last
		d.escaped = d.escaped || match.key != key
		last = indexes[0]
		unpaired[name] = indexes[1:]
		match.key = ""
		d.under(name, func() { d.values(v, match.value) })
	}
	for _, m := range members {
		if m.key != "" {
			d.under(unquote(m.key), func() { d.report("", d.b.raw(m.value)) })
		}
	}
	if repeats && d.found > found {
		d.note("An object repeats a key. Its values are compared in order; most parsers keep only the last.")
	}
}

func (d documents) arrays(x, y value) {
	as, aHashes := d.a.elements(x)
	bs, bHashes := d.b.elements(y)
	walk(aHashes, bHashes, func(i, j int) int { return d.similarity(as[i], bs[j]) }, func(i, j int) {
		switch {
		case j == absent:
			d.at(i, j, 0, func() { d.report(d.a.raw(as[i]), "") })
		case i == absent:
			d.at(i, j, 0, func() { d.report("", d.b.raw(bs[j])) })
		case aHashes[i] != bHashes[j] || d.a.raw(as[i]) != d.b.raw(bs[j]):
			d.at(i, j, 0, func() { d.values(as[i], bs[j]) })
		}
	})
}

func (d *document) elements(array value) ([]value, []uint64) {
	n := d.containers[array.container].count
	values, sums := make([]value, 0, n), make([]uint64, 0, n)
	for _, v := range d.children(array) {
		values, sums = append(values, v), append(sums, d.hash(v))
	}
	return values, sums
}

// similarity scores two values by how many of their first 64 children are equal.
func (d documents) similarity(x, y value) int {
	if !d.a.isContainer(x) || d.a.text[x.start] != d.b.text[y.start] {
		return 0
	}
	shared, theirs := 1, d.b.childHashes(y)
	for h := range d.a.childHashes(x) {
		if theirs[h] {
			shared++
		}
	}
	return shared
}

func (d *document) childHashes(v value) map[uint64]bool {
	childHashes, left := map[uint64]bool{}, 64
	for key, child := range d.children(v) {
		childHashes[memberHash(key, d.hash(child))] = true
		left--
		if left == 0 {
			break
		}
	}
	return childHashes
}
