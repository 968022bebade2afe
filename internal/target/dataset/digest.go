package dataset

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ComputeDigest returns a checksum of the loaded rows of target, columns and slots, to detect a later change.
func (db *Database) ComputeDigest(target *Target, columns []ColumnName, slots []*chains.Slot) string {
	digest := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	var encoded []byte
	for _, v := range slices.Concat(target.IDs, target.Classes) {
		encoded = append(append(encoded, v.String()...), byte(v.Kind()))
	}
	_, _ = digest.Write(encoded) // a hash never fails
	writeNumbers(digest, target.Labels)
	for _, name := range columns {
		column := db.GetTable(name.Table).GetColumn(name.Column)
		writeNumbers(digest, column.Numbers)
		writeNumbers(digest, column.Codes)
		for _, text := range column.Texts {
			encoded = append(append(encoded[:0], text...), byte(value.TextKind))
			_, _ = digest.Write(encoded)
		}
	}
	for _, slot := range slots {
		writeNumbers(digest, db.references[slot])
	}
	return fmt.Sprintf("%08x", digest.Sum32())
}

func writeNumbers[T int32 | float32](digest io.Writer, numbers []T) {
	for chunk := range slices.Chunk(numbers, 1<<14) {
		_ = binary.Write(digest, binary.LittleEndian, chunk) // a hash never fails
	}
}
