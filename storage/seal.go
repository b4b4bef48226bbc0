package storage

import (
	"encoding/binary"
	"hash/crc32"

	"hookloupe/storage/event"
)

// A seal begins each summary, request, delivery and late reply: a mark of two bytes, then
// the CRC-32C of the rest. Values from the first release have none.
//
// No such value begins with the mark. A summary begins with a state's small number, and the
// others with a varint, and the mark is a padded varint, which is never written.
const (
	sealMark0, sealMark1 = 0x80, 0x00
	sealMarkSize         = 2
	sealSize             = sealMarkSize + crc32.Size
)

// anyID is the id in the seal of a value that is encoded before its key is known.
const anyID event.ID = 0

// seal fills in the first sealSize bytes of value. The checksum covers id as well, so that
// a damaged key is noticed too.
func seal(value []byte, id event.ID) []byte {
	value[0], value[1] = sealMark0, sealMark1
	binary.LittleEndian.PutUint32(value[sealMarkSize:], crc32.Checksum(value[sealSize:], castagnoli)^foldID(id))
	return value
}

// unseal returns what follows value's seal, or all of a value that has none. It returns
// errCorrupt if the checksum is wrong.
func unseal(value []byte, id event.ID) ([]byte, error) {
	switch {
	case len(value) < sealSize || value[0] != sealMark0 && value[1] != sealMark1:
		return value, nil
	// Half of the mark is enough here. Otherwise one flipped bit in it would hide the seal.
	case sealedID(value) == foldID(id):
		return value[sealSize:], nil
	case hasSealMark(value):
		return nil, errCorrupt
	}
	return value, nil
}

func hasSealMark(value []byte) bool {
	return len(value) >= sealSize && value[0] == sealMark0 && value[1] == sealMark1
}

// sealedID returns the folded id that value was sealed with, if value is undamaged.
func sealedID(value []byte) uint32 {
	return binary.LittleEndian.Uint32(value[sealMarkSize:]) ^ crc32.Checksum(value[sealSize:], castagnoli)
}

func foldID(id event.ID) uint32 { return uint32(id) ^ uint32(id>>32) }
