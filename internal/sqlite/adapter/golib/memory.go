package golib

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// transient is SQLITE_TRANSIENT, the destructor that makes SQLite copy the bytes.
const transient = ^uintptr(0)

// toPointer converts an address in libc's memory, which Go's garbage collector neither moves nor frees.
func toPointer[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

func toSlice[T any](address uintptr, length int32) []T {
	return unsafe.Slice(toPointer[T](address), length)
}

// toFunctionPointer converts a top-level function to the representation that translated C calls.
func toFunctionPointer[F any](function F) uintptr { return *(*uintptr)(unsafe.Pointer(&function)) }

// allocateCString copies s into memory that sqlite3_free releases. It returns 0, a null pointer, if allocation fails.
func allocateCString(tls *libc.TLS, s string) uintptr {
	address := lib.Xsqlite3_malloc64(tls, uint64(len(s))+1)
	if address != 0 {
		bytes := unsafe.Slice(toPointer[byte](address), len(s)+1)
		bytes[copy(bytes, s)] = 0
	}
	return address
}

func readValue(tls *libc.TLS, v uintptr) value.Value {
	switch lib.Xsqlite3_value_type(tls, v) {
	case lib.SQLITE_INTEGER:
		return value.Int(lib.Xsqlite3_value_int64(tls, v))
	case lib.SQLITE_FLOAT:
		return value.Real(lib.Xsqlite3_value_double(tls, v))
	case lib.SQLITE_TEXT:
		return value.Text(string(toSlice[byte](lib.Xsqlite3_value_text(tls, v), lib.Xsqlite3_value_bytes(tls, v))))
	case lib.SQLITE_BLOB:
		return value.Blob(string(toSlice[byte](lib.Xsqlite3_value_blob(tls, v), lib.Xsqlite3_value_bytes(tls, v))))
	default:
		return value.Value{}
	}
}

func appendArgs(args []value.Value, tls *libc.TLS, argc int32, argv uintptr) []value.Value {
	for _, v := range toSlice[uintptr](argv, argc) {
		args = append(args, readValue(tls, v))
	}
	return args
}

func readInList(tls *libc.TLS, list uintptr) (values []value.Value, err error) {
	out := tls.Alloc(pointerSize)
	defer tls.Free(pointerSize)
	code := lib.Xsqlite3_vtab_in_first(tls, list, out)
	for code == lib.SQLITE_OK && *toPointer[uintptr](out) != 0 {
		values = append(values, readValue(tls, *toPointer[uintptr](out)))
		code = lib.Xsqlite3_vtab_in_next(tls, list, out)
	}
	if code != lib.SQLITE_OK && code != lib.SQLITE_DONE {
		return nil, adapter.NewInListError(int(code))
	}
	return values, nil
}

// passBytes calls consume with a copy of the text or blob v in libc's memory, and returns false if allocation fails.
// It cannot pass Go's memory: under the race detector, translated code may not convert such an address to a pointer.
func passBytes(tls *libc.TLS, v value.Value, consume func(bytes uintptr, size uint64, destructor uintptr)) (ok bool) {
	const maxStackBytes = 256 // The TLS's stack is faster than malloc, but never shrinks.
	s := v.String()
	if len(s) <= maxStackBytes {
		bytes := tls.Alloc(maxStackBytes)
		copy(toSlice[byte](bytes, maxStackBytes), s)
		consume(bytes, uint64(len(s)), transient)
		tls.Free(maxStackBytes)
		return true
	}
	bytes := allocateCString(tls, s)
	if bytes != 0 {
		consume(bytes, uint64(len(s)), toFunctionPointer(lib.Xsqlite3_free))
	}
	return bytes != 0
}

func setResult(tls *libc.TLS, ctx uintptr, v value.Value, err error) {
	if err != nil {
		setError(tls, ctx, err)
		return
	}
	switch v.Kind() {
	case value.IntKind:
		lib.Xsqlite3_result_int64(tls, ctx, v.Int())
	case value.RealKind:
		lib.Xsqlite3_result_double(tls, ctx, v.Real())
	case value.NullKind:
		lib.Xsqlite3_result_null(tls, ctx)
	default:
		ok := passBytes(tls, v, func(bytes uintptr, size uint64, destructor uintptr) {
			if v.Kind() == value.TextKind {
				lib.Xsqlite3_result_text64(tls, ctx, bytes, size, destructor, lib.SQLITE_UTF8)
			} else {
				lib.Xsqlite3_result_blob64(tls, ctx, bytes, size, destructor)
			}
		})
		if !ok {
			lib.Xsqlite3_result_error_nomem(tls, ctx)
		}
	}
}

func setError(tls *libc.TLS, ctx uintptr, err error) {
	code, message := adapter.ConvertError(err)
	text := allocateCString(tls, message)
	defer lib.Xsqlite3_free(tls, text)
	lib.Xsqlite3_result_error(tls, ctx, text, -1)
	lib.Xsqlite3_result_error_code(tls, ctx, int32(code))
}
