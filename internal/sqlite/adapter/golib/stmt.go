package golib

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// stmt implements adapter.Stmt.
type stmt struct {
	db     *db
	handle uintptr
}

func (s *stmt) Bind(args []value.Value) error {
	lib.Xsqlite3_reset(s.db.tls, s.handle)
	lib.Xsqlite3_clear_bindings(s.db.tls, s.handle)
	for i, v := range args {
		if code := s.bindValue(int32(i+1), v); code != lib.SQLITE_OK {
			return s.db.checkCode(code)
		}
	}
	return nil
}

func (s *stmt) bindValue(i int32, v value.Value) int32 {
	switch tls := s.db.tls; v.Kind() {
	case value.IntKind:
		return lib.Xsqlite3_bind_int64(tls, s.handle, i, v.Int())
	case value.RealKind:
		return lib.Xsqlite3_bind_double(tls, s.handle, i, v.Real())
	case value.NullKind:
		return lib.Xsqlite3_bind_null(tls, s.handle, i)
	default:
		code := int32(lib.SQLITE_NOMEM)
		passBytes(tls, v, func(bytes uintptr, size uint64, destructor uintptr) {
			if v.Kind() == value.TextKind {
				code = lib.Xsqlite3_bind_text64(tls, s.handle, i, bytes, size, destructor, lib.SQLITE_UTF8)
			} else {
				code = lib.Xsqlite3_bind_blob64(tls, s.handle, i, bytes, size, destructor)
			}
		})
		return code
	}
}

func (s *stmt) Step(row []value.Value) ([]value.Value, bool, error) {
	switch tls, code := s.db.tls, lib.Xsqlite3_step(s.db.tls, s.handle); code {
	case lib.SQLITE_ROW:
		for i := range lib.Xsqlite3_data_count(tls, s.handle) {
			row = append(row, readValue(tls, lib.Xsqlite3_column_value(tls, s.handle, i)))
		}
		return row, true, nil
	case lib.SQLITE_DONE:
		return row, false, nil
	default:
		return row, false, s.db.checkCode(code)
	}
}

func (s *stmt) Columns() []string {
	names := make([]string, lib.Xsqlite3_column_count(s.db.tls, s.handle))
	for i := range names {
		names[i] = libc.GoString(lib.Xsqlite3_column_name(s.db.tls, s.handle, int32(i)))
	}
	return names
}

func (s *stmt) ReadOnly() bool { return lib.Xsqlite3_stmt_readonly(s.db.tls, s.handle) != 0 }

func (s *stmt) ReprepareCount() int {
	return int(lib.Xsqlite3_stmt_status(s.db.tls, s.handle, lib.SQLITE_STMTSTATUS_REPREPARE, 0))
}

func (s *stmt) Finalize() { lib.Xsqlite3_finalize(s.db.tls, s.handle) }
