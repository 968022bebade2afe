// Package packed encodes and decodes the binary values of the index. A value is a sequence of variable-length integers,
// floats and strings, followed by its CRC-32C.
package packed

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ErrCorrupt is the error for a value with an invalid checksum or structure.
var ErrCorrupt = errors.New("probrel's index in this database is corrupt; rebuild it with `probrel index --rebuild` or probrel_index('rebuild=true')")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Writer encodes a sequence of values. The zero value is ready to use.
type Writer struct{ bytes []byte }

// WriteInt appends n as an unsigned varint.
func (w *Writer) WriteInt(n int64) { w.bytes = binary.AppendUvarint(w.bytes, uint64(n)) }

// WriteFloat appends x as 8 bytes.
func (w *Writer) WriteFloat(x float64) {
	w.bytes = binary.LittleEndian.AppendUint64(w.bytes, math.Float64bits(x))
}

// WriteText appends text or bytes.
func (w *Writer) WriteText(s string) {
	w.WriteInt(int64(len(s)))
	w.bytes = append(w.bytes, s...)
}

// WriteSection appends already encoded bytes with a length prefix, so that a reader can skip them.
func (w *Writer) WriteSection(bytes []byte) {
	w.WriteInt(int64(len(bytes)))
	w.bytes = append(w.bytes, bytes...)
}

// WriteCounts appends counts, which must be sorted by term.
func (w *Writer) WriteCounts(counts []terms.Count) {
	w.WriteInt(int64(len(counts)))
	bytes, last := w.bytes, uint32(0)
	for _, count := range counts {
		// Most counts are 1, which is encoded as a zero low bit of the term delta.
		if delta := uint64(count.Term-last) << 1; count.N == 1 {
			bytes = binary.AppendUvarint(bytes, delta)
		} else {
			bytes = binary.AppendUvarint(binary.AppendUvarint(bytes, delta|1), uint64(count.N))
		}
		last = count.Term
	}
	w.bytes = bytes
}

// Len returns the size of the value so far.
func (w *Writer) Len() int { return len(w.bytes) }

// Finish returns the value, which is NULL if nothing was appended, and starts the next.
func (w *Writer) Finish() value.Value {
	if len(w.bytes) == 0 {
		return value.Value{}
	}
	checksummed := binary.LittleEndian.AppendUint32(w.bytes, crc32.Checksum(w.bytes, castagnoli))
	w.bytes = checksummed[:0]
	return value.Blob(string(checksummed))
}
