package golib

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"

	"github.com/probrel/probrel/internal/sqlite/adapter"
)

func (d *db) CreateScalar(name string, args, flags int, function adapter.Handle) error {
	return d.checkCode(d.callWithCString(name, func(name uintptr) int32 {
		return lib.Xsqlite3_create_function_v2(d.tls, d.handle, name, int32(args), int32(flags), uintptr(function),
			toFunctionPointer(callScalar), 0, 0, toFunctionPointer(releaseHandle))
	}))
}

func (d *db) CreateAggregate(name string, args, flags int, function adapter.Handle) error {
	return d.checkCode(d.callWithCString(name, func(name uintptr) int32 {
		return lib.Xsqlite3_create_window_function(d.tls, d.handle, name, int32(args), int32(flags), uintptr(function),
			toFunctionPointer(addRow), toFunctionPointer(setFinalResult), toFunctionPointer(setCurrentResult),
			toFunctionPointer(removeRow), toFunctionPointer(releaseHandle))
	}))
}

func releaseHandle(_ *libc.TLS, handle uintptr) { adapter.Handle(handle).Release() }

func getUserData[T any](tls *libc.TLS, ctx uintptr) *T {
	return adapter.Get[T](adapter.Handle(lib.Xsqlite3_user_data(tls, ctx)))
}

func callScalar(tls *libc.TLS, ctx uintptr, argc int32, argv uintptr) {
	f := getUserData[adapter.Scalar](tls, ctx)
	result, err := f.Call(appendArgs(f.AcquireArgBuffer(), tls, argc, argv))
	setResult(tls, ctx, result, err)
}

// getGroup returns the handle of the group that SQLite is aggregating. If allocation fails, it sets an error and returns 0.
func getGroup(tls *libc.TLS, ctx uintptr) adapter.Handle {
	group := toPointer[adapter.Handle](lib.Xsqlite3_aggregate_context(tls, ctx, pointerSize))
	if group == nil {
		lib.Xsqlite3_result_error_nomem(tls, ctx)
		return 0
	}
	if *group == 0 {
		*group = adapter.NewHandle(new(adapter.Group))
	}
	return *group
}

func addRow(tls *libc.TLS, ctx uintptr, argc int32, argv uintptr) {
	if f, group := getUserData[adapter.Aggregate](tls, ctx), getGroup(tls, ctx); group != 0 {
		f.ArgBuffer = appendArgs(f.ArgBuffer[:0], tls, argc, argv)
		if err := f.Add(adapter.Get[adapter.Group](group), 1, f.ArgBuffer); err != nil {
			setError(tls, ctx, err)
		}
	}
}

func removeRow(tls *libc.TLS, ctx uintptr, argc int32, argv uintptr) {
	if f, group := getUserData[adapter.Aggregate](tls, ctx), getGroup(tls, ctx); group != 0 {
		f.ArgBuffer = appendArgs(f.ArgBuffer[:0], tls, argc, argv)
		if err := f.Remove(adapter.Get[adapter.Group](group), f.ArgBuffer); err != nil {
			setError(tls, ctx, err)
		}
	}
}

func setCurrentResult(tls *libc.TLS, ctx uintptr) { setAggregateResult(tls, ctx, false) }

func setFinalResult(tls *libc.TLS, ctx uintptr) { setAggregateResult(tls, ctx, true).Release() }

func setAggregateResult(tls *libc.TLS, ctx uintptr, isFinal bool) (group adapter.Handle) {
	group = getGroup(tls, ctx)
	if group != 0 {
		result, err := getUserData[adapter.Aggregate](tls, ctx).Result(adapter.Get[adapter.Group](group), isFinal)
		setResult(tls, ctx, result, err)
	}
	return group
}
