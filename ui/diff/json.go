package diff

// documents compares two JSON documents.
type documents struct {
	*comparison
	a, b *document
}

func (d documents) values(x, y value) {
	from, to := d.a.raw(x), d.b.raw(y)
	if (!d.a.isBox(x) || d.a.hash(x) == d.b.hash(y)) && from == to {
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

// objects pairs members by key: a repeated key's first with its first, and so on.
func (d documents) objects(x, y value) {
	type member struct {
		key   string // as written; empty once it is paired
		value value
	}
	members := make([]member, 0, d.b.boxes[y.box].count)
	waiting := make(map[string][]int, cap(members))
	for key, v := range d.b.children(y) {
		name := unquote(key)
		waiting[name] = append(waiting[name], len(members))
		members = append(members, member{key, v})
	}
	last, found, repeats := 0, d.found, len(waiting) < len(members)
	for key, v := range d.a.children(x) {
		name := unquote(key)
		places, known := waiting[name]
		if len(places) == 0 {
			repeats = repeats || known
			d.under(name, func() { d.report(d.a.raw(v), "") })
			continue
		}
		partner := &members[places[0]]
		d.reordered, d.escaped = d.reordered || places[0] < last, d.escaped || partner.key != key
		last, waiting[name], partner.key = places[0], places[1:], ""
		d.under(name, func() { d.values(v, partner.value) })
	}
	for _, m := range members {
		if m.key != "" {
			d.under(unquote(m.key), func() { d.report("", d.b.raw(m.value)) })
		}
	}
	if repeats && d.found > found {
		d.note("An object repeats a key. The repeats are compared in order; most parsers keep only the last.")
	}
}

func (d documents) arrays(x, y value) {
	as, aHashes := d.a.elements(x)
	bs, bHashes := d.b.elements(y)
	walk(aHashes, bHashes, func(i, j int) int { return d.likeness(as[i], bs[j]) }, func(i, j int) {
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
	n := d.boxes[array.box].count
	values, sums := make([]value, 0, n), make([]uint64, 0, n)
	for _, v := range d.children(array) {
		values, sums = append(values, v), append(sums, d.hash(v))
	}
	return values, sums
}

// likeness is higher the more of their first children two values share.
func (d documents) likeness(x, y value) int {
	if !d.a.isBox(x) || d.a.text[x.start] != d.b.text[y.start] {
		return 0
	}
	shared, theirs := 1, d.b.traits(y)
	for trait := range d.a.traits(x) {
		if theirs[trait] {
			shared++
		}
	}
	return shared
}

func (d *document) traits(v value) map[uint64]bool {
	traits, left := map[uint64]bool{}, 64
	for key, child := range d.children(v) {
		traits[memberHash(key, d.hash(child))] = true
		if left--; left == 0 {
			break
		}
	}
	return traits
}
