package web

import (
	"bufio"
	"bytes"
	"io"
	"slices"
	"strconv"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// MaxSegmentedRecords limits the WARC records that wait for a continuation. Beyond it, the oldest is read as it is.
const MaxSegmentedRecords = 8

// segmentedRecord is a WARC record that continues in later records, possibly in other files.
type segmentedRecord struct {
	// fields is the header of the first segment.
	fields       header
	block        bytes.Buffer
	segmentCount int
}

// addSegment appends block to the record that it starts or continues, and reads that record after its last segment.
func (r *Reader) addSegment(fields header, block io.Reader) {
	number, _ := strconv.Atoi(fields.getValue("WARC-Segment-Number"))
	if number == 1 {
		if len(r.segmented) == MaxSegmentedRecords {
			r.readSegmented(0)
		}
		r.segmented = append(r.segmented, &segmentedRecord{fields: fields})
	}
	index := slices.IndexFunc(r.segmented, func(pending *segmentedRecord) bool {
		if originID := fields.getValue("WARC-Segment-Origin-ID"); originID != "" && number > 1 {
			return pending.segmentCount == number-1 && pending.fields.getValue("WARC-Record-ID") == originID
		}
		return pending.segmentCount == number-1 && getURI(pending.fields, "WARC-Target-URI") == getURI(fields, "WARC-Target-URI")
	})
	if index < 0 {
		r.Out.Skip("a continuation record without its previous segment")
		return
	}
	pending := r.segmented[index]
	pending.segmentCount++
	// The excess over both limits is enough for readBlock to report the page as too large.
	capacity := int64(record.MaxPageBytes + 2*MaxHeaderBytes - pending.block.Len())
	_, _ = pending.block.ReadFrom(io.LimitReader(block, capacity)) // readRecord reports a read error.
	if fields.getValue("WARC-Segment-Total-Length") != "" {
		r.readSegmented(index)
	}
}

func (r *Reader) readSegmented(index int) {
	pending := r.segmented[index]
	r.segmented = slices.Delete(r.segmented, index, index+1)
	var block io.Reader = &pending.block
	if pending.segmentCount == 1 {
		block = io.MultiReader(block, truncatedReader{})
	}
	r.readBlock(pending.fields, bufio.NewReader(block))
}

// truncatedReader represents the missing segments of a record.
type truncatedReader struct{}

func (truncatedReader) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

// Finish reads the records whose last segment is missing or not marked as such.
func (r *Reader) Finish() {
	for len(r.segmented) > 0 {
		r.readSegmented(0)
	}
}
