package golib

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/value"
)

type table struct {
	base   lib.Tsqlite3_vtab
	handle adapter.Handle
}

type cursor struct {
	base   lib.Tsqlite3_vtab_cursor
	handle adapter.Handle
	hasRow bool
}

// The addresses of the two sqlite3_module structs, which are never freed.
var (
	functionModule = newModule(0)
	tableModule    = newModule(toFunctionPointer(createTable))
)

func newModule(create uintptr) uintptr {
	tls := libc.NewTLS()
	defer tls.Close()
	address := libc.Xmalloc(tls, lib.Tsize_t(unsafe.Sizeof(lib.Tsqlite3_module{})))
	*toPointer[lib.Tsqlite3_module](address) = lib.Tsqlite3_module{
		FiVersion: 1, FxCreate: create, FxConnect: toFunctionPointer(connectTable), FxBestIndex: toFunctionPointer(findBestIndex),
		FxDisconnect: toFunctionPointer(disconnectTable), FxDestroy: toFunctionPointer(disconnectTable),
		FxOpen: toFunctionPointer(openCursor), FxClose: toFunctionPointer(closeCursor),
		FxFilter: toFunctionPointer(startScan), FxNext: toFunctionPointer(advanceCursor), FxEof: toFunctionPointer(isEOF),
		FxColumn: toFunctionPointer(getColumn), FxRowid: toFunctionPointer(getRowid),
	}
	return address
}

func (d *db) CreateModule(name string, eponymousOnly bool, module adapter.Handle) error {
	methods := tableModule
	if eponymousOnly {
		methods = functionModule
	}
	return d.checkCode(d.callWithCString(name, func(name uintptr) int32 {
		return lib.Xsqlite3_create_module_v2(d.tls, d.handle, name, methods, uintptr(module), toFunctionPointer(releaseHandle))
	}))
}

// reportError stores the message of err in *out, and returns its result code.
func reportError(tls *libc.TLS, out *uintptr, err error) int32 {
	code, message := adapter.ConvertError(err)
	lib.Xsqlite3_free(tls, *out)
	*out = allocateCString(tls, message)
	return int32(code)
}

// allocateObject copies object into SQLite's memory, and stores its address at out. On failure it releases handle.
func allocateObject[T any](tls *libc.TLS, out uintptr, object T, handle adapter.Handle) int32 {
	address := lib.Xsqlite3_malloc64(tls, uint64(unsafe.Sizeof(object)))
	if address == 0 {
		handle.Release()
		return lib.SQLITE_NOMEM
	}
	*toPointer[T](address), *toPointer[uintptr](out) = object, address
	return lib.SQLITE_OK
}

// createTable differs from connectTable only in its address, which tells SQLite that the module is not eponymous.
func createTable(tls *libc.TLS, handle, module uintptr, argc int32, argv, out, message uintptr) int32 {
	return connectTable(tls, handle, module, argc, argv, out, message)
}

func connectTable(tls *libc.TLS, handle, module uintptr, argc int32, argv, out, message uintptr) int32 {
	var args []string
	for _, arg := range toSlice[uintptr](argv, argc) {
		args = append(args, libc.GoString(arg))
	}
	t, err := adapter.Get[adapter.Module](adapter.Handle(module)).Connect(args)
	if d := (&db{tls, handle}); err == nil {
		err = d.checkCode(d.callWithCString(t.Declaration, func(sql uintptr) int32 { return lib.Xsqlite3_declare_vtab(tls, handle, sql) }))
	}
	if err != nil {
		return reportError(tls, toPointer[uintptr](message), err)
	}
	lib.Xsqlite3_vtab_config(tls, handle, lib.SQLITE_VTAB_INNOCUOUS, 0)
	tableHandle := adapter.NewHandle(t)
	return allocateObject(tls, out, table{handle: tableHandle}, tableHandle)
}

func disconnectTable(tls *libc.TLS, vtab uintptr) int32 {
	toPointer[table](vtab).handle.Release()
	lib.Xsqlite3_free(tls, vtab)
	return lib.SQLITE_OK
}

func findBestIndex(tls *libc.TLS, vtab, address uintptr) int32 {
	t, info := toPointer[table](vtab), toPointer[lib.Tsqlite3_index_info](address)
	constraints := make([]adapter.Constraint, info.FnConstraint)
	for i, c := range toSlice[lib.Tsqlite3_index_constraint](info.FaConstraint, info.FnConstraint) {
		constraints[i] = adapter.Constraint{
			Column: int(c.FiColumn), Equality: c.Fop == lib.SQLITE_INDEX_CONSTRAINT_EQ, Usable: c.Fusable != 0,
		}
		if constraints[i].Equality {
			constraints[i].Collation = libc.GoString(lib.Xsqlite3_vtab_collation(tls, address, int32(i)))
			constraints[i].IsInList = lib.Xsqlite3_vtab_in(tls, address, int32(i), -1) != 0
		}
	}
	var order adapter.Order
	if info.FnOrderBy == 1 {
		term := toPointer[lib.Tsqlite3_index_orderby](info.FaOrderBy)
		order = adapter.Order{Column: int(term.FiColumn), Descending: term.Fdesc != 0}
	}
	index, err := adapter.Get[adapter.Table](t.handle).BestIndex(constraints, order)
	if err != nil {
		return reportError(tls, &t.base.FzErrMsg, err)
	}
	if index == nil {
		return lib.SQLITE_CONSTRAINT
	}
	usage := toSlice[lib.Tsqlite3_index_constraint_usage](info.FaConstraintUsage, info.FnConstraint)
	for i, c := range constraints {
		usage[i].FargvIndex, usage[i].Fomit = int32(c.Argument), libc.BoolUint8(c.Omit)
		if c.PassWholeList {
			lib.Xsqlite3_vtab_in(tls, address, int32(i), 1)
		}
	}
	info.FidxNum, info.FestimatedCost, info.FestimatedRows = int32(index.PlanNumber), index.Cost, index.RowCount
	info.ForderByConsumed = libc.Bool32(index.IsSorted)
	return lib.SQLITE_OK
}

func openCursor(tls *libc.TLS, vtab, out uintptr) int32 {
	handle := adapter.NewHandle(adapter.Get[adapter.Table](toPointer[table](vtab).handle).Open())
	return allocateObject(tls, out, cursor{handle: handle}, handle)
}

func closeCursor(tls *libc.TLS, address uintptr) int32 {
	c := toPointer[cursor](address)
	c.getAdapterCursor().Close()
	c.handle.Release()
	lib.Xsqlite3_free(tls, address)
	return lib.SQLITE_OK
}

func (c *cursor) getAdapterCursor() *adapter.Cursor { return adapter.Get[adapter.Cursor](c.handle) }

func (c *cursor) reportError(tls *libc.TLS, err error) int32 {
	if err != nil {
		return reportError(tls, &toPointer[table](c.base.FpVtab).base.FzErrMsg, err)
	}
	return lib.SQLITE_OK
}

func startScan(tls *libc.TLS, address uintptr, planNumber int32, _ uintptr, argc int32, argv uintptr) int32 {
	c, keys := toPointer[cursor](address), appendArgs(make([]value.Value, 0, argc), tls, argc, argv)
	err := c.getAdapterCursor().Filter(int(planNumber), keys, func(keyIndex int) ([]value.Value, error) {
		return readInList(tls, toSlice[uintptr](argv, argc)[keyIndex])
	})
	if err != nil {
		return c.reportError(tls, err)
	}
	return advanceCursor(tls, address)
}

func advanceCursor(tls *libc.TLS, address uintptr) int32 {
	c := toPointer[cursor](address)
	more, err := c.getAdapterCursor().Next()
	c.hasRow = more
	return c.reportError(tls, err)
}

func isEOF(_ *libc.TLS, address uintptr) int32 {
	return libc.BoolInt32(!toPointer[cursor](address).hasRow)
}

func getColumn(tls *libc.TLS, address, ctx uintptr, i int32) int32 {
	if c := toPointer[cursor](address).getAdapterCursor(); int(i) < len(c.Row) {
		setResult(tls, ctx, c.Row[i], nil)
	} else {
		setResult(tls, ctx, c.HiddenValue(int(i)), nil)
	}
	return lib.SQLITE_OK
}

func getRowid(_ *libc.TLS, address, out uintptr) int32 {
	c := toPointer[cursor](address).getAdapterCursor()
	*toPointer[int64](out) = c.Rowid(c.Row)
	return lib.SQLITE_OK
}
