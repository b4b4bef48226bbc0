package storage

import (
	"slices"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// The optional fields of a delivery. Never reuse a number.
const (
	tagSent  tag = 1
	tagProbe tag = 2
)

func encodeDelivery(d *event.Delivery) []byte {
	head := make(encoder, 0, 512)
	head.time(d.At)
	head.text(d.Target, string(d.Trigger), d.Error)
	head.flag(d.Resigned)
	head.flag(d.Truncated)
	head.number(uint64(d.Status))
	head.number(uint64(d.Took))
	head.headers(d.Headers)
	if d.Sent != nil {
		head.optional(tagSent, string(encodeSent(d.Sent, d.Target)))
	}
	head.optional(tagProbe, d.Probe)
	return seal(pack(make([]byte, sealSize), head, d.Body), anyID)
}

func decodeDelivery(value []byte) (_ event.Delivery, err error) {
	defer catchFault(&err)
	d, body := unpackSealed(value, nil)
	delivery := event.Delivery{
		At: d.time(), Target: d.text(), Trigger: event.Trigger(d.text()), Error: d.text(),
		Resigned: d.fixed(1) == 1, Truncated: d.fixed(1) == 1,
		Status: int(d.number()), Took: time.Duration(d.number()), Headers: d.headers(), Body: body,
	}
	for t, value := range d.optionals {
		switch t {
		case tagSent:
			delivery.Sent = value.sent(delivery.Target)
		case tagProbe:
			delivery.Probe = value.rest
		}
	}
	return delivery, d.err
}

// usualHeaders are stored by their position, since nearly every delivery adds them. Only append.
var usualHeaders = []string{
	"", "Host", "Content-Length", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto",
	"Hookloupe-Id", "Hookloupe-Attempt", "Hookloupe-Verdict",
}

// packedMiddle is the size from which the changed part of a body is compressed.
const packedMiddle = 256

func encodeSent(s *event.Sent, target string) encoder {
	w := make(encoder, 0, 256)
	rest, underTarget := strings.CutPrefix(s.URL, target)
	w.flag(underTarget)
	w.text(s.Method, rest)
	w.number(uint64(len(s.Dropped)))
	for _, position := range s.Dropped {
		w.number(uint64(position))
	}
	w.number(uint64(len(s.Added)))
	for _, h := range s.Added {
		usual := max(slices.Index(usualHeaders, h.Name), 0)
		w.number(uint64(usual))
		if usual == 0 {
			w.text(h.Name)
		}
		w.text(h.Value)
	}
	w.number(uint64(s.Head))
	w.number(uint64(s.Tail))
	w.flag(len(s.Middle) >= packedMiddle)
	if len(s.Middle) >= packedMiddle {
		return pack(w, nil, s.Middle)
	}
	return append(w, s.Middle...)
}

func (d *decoder) sent(target string) *event.Sent {
	if underTarget := d.fixed(1) == 1; !underTarget {
		target = ""
	}
	s := &event.Sent{Method: d.text(), URL: target + d.text()}
	for n := d.number(); n > 0 && d.err == nil; n-- {
		s.Dropped = append(s.Dropped, d.size())
	}
	for n := d.number(); n > 0 && d.err == nil; n-- {
		name := pick(d, usualHeaders, d.number())
		if name == "" {
			name = d.text()
		}
		s.Added = append(s.Added, verify.Header{Name: name, Value: d.text()})
	}
	s.Head, s.Tail = d.size(), d.size()
	switch packed := d.fixed(1) == 1; {
	case packed:
		var head decoder
		head, s.Middle = unpack([]byte(d.rest), nil)
		d.err = head.err
	case d.rest != "":
		s.Middle = []byte(d.rest)
	}
	return s
}

// size reads a length or a position.
func (d *decoder) size() int { return int(min(d.number(), maxUnpacked)) }

func encodeReply(reply *verify.Reply) []byte {
	var head encoder
	head.number(uint64(reply.Status))
	head.headers(reply.Headers)
	if len(reply.Body) == 0 {
		return head // the usual reply takes three bytes
	}
	return pack(head, nil, reply.Body)
}

func (d *decoder) reply() *verify.Reply {
	reply := &verify.Reply{Status: int(d.number()), Headers: d.headers()}
	if d.rest != "" {
		var head decoder
		head, reply.Body = unpack([]byte(d.rest), nil)
		d.err = head.err
	}
	return reply
}

// lateReplyKey is where the reply is stored if it was not known when the request was encoded.
// Attempts count from 1, so the key is no delivery's.
func lateReplyKey(id event.ID) []byte { return deliveryKey(id, 0) }

func encodeLateReply(reply *verify.Reply) []byte {
	return seal(append(make([]byte, sealSize), encodeReply(reply)...), anyID)
}

func decodeLateReply(value []byte) (_ *verify.Reply, err error) {
	defer catchFault(&err)
	value, err = unseal(value, anyID)
	d := decoder{rest: string(value), err: err}
	reply := d.reply()
	return reply, d.err
}

// RecordReply stores the reply to an event that was stored without one, because its sender
// had to wait for it. It does not wait for the commit: done is called with its
// result, and must not block.
func (s *Store) RecordReply(id event.ID, reply verify.Reply, done func(error)) {
	value := encodeLateReply(&reply)
	s.submit(write{size: len(value), deferrable: true, done: done, apply: func(t *txn) error {
		rec, err := t.record(id)
		if rec == nil || err != nil {
			return err
		}
		if rec.SenderAttempt.Number > 0 {
			rec.SenderAttempt.Replied = reply.Status
			if err := t.save(rec, rec.State); err != nil {
				return err
			}
		}
		return putValue(t.deliveries, lateReplyKey(id), value)
	}})
}

// fillLateReply adds the reply that RecordReply stored, if there is one.
func (t *txn) fillLateReply(e *event.Event) (err error) {
	if value := valueOf(t.deliveries, lateReplyKey(e.ID)); value != nil {
		e.Reply, err = decodeLateReply(value)
	}
	return err
}
