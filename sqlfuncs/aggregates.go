package sqlfuncs

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// weightedAccumulator is the interface of accumulator.Or, accumulator.Product and accumulator.LogSum.
type weightedAccumulator interface {
	Add(x, multiplicity float64) error
	Remove(x, multiplicity float64)
	Result() (result float64, defined bool)
}

// newWeightedAggregates returns the overloads name(x) and name(x, multiplicity) of the accumulator T.
func newWeightedAggregates[T any, P interface {
	*T
	weightedAccumulator
}](name string) []host.Aggregate {
	newAggregate := func() host.Accumulator {
		state := new(T)
		return &weightedAggregate{name, P(state), func() { *state = *new(T) }}
	}
	return []host.Aggregate{{Name: name, Args: 1, New: newAggregate}, {Name: name, Args: 2, New: newAggregate}}
}

// weightedAggregate passes SQL arguments to an accumulator. It skips rows with a NULL or a multiplicity of 0.
type weightedAggregate struct {
	name        string
	accumulator weightedAccumulator
	reset       func()
}

func (a *weightedAggregate) Reset() { a.reset() }

func (a *weightedAggregate) Add(args []value.Value) error {
	x, multiplicity, err := parseWeightedArgs(args)
	if err == nil && multiplicity > 0 {
		err = a.accumulator.Add(x, multiplicity)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.name, err)
	}
	return nil
}

func (a *weightedAggregate) Remove(args []value.Value) error {
	x, multiplicity, err := parseWeightedArgs(args)
	if err == nil && multiplicity > 0 {
		a.accumulator.Remove(x, multiplicity)
	}
	return err
}

func (a *weightedAggregate) Result() (value.Value, error) {
	if result, defined := a.accumulator.Result(); defined {
		return value.Real(result), nil
	}
	return value.Value{}, nil
}

// parseWeightedArgs parses (x) or (x, multiplicity). The multiplicity is 0 if either argument is NULL.
func parseWeightedArgs(args []value.Value) (x, multiplicity float64, err error) {
	if args[0].IsNull() || args[len(args)-1].IsNull() {
		return 0, 0, nil
	}
	x, err = parseNumber(args[0])
	if err != nil || len(args) == 1 {
		return x, 1, err
	}
	multiplicity, err = parseNumber(args[1])
	if multiplicity < 0 || math.IsInf(multiplicity, 0) {
		err = fmt.Errorf("invalid multiplicity %v: the second argument must be finite and non-negative", multiplicity)
	}
	return x, multiplicity, err
}

// parseNumber also accepts numeric text, because a table imported from CSV may store its numbers as text.
func parseNumber(v value.Value) (float64, error) {
	if v.IsNumber() {
		return v.Real(), nil
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(v.String()), 64)
	if err != nil || math.IsNaN(x) {
		return 0, fmt.Errorf("%.40q is not a number: correct it, or make it NULL to skip the row", v.String())
	}
	return x, nil
}
