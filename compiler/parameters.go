package compiler

import (
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/lower"
	"github.com/probrel/probrel/compiler/plan"
)

// Parameters names the predicates whose rows the caller binds at run time.
type Parameters = lower.Parameters

// WithParameters returns a copy of p in whose plans the named predicates are parameters.
// Only the executor can evaluate those plans; no dialect can print them.
func (p *Program) WithParameters(parameters Parameters) *Program {
	parameterized := *p
	parameterized.Layer, parameterized.plans = lower.Lower(p.Program, parameters), map[*check.Predicate]*plan.Node{}
	return &parameterized
}
