package dialect

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// inferColumnKinds returns whether each column of n is text or numeric, where that is known.
func (p *printer) inferColumnKinds(n *plan.Node) []check.Affinity {
	if kinds, isCached := p.kinds[n]; isCached {
		return kinds
	}
	kinds := make([]check.Affinity, len(n.Columns))
	for c := range kinds {
		inputKinds := p.listInputKinds(n, c)
		if len(inputKinds) == 0 {
			continue
		}
		kinds[c] = slices.Max(inputKinds)
		switch {
		case !p.isStaticallyTyped && slices.Min(inputKinds) != kinds[c]:
			kinds[c] = check.AnyAffinity
		case slices.Contains(inputKinds, check.TextAffinity) && kinds[c] == check.NumberAffinity:
			p.err = fmt.Errorf("argument %d of %s has both text and numbers, and a column there has one type; cast one to the other", c+1, n.Name)
		}
	}
	p.kinds[n] = kinds
	return kinds
}

func (p *printer) listInputKinds(n *plan.Node, column int) (kinds []check.Affinity) {
	switch op := n.Op.(type) {
	case plan.Scan:
		// In SQLite, a column with numeric affinity may also store text.
		if declared := op.Columns[column]; !declared.IsWeaklyTyped && (p.isStaticallyTyped || declared.Affinity == check.TextAffinity) {
			kinds = append(kinds, declared.Affinity)
		}
	case plan.Facts:
		for _, fact := range op {
			kinds = plan.SetUnion(kinds, getValueKind(fact.Args[column]))
		}
	case plan.ExternalScan:
		if p.isStaticallyTyped {
			kinds = append(kinds, n.Columns[column].Affinity)
		}
	case plan.Join:
		kinds = append(kinds, p.inferExprKind(n, op.Head[column]))
	case plan.Aggregate:
		kinds = append(kinds, p.inferColumnKinds(n.Inputs[0])[op.GroupColumns[column]])
	default:
		for _, input := range n.Inputs {
			kinds = append(kinds, append(slices.Clip(p.inferColumnKinds(input)), check.NumberAffinity)[column]) // the extra column of WeightToColumn is numeric
		}
	}
	return kinds
}

func (p *printer) inferExprKind(n *plan.Node, expression syntax.Expr) check.Affinity {
	join := n.Op.(plan.Join)
	if constant, ok := expression.(syntax.Const); ok {
		return getValueKind(constant.Value)
	}
	variable, ok := expression.(syntax.Var)
	if !ok {
		name, operands := syntax.SplitOperation(expression)
		return inferResultKind(name, len(operands), func(i int) check.Affinity { return p.inferExprKind(n, operands[i]) })
	}
	if goal, column, found := join.Find(variable.Name); found {
		return p.inferColumnKinds(n.Inputs[goal])[column]
	}
	index := slices.IndexFunc(join.Bindings, func(binding check.Binding) bool { return binding.Variable == variable.Name })
	return p.inferExprKind(n, join.Bindings[index].Expr)
}

func getValueKind(v value.Value) check.Affinity {
	switch {
	case v.IsNumber():
		return check.NumberAffinity
	case v.Kind() == value.TextKind:
		return check.TextAffinity
	}
	return check.AnyAffinity
}

// inferResultKind returns the kind of the operation, cast or function called name, from the kinds of its operands.
func inferResultKind(name string, operands int, kind func(operand int) check.Affinity) check.Affinity {
	if result := check.LookupSignature(name).Result; result != check.AnyAffinity || name == "json_extract" {
		return result
	}
	result := kind(operands - 1)
	for i := range operands - 1 {
		if kind(i) != result && (name != "iif" || i > 0) {
			return check.AnyAffinity
		}
	}
	return result
}
