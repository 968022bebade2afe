package packed

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Reader decodes a value. After it detects corruption it returns zero values, and Err returns ErrCorrupt.
type Reader struct {
	rest      []byte // read-only, because it aliases a string
	isCorrupt bool
}

// Open verifies the checksum of v and returns its Reader. NULL is the empty value.
func Open(v value.Value) Reader {
	if v.IsNull() {
		return Reader{}
	}
	text := v.String()
	bytes := unsafe.Slice(unsafe.StringData(text), len(text))
	end := len(bytes) - crc32.Size
	if v.Kind() != value.BlobKind || end < 1 ||
		crc32.Checksum(bytes[:end], castagnoli) != binary.LittleEndian.Uint32(bytes[end:]) {
		return Reader{isCorrupt: true}
	}
	return Reader{rest: bytes[:end]}
}

// HasMore reports whether anything is left to read.
func (r *Reader) HasMore() bool { return len(r.rest) > 0 }

// Fail marks the value as corrupt.
func (r *Reader) Fail() { *r = Reader{isCorrupt: true} }

// Err returns ErrCorrupt if any read failed.
func (r *Reader) Err() error {
	if r.isCorrupt {
		return ErrCorrupt
	}
	return nil
}

// ReadInt reads a number.
func (r *Reader) ReadInt() int64 {
	n, next := decodeVarint(r.rest, 0)
	if next > len(r.rest) {
		r.Fail()
		return 0
	}
	r.rest = r.rest[next:]
	return int64(n)
}

// ReadIntBelow reads an integer, which must be in the range [0, limit).
func (r *Reader) ReadIntBelow(limit int) int {
	n := r.ReadInt()
	if n < 0 || n >= int64(limit) {
		r.Fail()
		return 0
	}
	return int(n)
}

// ReadLen reads an item count. It is bounded by the remaining bytes, so that a corrupt value cannot cause a large
// allocation.
func (r *Reader) ReadLen() int { return r.ReadIntBelow(len(r.rest)) }

// ReadFloat reads a number.
func (r *Reader) ReadFloat() float64 {
	if bytes := r.consumeBytes(8); bytes != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(bytes))
	}
	return 0
}

// ReadText reads text, which shares the value's memory.
func (r *Reader) ReadText() string {
	bytes := r.consumeBytes(r.ReadLen())
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

// AppendTexts calls ReadText until the end of the value, and appends the results to texts.
func (r *Reader) AppendTexts(texts []string) []string {
	for r.HasMore() {
		// Most lengths are one byte.
		rest := r.rest
		for len(rest) > 1 && rest[0] < 0x80 && int(rest[0]) < len(rest) {
			length := int(rest[0])
			texts, rest = append(texts, unsafe.String(&rest[1], length)), rest[1+length:]
		}
		r.rest = rest
		if r.HasMore() {
			texts = append(texts, r.ReadText())
		}
	}
	return texts
}

// ReadSection reads a length-prefixed section, and returns a Reader for it.
func (r *Reader) ReadSection() Reader { return Reader{rest: r.consumeBytes(r.ReadLen())} }

func (r *Reader) consumeBytes(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return nil
	}
	bytes := r.rest[:n]
	r.rest = r.rest[n:]
	return bytes
}

// ReadCounts reads counts, and appends them to into. Their terms must ascend, and be below limit.
func (r *Reader) ReadCounts(into []terms.Count, limit int) []terms.Count {
	n := r.ReadLen()
	all := slices.Grow(into, n)[:len(into)+n]
	counts, rest, offset, term := all[len(into):], r.rest, 0, uint64(0)
	for i := range counts {
		var code, count uint64
		size := 0
		if offset+4 <= len(rest) {
			code, count, size = decodeShortCount(uint64(binary.LittleEndian.Uint32(rest[offset:])))
			offset += size
		}
		if size == 0 {
			count = 1
			code, offset = decodeVarint(rest, offset)
			if code&1 == 1 {
				count, offset = decodeVarint(rest, offset)
			}
		}
		term += code >> 1
		if offset > len(rest) || term >= uint64(limit) || (code < 2 && i > 0) || count-1 >= math.MaxUint32 {
			r.Fail()
			return into
		}
		counts[i] = terms.Count{Term: uint32(term), N: uint32(count)}
	}
	r.rest = rest[offset:]
	return all
}

// decodeShortCount decodes the count that starts in the low byte of word, if its code has at most three bytes and
// its count at most one. Otherwise size is 0. It has no branch on those lengths, which are unpredictable.
func decodeShortCount(word uint64) (code, count uint64, size int) {
	codeBits := uint(bits.TrailingZeros64(^word&0x80808080|1<<31)+1) & 63
	low, hasCount, countByte := word&(1<<codeBits-1), word&1, word>>codeBits&0xff
	if codeBits > 24 || countByte>>7&hasCount != 0 {
		return 0, 0, 0
	}
	return low&0x7f | low>>1&0x3f80 | low>>2&0x1fc000, 1 + hasCount*(countByte-1), int(codeBits/8) + int(hasCount)
}

// decodeVarint returns the varint at offset and the next offset, which exceeds len(bytes) if the varint is truncated.
// Unlike binary.Uvarint it ignores overflow, and so is small enough to be inlined.
func decodeVarint(bytes []byte, offset int) (n uint64, next int) {
	for shift := uint(0); offset < len(bytes); shift += 7 {
		b := bytes[offset]
		offset++
		n |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return n, offset
		}
	}
	return 0, len(bytes) + 1
}

// PeekLen returns the first Len of v without verifying its checksum.
func PeekLen(v value.Value) int {
	text := v.String()
	r := Reader{rest: unsafe.Slice(unsafe.StringData(text), len(text))}
	return r.ReadLen()
}
