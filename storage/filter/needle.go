package filter

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// needle finds case-folded text without regard to ASCII case. It tests eight positions
// at a time for two of the text's rarest bytes, and compares the whole text only where
// both match.
type needle struct {
	text          []byte
	first, second int // the places of those two
}

// commonBytes is roughly what webhooks consist of, the most frequent first.
const commonBytes = `"etsaor/ilnc:,_puhmd. g0b1f2-y3456789wvk`

const (
	eachByte = 0x0101010101010101
	caseBits = 0x20 * eachByte
	highBits = 0x80 * eachByte
)

func newNeedle(text []byte) needle {
	rarity := func(i int) uint { return uint(strings.IndexByte(commonBytes, text[i])) } // absent is greatest
	n := needle{text: text}
	for i := range text {
		if rarity(i) > rarity(n.first) {
			n.first = i
		}
	}
	for i := range text {
		if i != n.first && (n.second == n.first || rarity(i) >= rarity(n.second)) {
			n.second = i
		}
	}
	return n
}

// index returns the first place of the needle in text, or -1.
func (n *needle) index(text []byte) int {
	places := len(text) - len(n.text) + 1
	if places <= 0 {
		return -1
	}
	a, b := text[n.first:][:places], text[n.second:][:places]
	wantA := uint64(n.text[n.first]) * eachByte
	wantB := uint64(n.text[n.second]) * eachByte
	at, misses := 0, 0
	for ; ; at += 8 {
		skipped, candidates := nextCandidates(a[at:], b[at:], wantA, wantB)
		at += skipped
		if candidates == 0 {
			break
		}
		for ; candidates != 0; candidates &= candidates - 1 {
			if place := at + bits.TrailingZeros64(candidates)/8; n.starts(text[place:]) {
				return place
			}
			misses++
		}
		// Repetitive text could make every place a long near miss.
		if misses > 64+at/4 {
			return bytes.Index(lowerAll(text), n.text)
		}
	}
	for ; at < places; at++ {
		if n.starts(text[at:]) {
			return at
		}
	}
	return -1
}

// nextCandidates skips to the first group of eight positions that may hold a match,
// and sets the high bit of one byte of candidates for each such position. If there is
// none, it stops at the last incomplete group.
func nextCandidates(a, b []byte, wantA, wantB uint64) (at int, candidates uint64) {
	b = b[:len(a)]
	for ; at+8 <= len(a); at += 8 {
		differA := binary.LittleEndian.Uint64(a[at:at+8:at+8]) ^ wantA
		differB := binary.LittleEndian.Uint64(b[at:at+8:at+8]) ^ wantB
		differ := (differA | differB) &^ caseBits
		candidates = (differ - eachByte) &^ differ & highBits
		if candidates != 0 {
			break
		}
	}
	return at, candidates
}

func (n *needle) starts(text []byte) bool {
	for i, c := range n.text {
		if lower(text[i]) != c {
			return false
		}
	}
	return true
}

func lowerAll(text []byte) []byte {
	out := make([]byte, len(text))
	for i, c := range text {
		out[i] = lower(c)
	}
	return out
}
