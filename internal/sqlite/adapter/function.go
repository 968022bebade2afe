package adapter

import (
	"fmt"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Scalar is a scalar function on one connection.
type Scalar struct {
	conn       *conn
	definition host.Scalar
	argBuffer  []value.Value
}

// AcquireArgBuffer returns an empty slice for the arguments of Call, which releases it.
func (f *Scalar) AcquireArgBuffer() []value.Value {
	args := f.argBuffer
	f.argBuffer = nil
	return args
}

// Call runs the function on args.
func (f *Scalar) Call(args []value.Value) (result value.Value, err error) {
	c, isReadOnly := f.conn, f.definition.Effect != host.Direct
	if !isReadOnly && c.readOnlyDepth > 0 {
		// SQLite treats the SQL that a scan runs as top-level SQL, where it allows direct-only functions.
		return result, fmt.Errorf("unsafe use of %s(): call it directly, not through a table", f.definition.Name)
	}
	serial := c.lastSerial
	c.requireCacheCheck()
	c.enterCallback(isReadOnly)
	c.watcher.activeCount.Add(1)
	defer func() {
		if c.lastSerial != serial {
			c.closeStatementsAfter(serial)
		}
		c.watcher.activeCount.Add(-1)
		c.leaveCallback(isReadOnly)
		clear(args)
		f.argBuffer = args[:0]
	}()
	defer recoverPanic(&err)
	return f.definition.Call(c, args)
}

// Aggregate is an aggregate function on one connection.
type Aggregate struct {
	definition host.Aggregate
	// ArgBuffer is scratch space for arguments. Aggregates run no SQL, so they are never re-entered.
	ArgBuffer       []value.Value
	freeAccumulator host.Accumulator
}

// Group is the state of an aggregate over one group or window frame. The zero value is an empty group.
type Group struct{ accumulator host.Accumulator }

func (f *Aggregate) getAccumulator(group *Group) host.Accumulator {
	if group.accumulator == nil {
		group.accumulator, f.freeAccumulator = f.freeAccumulator, nil
	}
	if group.accumulator == nil {
		group.accumulator = f.definition.New()
	}
	return group.accumulator
}

// Add adds rowCount rows to group. Their arguments are concatenated in args.
func (f *Aggregate) Add(group *Group, rowCount int, args []value.Value) (err error) {
	defer recoverPanic(&err)
	accumulator := f.getAccumulator(group)
	for argCount := len(args) / max(rowCount, 1); rowCount > 0 && err == nil; rowCount-- {
		err, args = accumulator.Add(args[:argCount]), args[argCount:]
	}
	return err
}

// Remove removes the oldest row, whose arguments are args, from the window frame.
func (f *Aggregate) Remove(group *Group, args []value.Value) (err error) {
	defer recoverPanic(&err)
	return f.getAccumulator(group).Remove(args)
}

// Result returns the aggregate of the rows in group. If isFinal is true, group must not be used again.
func (f *Aggregate) Result(group *Group, isFinal bool) (result value.Value, err error) {
	defer recoverPanic(&err)
	result, err = f.getAccumulator(group).Result()
	if reusable, ok := group.accumulator.(host.Reusable); ok && isFinal {
		reusable.Reset()
		f.freeAccumulator = group.accumulator
	}
	return result, err
}
