package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// formatFunc returns the text that a CSV file would have for a value that is not null.
type formatFunc func(parquet.Value) string

func selectFormat(columnType parquet.Type) formatFunc {
	logicalType := columnType.LogicalType()
	if logicalType == nil {
		return formatPhysical
	}
	switch annotation := logicalType.Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string {
			return time.Unix(int64(v.Int32())*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
	case *format.TimestampType:
		layout := "2006-01-02T15:04:05.999999999"
		if annotation.IsAdjustedToUTC {
			layout += "Z"
		}
		return func(v parquet.Value) string { return convertTime(v, annotation.Unit).Format(layout) }
	case *format.TimeType:
		return func(v parquet.Value) string { return convertTime(v, annotation.Unit).Format("15:04:05.999999999") }
	case *format.DecimalType:
		return func(v parquet.Value) string { return formatDecimal(v, int(annotation.Scale)) }
	case *format.UUIDType:
		return func(v parquet.Value) string {
			id := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	case *format.Float16Type:
		return func(v parquet.Value) string {
			return formatFloat(convertFloat16(binary.LittleEndian.Uint16(v.ByteArray())), 32)
		}
	case *format.IntType:
		if !annotation.IsSigned {
			return formatUnsigned
		}
	}
	return formatPhysical
}

const secondsPerDay = 24 * 60 * 60

func formatPhysical(v parquet.Value) string {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(getInteger(v), 10)
	case parquet.Int96:
		// The legacy timestamp of Spark and Hive: nanoseconds of the day, and a Julian day number.
		const unixEpochJulianDay = 2440588
		words := v.Int96()
		return time.Unix((int64(words[2])-unixEpochJulianDay)*secondsPerDay, int64(words[1])<<32|int64(words[0])).UTC().Format(time.RFC3339Nano)
	case parquet.Float:
		return formatFloat(float64(v.Float()), 32)
	case parquet.Double:
		return formatFloat(v.Double(), 64)
	default:
		return string(v.ByteArray())
	}
}

func getInteger(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func formatUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

// formatFloat returns "" for NaN, which pandas uses for a missing value. An integral value gets no fraction,
// because pandas also stores an integer column that has missing values as floats.
func formatFloat(number float64, bitSize int) string {
	switch magnitude := math.Abs(number); {
	case math.IsNaN(number):
		return ""
	case magnitude >= 1e15 || magnitude < 1e-6 && number != 0:
		return strconv.FormatFloat(number, 'e', -1, bitSize)
	default:
		return strconv.FormatFloat(number, 'f', -1, bitSize)
	}
}

func convertFloat16(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	magnitude := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		magnitude = math.Inf(1)
	case exponent == 0x1f:
		return math.NaN()
	}
	if bits>>15 != 0 {
		return -magnitude
	}
	return magnitude
}

func convertTime(v parquet.Value, unit format.TimeUnit) time.Time {
	nanosecondsPerUnit := int64(unit.Value.Duration())
	unitsPerSecond := int64(time.Second) / nanosecondsPerUnit
	return time.Unix(getInteger(v)/unitsPerSecond, getInteger(v)%unitsPerSecond*nanosecondsPerUnit).UTC()
}

// formatDecimal takes the unscaled value from an integer, or from big-endian two's complement bytes.
func formatDecimal(v parquet.Value, scale int) string {
	const maxDigits = 100 // The widest decimal type of Arrow has 76.
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(getInteger(v))
	} else if bytes := v.ByteArray(); len(bytes) > 0 {
		unscaled.SetBytes(bytes)
		if bytes[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	if scale <= 0 || scale > maxDigits {
		return strings.TrimSuffix(fmt.Sprintf("%ve%+d", unscaled, -scale), "e+0")
	}
	return new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
}
