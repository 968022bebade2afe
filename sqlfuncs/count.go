package sqlfuncs

import (
	"encoding/json"
	"fmt"

	"github.com/probrel/probrel/internal/accumulator"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

const (
	countDistributionName = "probrel_count_distribution"
	countQuantileName     = "probrel_count_quantile"
)

var countAggregates = []host.Aggregate{
	{Name: countDistributionName, Args: 1, New: func() host.Accumulator { return &countDistribution{name: countDistributionName} }},
	{Name: countQuantileName, Args: 2, New: func() host.Accumulator {
		return &countQuantile{countDistribution: countDistribution{name: countQuantileName}}
	}},
}

// countDistribution implements probrel_count_distribution(prob). It skips rows whose prob is NULL.
type countDistribution struct {
	name  string
	count accumulator.Count
}

func (a *countDistribution) Add(args []value.Value) error {
	if args[0].IsNull() {
		return nil
	}
	p, err := parseNumber(args[0])
	if err == nil {
		err = a.count.Add(p)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.name, err)
	}
	return nil
}

func (a *countDistribution) Remove(args []value.Value) error {
	if !args[0].IsNull() {
		a.count.RemoveOldest()
	}
	return nil
}

func (a *countDistribution) Result() (value.Value, error) {
	text, err := json.Marshal(a.count.Distribution())
	return value.Text(string(text)), err
}

// countQuantile implements probrel_count_quantile(prob, q).
type countQuantile struct {
	countDistribution
	q    float64
	hasQ bool
}

func (a *countQuantile) Add(args []value.Value) error {
	q, err := parseNumber(args[1])
	switch {
	case args[1].IsNull() || err != nil || q < 0 || q > 1:
		return fmt.Errorf("%s: q must be a number between 0 and 1, not %.40s", a.name, host.FormatLiteral(args[1]))
	case a.hasQ && q != a.q:
		return fmt.Errorf("%s: q must be the same in every row, but is both %v and %v", a.name, a.q, q)
	}
	a.q, a.hasQ = q, true
	return a.countDistribution.Add(args)
}

func (a *countQuantile) Result() (value.Value, error) {
	return value.Int(int64(a.count.Quantile(a.q))), nil
}
