package host

import "github.com/probrel/probrel/internal/sqlite/value"

// Library lists the functions and modules that an adapter registers on each connection.
type Library struct {
	Scalars    []Scalar
	Aggregates []Aggregate
	Modules    []Module
	// OnOpen, if not nil, runs after registration. It may read the database, and must close its statements.
	OnOpen func(conn Conn)
}

// Variadic is the argument count of a function that accepts any number of arguments.
const Variadic = -1

// Effect determines where a function may be called from.
type Effect uint8

const (
	// Direct functions write, or read files. No view, trigger or constraint may call them.
	Direct Effect = iota
	// Pure functions depend only on their arguments, and are safe anywhere.
	Pure
	// ReadOnly functions read the database and nothing else. Views and triggers may call them, but indexes may not.
	ReadOnly
)

// Scalar is a scalar SQL function. Call must not retain the slice args.
type Scalar struct {
	Name   string
	Args   int
	Effect Effect
	Call   func(conn Conn, args []value.Value) (value.Value, error)
}

// Aggregate is a pure SQL aggregate that also works as a window function.
type Aggregate struct {
	Name string
	Args int
	New  func() Accumulator
}

// Accumulator is the state of one group or window frame.
type Accumulator interface {
	Add(args []value.Value) error
	// Remove undoes the oldest Add that is still in the frame.
	Remove(args []value.Value) error
	Result() (value.Value, error)
}

// Reusable is an Accumulator that can be reset for the next group, which saves an allocation per group.
type Reusable interface {
	Accumulator
	Reset()
}
