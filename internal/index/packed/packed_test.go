package packed

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

var counts = []terms.Count{{Term: 0, N: 1}, {Term: 1, N: 2}, {Term: 300, N: 1}, {Term: 1 << 30, N: math.MaxUint32}}

func buildSampleValue() value.Value {
	var w Writer
	w.WriteCounts(counts)
	w.WriteInt(math.MinInt64)
	w.WriteText("ёж")
	w.WriteFloat(0.1)
	return w.Finish()
}

func TestRoundTrip(t *testing.T) {
	r := Open(buildSampleValue())
	if actual := r.ReadCounts(nil, 1<<30+1); !slices.Equal(actual, counts) || PeekLen(buildSampleValue()) != len(counts) {
		t.Errorf("counts are %v", actual)
	}
	if n, s, x := r.ReadInt(), r.ReadText(), r.ReadFloat(); n != math.MinInt64 || s != "ёж" || x != 0.1 || r.HasMore() || r.Err() != nil {
		t.Errorf("read %d, %q, %g, %v", n, s, x, r.Err())
	}
	if r.ReadInt(); !errors.Is(r.Err(), ErrCorrupt) {
		t.Error("reading past the end did not fail")
	}
}

func TestEveryBitFlipAndTruncationIsDetected(t *testing.T) {
	original := buildSampleValue().String()
	for bit := range 8 * len(original) {
		flipped := []byte(original)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, corrupt := range []string{string(flipped), original[:bit/8]} {
			if r := Open(value.Blob(corrupt)); r.Err() == nil {
				t.Fatalf("%x is accepted as a corruption of %x", corrupt, original)
			}
		}
	}
}

// FuzzReader appends a valid checksum to its input, so that the decoder itself is tested.
func FuzzReader(f *testing.F) {
	f.Add([]byte(buildSampleValue().String()))
	f.Add([]byte("\x03\x00\x03\x02\xd6\x04\x02ab12345678\x07"))
	f.Add([]byte("\x02\x02\xfe\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, bytes []byte) {
		const limit = 1000
		checksummed := (&Writer{bytes: slices.Clone(bytes)}).Finish()
		r := Open(checksummed)
		actual := r.ReadCounts(nil, limit)
		for i, count := range actual {
			if count.Term >= limit || count.N == 0 || i > 0 && actual[i-1].Term >= count.Term || i >= PeekLen(checksummed) {
				t.Fatalf("read %v", actual)
			}
		}
		for r.HasMore() {
			_, _, _, _ = r.ReadText(), r.ReadFloat(), r.ReadIntBelow(limit), r.ReadSection()
		}
	})
}

func TestCountsRoundTripAtVarintBoundaries(t *testing.T) {
	var expected []terms.Count
	term := uint32(0)
	for _, delta := range []uint32{1, 63, 64, 1<<13 - 1, 1 << 13, 1<<20 - 1, 1 << 20, 1 << 27} {
		for _, n := range []uint32{1, 2, 127, 128, 1 << 14} {
			term += delta
			expected = append(expected, terms.Count{Term: term, N: n})
		}
	}
	for length := range len(expected) + 1 {
		var w Writer
		w.WriteCounts(expected[:length])
		w.WriteInt(7)
		r := Open(w.Finish())
		if actual := r.ReadCounts(nil, math.MaxInt32); !slices.Equal(actual, expected[:length]) || r.ReadInt() != 7 || r.Err() != nil {
			t.Fatalf("counts are %v, expected %v; error %v", actual, expected[:length], r.Err())
		}
	}
}
