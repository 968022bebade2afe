package terms

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// A loop over bytes mispredicts a branch at both ends of each word. This file instead finds all words of a 64-byte
// window with bit operations.

const (
	window = 64
	// margin is the number of bytes after a window that appendWindow may load.
	margin   = maxPackedBytes
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	// lowerCase is set in every digit and every lower-case letter.
	lowerCase = 0x20 * eachByte
)

// keyMasks has, for each length of a term, the bits of a termKey that it fills.
var keyMasks = func() (masks [maxPackedBytes + 1]termKey) {
	for size := range masks {
		masks[size] = termKey{1<<(8*size) - 1, 1<<(8*max(0, size-8)) - 1}
	}
	return masks
}()

// AppendIDs appends the id of each term of text, in order.
func (c *Counter) AppendIDs(ids []uint32, text string) []uint32 {
	c.ids = ids
	c.vocabulary.reserveSlot()
	for len(text) >= window+margin {
		text = text[c.appendWindow(text):]
	}
	// The rest is padded with separators. No term retains the buffer.
	length := copy(c.padded[:], text)
	clear(c.padded[length:])
	padded := unsafe.String(&c.padded[0], len(c.padded))
	for offset := 0; offset < length; {
		offset += c.appendWindow(padded[offset:])
	}
	ids, c.ids = c.ids, nil
	return ids
}

// AppendID appends the id of term, without tokenizing it.
func (c *Counter) AppendID(ids []uint32, term string) []uint32 {
	return append(ids, c.vocabulary.Add(term))
}

func (c *Counter) appendTerm(term []byte) { c.ids = append(c.ids, c.vocabulary.add(term)) }

// appendWindow appends the words that end in the first window of text, and returns the offset at which to continue.
func (c *Counter) appendWindow(text string) int {
	inWord := computeWordMask(text)
	starts, ends := inWord&^(inWord<<1), (inWord<<1)&^inWord
	if ends == 0 && starts == 1 {
		return c.scanner.scanWord(text, 0, c.appendTerm)
	}
	for ; ends != 0; starts, ends = starts&(starts-1), ends&(ends-1) {
		start := bits.TrailingZeros64(starts)
		if size := bits.TrailingZeros64(ends) - start; uint(size) <= maxPackedBytes {
			head, tail := loadUint64(text, start)|lowerCase, (loadUint64(text, start+4)|lowerCase)>>32
			key := termKey{head & keyMasks[size].head, uint32(tail) & keyMasks[size].tail}
			if s := c.vocabulary.findPacked(key, c.vocabulary.computeBucket(key)); s.head != 0 && (key.head|uint64(key.tail))&highBits == 0 {
				c.ids = append(c.ids, s.id)
				continue
			}
		}
		c.scanner.scanWord(text, start, c.appendTerm)
	}
	return bits.TrailingZeros64(starts)
}

// computeWordMask returns one bit for each byte of a window, which is set unless the byte is an ASCII separator.
func computeWordMask(text string) (set uint64) {
	const gather = 0x0102040810204080 // Moves the low bit of each byte to the top byte.
	text = text[:window]
	for offset := 0; offset < window; offset += 8 {
		all := loadUint64(text, offset)
		low := all &^ highBits
		found := (all | maskRange(low, '0', '9') | maskRange(low|lowerCase, 'a', 'z')) & highBits
		set |= (found >> 7 * gather >> 56) << offset
	}
	return set
}

// maskRange sets the high bit of each 7-bit byte of bytes that is in the range [first, last].
func maskRange(bytes, first, last uint64) uint64 {
	return (bytes + (0x80-first)*eachByte) &^ (bytes + (0x7f-last)*eachByte)
}

func loadUint64(text string, offset int) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[offset : offset+8]))
}
