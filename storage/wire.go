package storage

import (
	"encoding/binary"
	"sync"
	"time"

	"hookloupe/verify"
)

// encoder appends the primitives that records are made of.
type encoder []byte

func (w *encoder) number(n uint64) { *w = binary.AppendUvarint(*w, n) }

func (w *encoder) fixed(n uint64, width int) {
	for i := range width {
		*w = append(*w, byte(n>>(8*i)))
	}
}

func (w *encoder) flag(set bool) {
	if set {
		w.fixed(1, 1)
	} else {
		w.fixed(0, 1)
	}
}

func (w *encoder) text(texts ...string) {
	for _, text := range texts {
		w.number(uint64(len(text)))
		*w = append(*w, text...)
	}
}

// yearOne is the zero time in Unix seconds. Counting from it keeps every time
// that RFC 3339 can write, which nanoseconds in 64 bits would not.
const yearOne = -62135596800

func (w *encoder) time(t time.Time) {
	w.fixed(uint64(max(t.Unix()-yearOne, 0)), 5)
	w.fixed(uint64(t.Nanosecond()), 4)
}

func (w *encoder) headers(headers verify.Headers) {
	w.number(uint64(len(headers)))
	for _, h := range headers {
		w.text(h.Name, h.Value)
	}
}

// decoder reads what encoder wrote. After an error it returns zero
// values and keeps the error in err.
type decoder struct {
	rest string
	err  error
}

func (d *decoder) take(n uint64) string {
	if d.err != nil || n > uint64(len(d.rest)) {
		d.err = errCorrupt
		return ""
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) fixed(width uint64) uint64 {
	var n uint64
	for i, b := range []byte(d.take(width)) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func (d *decoder) number() uint64 {
	if d.rest != "" && d.rest[0] < 0x80 { // nearly every length takes one byte
		n := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.err = errCorrupt
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) text() string { return d.take(d.number()) }

func (d *decoder) texts() []string {
	n := d.number()
	if n == 0 {
		return nil
	}
	texts := make([]string, 0, min(n, 64))
	for ; n > 0 && d.err == nil; n-- {
		texts = append(texts, d.text())
	}
	return texts
}

func (d *decoder) time() time.Time {
	return time.Unix(int64(d.fixed(5))+yearOne, int64(d.fixed(4))).UTC()
}

func (d *decoder) headers() verify.Headers {
	n := d.number()
	if n == 0 {
		return nil
	}
	headers := make(verify.Headers, 0, min(n, 64))
	for ; n > 0 && d.err == nil; n-- {
		headers = append(headers, verify.Header{Name: d.text(), Value: d.text()})
	}
	return headers
}

func pick[T ~string](d *decoder, choices []T, index uint64) T {
	if index >= uint64(len(choices)) {
		d.err = errCorrupt
		return ""
	}
	return choices[index]
}

// maxScratch is the largest buffer worth keeping between uses.
const maxScratch = 256 << 10

var scratchPool = sync.Pool{New: func() any { return new([]byte) }}

func getScratch(size int) *[]byte {
	buf := scratchPool.Get().(*[]byte)
	if cap(*buf) < size {
		*buf = make([]byte, size)
	}
	*buf = (*buf)[:size]
	return buf
}

func putScratch(buf *[]byte) {
	if cap(*buf) <= maxScratch {
		scratchPool.Put(buf)
	}
}

// tag identifies an optional field. Optional fields end a record, each as its tag,
// its length and its bytes. A reader keeps those that it does not know, so a later
// release can add one without a new format, as long as ignoring it is harmless.
type tag uint64

// optional writes a field, unless its value is empty.
func (w *encoder) optional(t tag, value string) {
	if value != "" {
		w.number(uint64(t))
		w.text(value)
	}
}

// optionalNumber writes a field, unless n is zero.
func (w *encoder) optionalNumber(t tag, n uint64) {
	if n != 0 {
		w.optional(t, string(binary.AppendUvarint(nil, n)))
	}
}

// optionalFlag writes a field if set is true.
func (w *encoder) optionalFlag(t tag, set bool) {
	if set {
		w.optionalNumber(t, 1)
	}
}

// optionals reads the remaining fields.
func (d *decoder) optionals(yield func(tag, *decoder) bool) {
	for d.rest != "" && d.err == nil {
		t, value := tag(d.number()), decoder{rest: d.text()}
		if t == 0 { // no field has this tag, but zeroed bytes do
			d.err = errCorrupt
		}
		if d.err != nil || !yield(t, &value) {
			return
		}
		d.err = value.err
	}
}
