package storage

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

var errCorrupt = errors.New("a record cannot be read")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// record is a summary with what only the store needs to know.
type record struct {
	event.Summary
	// key is the dedup key that the event claimed, or zero.
	key Key
	// checksum covers the body, which neither bbolt nor S2 would.
	checksum uint32
}

// encode gives the fields that change a fixed width, so that a delivery does
// not split the full page that its record lies in.
func (r *record) encode() []byte {
	w := make(encoder, 0, 128+len(r.URL)+len(r.EventID)+len(r.Reason)+64*len(r.Legs))
	w.fixed(uint64(slices.Index(event.States, r.State)), 1)
	w.fixed(uint64(slices.Index(verify.Verdicts, r.Verdict)+1), 1)
	w.fixed(uint64(r.Attempts), 4)
	w.fixed(uint64(r.Status), 2)
	w.fixed(uint64(r.Took.Microseconds()), 6)
	w.fixed(uint64(r.checksum), 4)
	w.time(r.ReceivedAt)
	w.number(uint64(r.Size))
	w.number(uint64(r.DuplicateOf))
	key := ""
	if r.key != (Key{}) {
		key = string(r.key[:])
	}
	w.text(key, r.Method, r.URL, r.Provider, r.Type, r.EventID, r.Reason)
	w.number(uint64(len(r.Legs)))
	for _, leg := range r.Legs {
		w.text(leg.Target)
		w.fixed(uint64(slices.Index(event.States, leg.State)), 1)
		w.fixed(uint64(leg.Attempts), 4)
		w.time(leg.Due)
	}
	return w
}

func (r *record) decode(id event.ID, value []byte) error {
	d := decoder{rest: string(value)} // one copy, which every text then shares
	*r = record{}
	r.ID = id
	r.State = pick(&d, event.States, d.fixed(1))
	if verdict := d.fixed(1); verdict > 0 {
		r.Verdict = pick(&d, verify.Verdicts, verdict-1)
	}
	r.Attempts = int(d.fixed(4))
	r.Status = int(d.fixed(2))
	r.Took = time.Duration(d.fixed(6)) * time.Microsecond
	r.checksum = uint32(d.fixed(4))
	r.ReceivedAt = d.time()
	r.Size = int64(d.number())
	r.DuplicateOf = event.ID(d.number())
	copy(r.key[:], d.text())
	r.Method, r.URL, r.Provider, r.Type, r.EventID, r.Reason = d.text(), d.text(), d.text(), d.text(), d.text(), d.text()
	for n := d.number(); n > 0 && d.err == nil; n-- {
		r.Legs = append(r.Legs, event.Leg{Target: d.text(), State: pick(&d, event.States, d.fixed(1)), Attempts: int(d.fixed(4)), Due: d.time()})
	}
	return d.err
}

// pack stores a head as it is and compresses the body behind it.
func pack(head encoder, body []byte) []byte {
	scratch := getScratch(s2.MaxEncodedLen(len(body)))
	defer putScratch(scratch)
	packed := s2.Encode(*scratch, body)
	out := make(encoder, 0, binary.MaxVarintLen32+len(head)+len(packed))
	out.number(uint64(len(head)))
	return append(append(out, head...), packed...)
}

// maxUnpacked keeps a damaged length from asking for gigabytes.
const maxUnpacked = 256 << 20

// unpack undoes pack, reusing buf for the body where it is large enough.
func unpack(value, buf []byte) (head decoder, body []byte) {
	size, n := binary.Uvarint(value)
	if n <= 0 || size > uint64(len(value)-n) {
		return decoder{err: errCorrupt}, nil
	}
	head.rest, value = string(value[n:n+int(size)]), value[n+int(size):]
	length, err := s2.DecodedLen(value)
	if err == nil && length <= maxUnpacked {
		body, err = s2.Decode(buf[:cap(buf)], value)
	}
	if err != nil || length > maxUnpacked {
		head.err = errCorrupt
	}
	return head, body
}

func encodeRequest(e *event.Event) []byte {
	head := make(encoder, 0, 1024)
	head.text(e.Remote)
	head.headers(e.Headers)
	return pack(head, e.Body)
}

func decodeRequest(e *event.Event, checksum uint32, value, buf []byte) error {
	d, body := unpack(value, buf)
	e.Remote, e.Headers, e.Body = d.text(), d.headers(), body
	if crc32.Checksum(body, castagnoli) != checksum {
		return errCorrupt
	}
	return d.err
}

func encodeDelivery(d *event.Delivery) []byte {
	head := make(encoder, 0, 256)
	head.time(d.At)
	head.text(d.Target, string(d.Trigger), d.Error)
	head.flag(d.Resigned)
	head.flag(d.Truncated)
	head.number(uint64(d.Status))
	head.number(uint64(d.Took))
	head.headers(d.Headers)
	return pack(head, d.Body)
}

func decodeDelivery(value []byte) (event.Delivery, error) {
	d, body := unpack(value, nil)
	delivery := event.Delivery{
		At: d.time(), Target: d.text(), Trigger: event.Trigger(d.text()), Error: d.text(),
		Resigned: d.fixed(1) == 1, Truncated: d.fixed(1) == 1,
		Status: int(d.number()), Took: time.Duration(d.number()), Headers: d.headers(), Body: body,
	}
	return delivery, d.err
}
