package clib

// #include "glue.h"
import "C"

import (
	"unsafe"

	"github.com/probrel/probrel/internal/sqlite/adapter"
)

//export probrelConnect
func probrelConnect(module C.uintptr_t, handle *C.sqlite3, argv **C.char, argc C.int, out *C.table, message **C.char) C.int {
	var args []string
	for _, arg := range unsafe.Slice(argv, argc) {
		args = append(args, C.GoString(arg))
	}
	t, err := adapter.Get[adapter.Module](adapter.Handle(module)).Connect(args)
	if err == nil {
		err = db{handle}.checkCode(C.probrel_declare_table(handle, toCString(t.Declaration)))
	}
	if err == nil {
		out.handle, out.visible_column_count = C.uintptr_t(adapter.NewHandle(t)), C.int(t.VisibleColumnCount)
	}
	return reportError(message, err)
}

//export probrelBestIndex
func probrelBestIndex(t *C.table, info *C.sqlite3_index_info) C.int {
	constraints := make([]adapter.Constraint, info.constraint_count)
	for i, c := range unsafe.Slice(info.constraints, info.constraint_count) {
		constraints[i] = adapter.Constraint{Column: int(c.column), Equality: c.op == C.SQLITE_INDEX_CONSTRAINT_EQ, Usable: c.usable != 0}
		if constraints[i].Equality {
			constraints[i].Collation = C.GoString(C.probrel_get_collation(info, C.int(i)))
			constraints[i].IsInList = C.probrel_vtab_in(info, C.int(i), -1) != 0
		}
	}
	var order adapter.Order
	if info.order_count == 1 {
		order = adapter.Order{Column: int(info.orders.column), Descending: info.orders.descending != 0}
	}
	index, err := adapter.Get[adapter.Table](adapter.Handle(t.handle)).BestIndex(constraints, order)
	if err != nil {
		return reportError(&t.base.message, err)
	}
	if index == nil {
		return C.SQLITE_CONSTRAINT
	}
	usage := unsafe.Slice(info.usage, info.constraint_count)
	for i, c := range constraints {
		usage[i].argument, usage[i].omit = C.int(c.Argument), C.uchar(toCBool(c.Omit))
		if c.PassWholeList {
			C.probrel_vtab_in(info, C.int(i), 1)
		}
	}
	info.number, info.cost, info.rows = C.int(index.PlanNumber), C.double(index.Cost), C.int64_t(index.RowCount)
	info.order_consumed = toCBool(index.IsSorted)
	return C.SQLITE_OK
}
