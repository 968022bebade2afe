package packed

import (
	"encoding/binary"
	"math"
)

// WriteFloat32 appends x as 4 bytes.
func (w *Writer) WriteFloat32(x float32) {
	w.bytes = binary.LittleEndian.AppendUint32(w.bytes, math.Float32bits(x))
}

// ReadFloat32 reads a number that WriteFloat32 wrote.
func (r *Reader) ReadFloat32() float32 {
	if bytes := r.consumeBytes(4); bytes != nil {
		return math.Float32frombits(binary.LittleEndian.Uint32(bytes))
	}
	return 0
}
