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

// memberCost is the memory for pairing a member, in elements of an array.
const memberCost = 2

// objects pairs members by key: the occurrences of a repeated key are paired in order.
func (d documents) objects(x, y value) {
	type member struct {
		key   string // as written; empty once it is paired
		value value
	}
	as, bs := d.a.members(x), d.b.members(y)
	if bs.left*memberCost > d.room() {
		if as, bs = d.sameKeys(as, bs); bs.left*memberCost > d.room() {
			d.note("An object has too many keys to pair them all, so it is shown as a whole.")
			d.report(d.a.raw(x), d.b.raw(y))
			return
		}
	}
	d.held += bs.left * memberCost
	defer func() { d.held -= bs.left * memberCost }()
	members := make([]member, 0, bs.left)
	unpaired := make(map[string][]int, cap(members))
	for key, v := range bs.all {
		name := unquote(key)
		unpaired[name] = append(unpaired[name], len(members))
		members = append(members, member{key, v})
	}
	last := 0
	found := d.found
	repeats := len(unpaired) < len(members)
	for key, v := range as.all {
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

// sameKeys compares the members of two objects for as long as their keys are the same, and
// returns the others.
func (d documents) sameKeys(as, bs members) (members, members) {
	for as.left > 0 && bs.left > 0 && d.ctx.Err() == nil {
		nextA, nextB := as, bs
		key, x := nextA.next()
		other, y := nextB.next()
		if key != other {
			break
		}
		as, bs = nextA, nextB
		d.under(unquote(key), func() { d.values(x, y) })
	}
	return as, bs
}

func (d documents) arrays(x, y value) {
	as, bs := d.a.elements(x), d.b.elements(y)
	walkWindows(d.comparison, &as, &bs, func(i, j int) int { return d.similarity(as.items[i], bs.items[j]) }, func(i, j int) {
		from, to := as.position(i), bs.position(j)
		switch {
		case j == absent:
			d.at(from, to, 0, func() { d.report(d.a.raw(as.items[i]), "") })
		case i == absent:
			d.at(from, to, 0, func() { d.report("", d.b.raw(bs.items[j])) })
		case as.hashes[i] != bs.hashes[j] || d.a.raw(as.items[i]) != d.b.raw(bs.items[j]):
			d.at(from, to, 0, func() { d.values(as.items[i], bs.items[j]) })
		}
	})
}

func (d *document) elements(array value) window[value] {
	elements := d.members(array)
	return window[value]{unread: elements.left, next: func() (value, uint64) {
		_, v := elements.next()
		return v, d.hash(v)
	}}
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
	for key, child := range d.members(v).all {
		childHashes[memberHash(key, d.hash(child))] = true
		left--
		if left == 0 {
			break
		}
	}
	return childHashes
}
