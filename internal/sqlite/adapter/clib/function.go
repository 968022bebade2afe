package clib

// #include "glue.h"
import "C"

import (
	"github.com/probrel/probrel/internal/sqlite/adapter"
	"github.com/probrel/probrel/internal/sqlite/value"
)

//export probrelCall
func probrelCall(function C.uintptr_t, ctx *C.sqlite3_context, args *C.cell, argc C.int) C.cell {
	f := adapter.Get[adapter.Scalar](adapter.Handle(function))
	result, err := f.Call(appendCells(f.AcquireArgBuffer(), args, argc))
	return setResult(ctx, result, err)
}

// probrelAggregate adds the rows buffered in g, and then performs action.
//
//export probrelAggregate
func probrelAggregate(function C.uintptr_t, ctx *C.sqlite3_context, g *C.group, action C.int, args *C.cell, argc C.int) C.cell {
	f, group := adapter.Get[adapter.Aggregate](adapter.Handle(function)), new(adapter.Group)
	// A group that fits in the buffer calls Go only once, and so needs no handle.
	if g.handle == 0 && action != C.GROUP_FINAL {
		g.handle = C.uintptr_t(adapter.NewHandle(new(adapter.Group)))
	}
	if handle := adapter.Handle(g.handle); handle != 0 {
		group = adapter.Get[adapter.Group](handle)
		if action == C.GROUP_FINAL {
			handle.Release()
		}
	}
	f.ArgBuffer = appendCells(f.ArgBuffer[:0], &g.buffer[0], g.cell_count)
	err := f.Add(group, int(g.row_count), f.ArgBuffer)
	g.row_count, g.cell_count = 0, 0
	var result value.Value
	if err != nil {
		return setResult(ctx, result, err)
	}
	f.ArgBuffer = appendCells(f.ArgBuffer[:0], args, argc)
	switch action {
	case C.GROUP_ADD:
		err = f.Add(group, 1, f.ArgBuffer)
	case C.GROUP_REMOVE:
		err = f.Remove(group, f.ArgBuffer)
	default:
		result, err = f.Result(group, action == C.GROUP_FINAL)
	}
	return setResult(ctx, result, err)
}
