// Package value represents a SQLite value without boxing it.
package value

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Kind is a storage class, in SQLite's sort order.
type Kind uint8

// The storage classes.
const (
	NullKind Kind = iota
	IntKind
	RealKind
	TextKind
	BlobKind
)

// Value is comparable, so it can key a map. The zero Value is NULL.
type Value struct {
	kind Kind
	bits uint64
	text string
}

// Int returns an integer.
func Int(n int64) Value { return Value{kind: IntKind, bits: uint64(n)} }

// Real returns a floating-point number.
func Real(x float64) Value { return Value{kind: RealKind, bits: math.Float64bits(x)} }

// Text returns a string.
func Text(s string) Value { return Value{kind: TextKind, text: s} }

// Blob returns the bytes of s as a blob.
func Blob(s string) Value { return Value{kind: BlobKind, text: s} }

// Bool returns 1 or 0.
func Bool(b bool) Value {
	if b {
		return Int(1)
	}
	return Int(0)
}

// Kind returns v's storage class.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == NullKind }

// IsNumber reports whether v is an integer or a real.
func (v Value) IsNumber() bool { return v.kind == IntKind || v.kind == RealKind }

// Int returns v truncated to an integer, or 0 if v is not a number.
func (v Value) Int() int64 {
	if v.kind == RealKind {
		return int64(math.Float64frombits(v.bits))
	}
	return int64(v.bits)
}

// Real returns v as a float64, or 0 if v is not a number.
func (v Value) Real() float64 {
	if v.kind == IntKind {
		return float64(int64(v.bits))
	}
	return math.Float64frombits(v.bits)
}

// String returns the bytes of a text or blob, a number's digits, and "" for NULL.
func (v Value) String() string {
	switch v.kind {
	case IntKind:
		return strconv.FormatInt(v.Int(), 10)
	case RealKind:
		return strconv.FormatFloat(v.Real(), 'g', -1, 64)
	default:
		return v.text
	}
}

// Key returns a Value that is == for all values that are equal in SQL, such as 1 and 1.0.
func (v Value) Key() Value {
	if v.kind == RealKind {
		if x := v.Real(); x == math.Trunc(x) && math.Abs(x) < 1<<63 {
			return Int(int64(x))
		}
	}
	return v
}

// Compare orders values as ORDER BY does.
func Compare(a, b Value) int {
	switch {
	case a.kind == IntKind && b.kind == IntKind:
		return cmp.Compare(a.Int(), b.Int())
	case a.IsNumber() && b.IsNumber():
		return cmp.Compare(a.Real(), b.Real())
	default:
		return cmp.Or(cmp.Compare(a.kind, b.kind), strings.Compare(a.text, b.text))
	}
}
