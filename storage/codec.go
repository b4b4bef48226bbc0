package storage

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"time"

	"github.com/minio/minlz"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

var errCorrupt = errors.New("a record cannot be read")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// record is the value in the summaries bucket: a summary and its internal fields.
type record struct {
	event.Summary
	// key is the dedup key that is registered for the event, or zero.
	key Key
	// checksum is the body's CRC, which also shows that a request is this event's.
	checksum uint32
	// earlier is the previous event with the same dedup key, if this one was not
	// stored as its duplicate.
	earlier event.ID
	// noAttempt is set for an accepted event that was fetched, or refused at first.
	noAttempt bool
	// subject is what is stored of Summary.Subject, which only loadSubject sets.
	subject storedSubject
	// unknown holds the optional fields of a later release, encoded.
	unknown encoder
}

// The optional fields of a record. Never reuse a number.
const (
	tagOwner         tag = 1
	tagEarlier       tag = 2
	tagDeadline      tag = 3
	tagHops          tag = 4
	tagSuspect       tag = 5
	tagSubject       tag = 6
	tagAuthentic     tag = 7
	tagNote          tag = 8
	tagSenderAttempt tag = 9
	tagNoAttempt     tag = 10
	tagCredential    tag = 11
	tagUndated       tag = 12
)

// encode serializes the record. Fields that can change have a fixed width, so that
// recording a delivery does not split the full page that holds the record.
func (r *record) encode() []byte {
	w := make(encoder, sealSize, sealSize+128+len(r.URL)+len(r.EventID)+len(r.Reason)+len(r.subject)+64*len(r.Legs))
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
	w.optional(tagOwner, r.Owner)
	w.optionalNumber(tagEarlier, uint64(r.earlier))
	w.optionalNumber(tagDeadline, uint64(r.Deadline))
	w.optionalFlag(tagAuthentic, r.Authentic)
	w.optionalNumber(tagHops, uint64(r.Hops))
	w.optionalFlag(tagUndated, r.Undated)
	w.optionalFlag(tagSuspect, r.Suspect)
	w.optional(tagSubject, string(r.subject))
	w.optional(tagNote, r.Note)
	if a := r.SenderAttempt; a != (event.SenderAttempt{}) {
		var value encoder
		value.number(uint64(a.Number))
		value.number(uint64(a.RepeatOf))
		value.number(uint64(a.Gap.Microseconds()))
		value.fixed(uint64(a.Replied), 2)
		w.optional(tagSenderAttempt, string(value))
	}
	w.optionalFlag(tagNoAttempt, r.noAttempt)
	if len(r.Credentials) > 0 {
		var value encoder
		value.text(r.Credentials...)
		w.optional(tagCredential, string(value))
	}
	return seal(append(w, r.unknown...), r.ID)
}

func (r *record) decode(id event.ID, value []byte) (err error) {
	defer catchFault(&err)
	*r = record{}
	r.ID = id
	if value, err = unseal(value, id); err != nil {
		return err
	}
	d := decoder{rest: string(value)} // all decoded strings share this one copy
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
	r.Method = d.text()
	r.URL = d.text()
	r.Provider = d.text()
	r.Type = d.text()
	r.EventID = d.text()
	r.Reason = d.text()
	for n := d.number(); n > 0 && d.err == nil; n-- {
		r.Legs = append(r.Legs, event.Leg{
			Target:   d.text(),
			State:    pick(&d, event.States, d.fixed(1)),
			Attempts: int(d.fixed(4)),
			Due:      d.time(),
		})
	}
	for t, value := range d.optionals {
		switch t {
		case tagOwner:
			r.Owner = value.rest
		case tagEarlier:
			r.earlier = event.ID(value.number())
		case tagDeadline:
			r.Deadline = time.Duration(value.number())
		case tagAuthentic:
			r.Authentic = true
		case tagNote:
			r.Note = value.rest
		case tagSenderAttempt:
			r.SenderAttempt = event.SenderAttempt{
				Number:   int(value.number()),
				RepeatOf: event.ID(value.number()),
				Gap:      time.Duration(value.number()) * time.Microsecond,
				Replied:  int(value.fixed(2)),
			}
		case tagNoAttempt:
			r.noAttempt = true
		case tagCredential:
			for value.rest != "" && value.err == nil {
				r.Credentials = append(r.Credentials, value.text())
			}
		case tagHops:
			r.Hops = int(value.number())
		case tagUndated:
			r.Undated = true
		case tagSuspect:
			r.Suspect = true
		case tagSubject:
			r.subject = storedSubject(value.rest)
		default:
			r.unknown.optional(t, value.rest)
		}
	}
	return d.err
}

// packBlock is how much of a body is compressed at a time.
const packBlock = 1 << 20

// pack encodes head uncompressed, then the body's size and its compressed blocks. It appends
// them to dst.
func pack(dst []byte, head encoder, body []byte) []byte {
	scratch := getScratch(minlz.MaxEncodedLen(min(len(body), packBlock)))
	defer putScratch(scratch)
	var out encoder
	for rest := body; out == nil || len(rest) > 0; rest = rest[min(len(rest), packBlock):] {
		// Encode fails only on a block larger than packBlock.
		block, _ := minlz.Encode(*scratch, rest[:min(len(rest), packBlock)], minlz.LevelFastest)
		if out == nil {
			// The first block is the best guess at the size of the others.
			out = slices.Grow(dst, 16+len(head)+(len(block)+4)*(1+len(body)/packBlock))
			out.number(uint64(len(head)))
			out = append(out, head...)
			out.number(uint64(len(body)))
		}
		out.number(uint64(len(block)))
		out = append(out, block...)
	}
	return out
}

// maxUnpacked keeps a damaged length from asking for gigabytes.
const maxUnpacked = 256 << 20

// unpackSealed is unpack for a value of its own, which may have a seal.
func unpackSealed(value, buf []byte) (head decoder, body []byte) {
	value, err := unseal(value, anyID)
	if err != nil {
		return decoder{err: err}, nil
	}
	return unpack(value, buf)
}

// unpack undoes pack, reusing buf for the body where it is large enough.
func unpack(value, buf []byte) (head decoder, body []byte) {
	text, value := cutSized(value)
	size, n := binary.Uvarint(value)
	if n <= 0 || size > maxUnpacked {
		return decoder{err: errCorrupt}, nil
	}
	body = slices.Grow(buf[:0], int(size))[:size]
	value = value[n:]
	for part := range slices.Chunk(body, packBlock) {
		var block []byte
		block, value = cutSized(value)
		if length, err := minlz.DecodedLen(block); err != nil || length != len(part) {
			return decoder{err: errCorrupt}, nil
		}
		decoded, err := minlz.Decode(part, block)
		if err != nil {
			return decoder{err: errCorrupt}, nil
		}
		copy(part, decoded) // the same bytes, unless the block was stored uncompressed
	}
	return decoder{rest: string(text)}, body
}

// cutSized splits off a length prefix and that many bytes. Both results are nil if
// value is malformed.
func cutSized(value []byte) (sized, rest []byte) {
	size, n := binary.Uvarint(value)
	if n <= 0 || size > uint64(len(value)-n) {
		return nil, nil
	}
	return value[n : n+int(size)], value[n+int(size):]
}

// tagReply is the one optional field of a request.
const tagReply tag = 1

func encodeRequest(e *event.Event) []byte { return encodeRequestIn(make([]byte, sealSize), e) }

// encodeRequestIn is encodeRequest, and reuses buf if that has room. buf has the length of a seal.
func encodeRequestIn(buf []byte, e *event.Event) []byte {
	scratch := getScratch(1024)
	defer putScratch(scratch)
	head := encoder((*scratch)[:0])
	head.text(e.Remote)
	head.headers(e.Headers)
	if e.Reply != nil {
		head.optional(tagReply, string(encodeReply(e.Reply)))
	}
	return seal(pack(buf, head, e.Body), anyID)
}

func decodeRequest(e *event.Event, checksum uint32, value, buf []byte) (err error) {
	defer catchFault(&err)
	head, body := unpackSealed(value, buf)
	e.Body = body
	if crc32.Checksum(body, castagnoli) != checksum {
		return errCorrupt
	}
	return decodeRequestHead(e, head)
}

func decodeRequestHead(e *event.Event, d decoder) error {
	e.Remote = d.text()
	e.Headers = d.headers()
	for t, value := range d.optionals {
		if t == tagReply {
			e.Reply = value.reply()
		}
	}
	return d.err
}
