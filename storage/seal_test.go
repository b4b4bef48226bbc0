package storage

import (
	"bytes"
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// sealedValue is a value of one kind, and the function that reads that kind.
type sealedValue struct {
	value  []byte
	decode func([]byte) (any, error)
}

func sealedValues() map[string]sealedValue {
	e := &arrival(1, "a body, a body, a body").Event
	e.Reply = &verify.Reply{Status: 200, Body: []byte("thanks")}
	rec := record{Summary: e.Summary}
	rec.ID, rec.State, rec.Note = 7, event.Queued, "a note"
	rec.Legs = []event.Leg{{Target: "a", State: event.Queued}}
	return map[string]sealedValue{
		"summary": {rec.encode(), func(value []byte) (any, error) {
			var got record
			err := got.decode(7, value)
			return got, err
		}},
		"request": {encodeRequest(e), func(value []byte) (any, error) {
			var got event.Event
			err := decodeRequest(&got, crc32.Checksum(e.Body, castagnoli), value, nil)
			return got, err
		}},
		"delivery": {
			encodeDelivery(&event.Delivery{Target: "a", Status: 500, Headers: e.Headers, Body: e.Body}),
			func(value []byte) (any, error) { return decodeDelivery(value) },
		},
		"late reply": {encodeLateReply(e.Reply), func(value []byte) (any, error) { return decodeLateReply(value) }},
	}
}

func TestNoFlippedBitChangesWhatIsRead(t *testing.T) {
	for name, v := range sealedValues() {
		want, err := v.decode(v.value)
		require.NoError(t, err, name)
		for bit := range 8 * len(v.value) {
			flipped := bytes.Clone(v.value)
			flipped[bit/8] ^= 1 << (bit % 8)
			got, err := v.decode(flipped)
			if bit < 8*sealMarkSize {
				require.NoError(t, err, "%s, bit %d", name, bit)
				require.Equal(t, want, got, "%s, bit %d", name, bit)
			} else {
				require.ErrorIs(t, err, errCorrupt, "%s, bit %d", name, bit)
			}
		}
	}
}

func TestValuesWithoutASealAreRead(t *testing.T) {
	for name, v := range sealedValues() {
		want, _ := v.decode(v.value)
		got, err := v.decode(v.value[sealSize:])
		require.NoError(t, err, name)
		require.Equal(t, want, got, name)
	}
}

func TestASummaryIsDamagedIfZeroedOrUnderAnotherID(t *testing.T) {
	value := sealedValues()["summary"].value
	require.ErrorIs(t, new(record).decode(6, value), errCorrupt)
	require.ErrorIs(t, new(record).decode(7, make([]byte, len(value))), errCorrupt)
	require.ErrorIs(t, new(record).decode(7, make([]byte, len(value)+1)), errCorrupt)
}
