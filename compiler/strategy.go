package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
)

// describeStrategy returns a SQL comment that describes how the rules of object's predicate are evaluated.
// It returns "" for the dialects in which everything is a view.
func (p *Program) describeStrategy(target Target, object Object) string {
	if target.Dialect != dialect.SQLite {
		return ""
	}
	strategy := "SQL view"
	if object.Virtual != "" {
		strategy = cmp.Or(strings.Join(p.listStrategies(target, object.Predicate), "; "), "SQL")
	}
	return formatComment("Strategy for " + object.Name + ": " + strategy + ".")
}

// listStrategies returns the distinct strategies of the joins that come from predicate's own rules.
func (p *Program) listStrategies(target Target, predicate *check.Predicate) []string {
	root := p.Plan(predicate)
	usesKernels := !target.DisableRewrite && plan.HasProduct(root)
	var strategies []string
	consumers := map[*plan.Node]*plan.Node{} // the aggregate of a join, if it has one
	plan.Walk(root, func(node *plan.Node) {
		if _, isAggregate := node.Op.(plan.Aggregate); isAggregate {
			consumers[node.Inputs[0]] = node
		}
	})
	plan.Walk(root, func(node *plan.Node) {
		switch op := node.Op.(type) {
		case logic.Solve:
			if op.Relation == p.Relations[predicate] {
				strategies = plan.SetUnion(strategies, "exact solver")
			}
		case plan.Join:
			if !slices.ContainsFunc(predicate.Rules, func(rule *check.Rule) bool { return rule.Text == op.Rule }) {
				break
			}
			switch operator := cmp.Or(consumers[node], node); {
			case usesKernels && plan.IsProduct(operator):
				strategies = plan.SetUnion(strategies, "sparse matrix product in Go")
			case usesKernels && plan.FitsKernels(operator):
				strategies = plan.SetUnion(strategies, "join kernels in Go")
			default:
				strategies = plan.SetUnion(strategies, "SQL join")
			}
		}
	})
	return strategies
}
