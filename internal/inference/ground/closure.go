package ground

import (
	"slices"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
)

// linearizeClauses returns the clauses of r, with p(X, Z) :- p(X, Y) & p(Y, Z) rewritten to linear recursion. The
// rewrite has the same model in every world, far fewer instances, and a form that the frontier solver supports. The
// recursion starts from the path's end if only that column is in bound.
func linearizeClauses(r *logic.Relation, bound []int) []*logic.Clause {
	if len(r.Cycle) != 1 {
		return r.Clauses
	}
	clauseIndex := slices.IndexFunc(r.Clauses, func(c *logic.Clause) bool { return findPathColumns(r, c) != nil })
	if clauseIndex < 0 {
		return orientRecursion(r, bound)
	}
	endColumns, head := findPathColumns(r, r.Clauses[clauseIndex]), r.Clauses[clauseIndex].Head
	from, to := endColumns[0], endColumns[1]
	base := &logic.Relation{Name: r.Name, Columns: r.Columns}
	step := &logic.Relation{Name: r.Name, Columns: r.Columns, Clauses: []*logic.Clause{newCopyClause(base, head, head)}}
	for i, c := range r.Clauses {
		switch {
		case i == clauseIndex:
		case !slices.ContainsFunc(c.Positive, func(a logic.Atom) bool { return a.Relation == r }):
			base.Clauses = append(base.Clauses, c)
		case isSelfJoin(r, c, 1) && slices.Equal(listVariables(c.Positive[0].Args), listVariables(swapArguments(c.Head, from, to))):
			step.Clauses = append(step.Clauses, newCopyClause(base, head, swapArguments(head, from, to)))
		default:
			return r.Clauses
		}
	}
	if len(base.Clauses) == 0 {
		return r.Clauses
	}
	if slices.Contains(bound, to) && !slices.Contains(bound, from) {
		to = from
	}
	recursive := *r.Clauses[clauseIndex]
	recursive.Positive = slices.Clone(recursive.Positive)
	for i, atom := range recursive.Positive {
		if listVariables(atom.Args)[to] == listVariables(head)[to] {
			recursive.Positive[i].Relation = step
		}
	}
	return []*logic.Clause{newCopyClause(step, head, head), &recursive}
}

// orientRecursion converts between p(X, Z) :- e(X, Y) & p(Y, Z) and its left-recursive form if e is at the only bound
// end, where the clause as written would derive the paths from every intermediate node. The other clause must be p(X,
// Y) :- e(X, Y).
func orientRecursion(r *logic.Relation, bound []int) []*logic.Clause {
	clauseIndex := slices.IndexFunc(r.Clauses, func(c *logic.Clause) bool { return isPureJoin(c, 1) && c.Positive[0].Relation != r })
	if clauseIndex < 0 || len(r.Clauses) != 2 || !isPureJoin(r.Clauses[1-clauseIndex], 2) {
		return r.Clauses
	}
	base, recursive := r.Clauses[clauseIndex], *r.Clauses[1-clauseIndex]
	clauseIndex = slices.IndexFunc(recursive.Positive, func(a logic.Atom) bool { return isRenaming(base.Positive[0], a) })
	if clauseIndex < 0 {
		return r.Clauses
	}
	step, rest, slots := recursive.Positive[clauseIndex], recursive.Positive[1-clauseIndex], plan.FindPositions(base.Positive[0].Args, listVariables(base.Head))
	first := logic.Atom{Relation: r, Args: plan.Gather(step.Args, slots)}
	recursive.Positive = []logic.Atom{first, rest}
	endColumns := plan.SetIntersection(findPathColumns(r, &recursive), bound)
	if len(endColumns) != 1 || listVariables(first.Args)[endColumns[0]] != listVariables(recursive.Head)[endColumns[0]] ||
		len(plan.SetIntersection(listVariables(step.Args), recursive.Variables())) != len(slots) { // The step's other variables must be local to it.
		return r.Clauses
	}
	step.Args = slices.Clone(step.Args)
	for i, arg := range step.Args {
		if v, ok := arg.(syntax.Var); ok && slices.Contains(listVariables(first.Args), v.Name) {
			step.Args[i] = rest.Args[plan.FindPosition(first.Args, v.Name)]
		}
	}
	recursive.Positive[1] = step
	return []*logic.Clause{base, &recursive}
}

// isRenaming reports whether two atoms differ only in the names of their variables.
func isRenaming(a, b logic.Atom) bool {
	computeShape := func(terms []syntax.Expr) (shape []any) {
		for _, term := range terms {
			if constant, ok := term.(syntax.Const); ok {
				shape = append(shape, constant.Value.Key())
			} else {
				shape = append(shape, plan.FindPosition(terms, term.(syntax.Var).Name))
			}
		}
		return shape
	}
	return a.Relation == b.Relation && slices.Equal(computeShape(a.Args), computeShape(b.Args))
}

// findPathColumns returns the start and end columns if c only concatenates two paths of r, and otherwise nil. The other
// columns are equal in all three atoms.
func findPathColumns(r *logic.Relation, c *logic.Clause) []int {
	if !isSelfJoin(r, c, 2) || len(c.Variables()) != len(c.Head)+1 {
		return nil
	}
	head := listVariables(c.Head)
	var joinColumns []int
	for _, atom := range c.Positive {
		args := listVariables(atom.Args)
		differing := slices.DeleteFunc(plan.MakeSequence(len(head)), func(column int) bool { return args[column] == head[column] })
		if len(differing) != 1 || slices.Contains(head, args[differing[0]]) || slices.Contains(joinColumns, differing[0]) {
			return nil
		}
		joinColumns = append(joinColumns, differing[0])
	}
	slices.Sort(joinColumns)
	return joinColumns
}

// isSelfJoin reports whether the body of c is exactly goalCount atoms of r, each with distinct variables.
func isSelfJoin(r *logic.Relation, c *logic.Clause, goalCount int) bool {
	return isPureJoin(c, goalCount) && !slices.ContainsFunc(c.Positive, func(a logic.Atom) bool { return a.Relation != r || !plan.AreDistinctVariables(a.Args) })
}

// isPureJoin reports whether the body of c is exactly goalCount positive atoms, and its head has distinct variables.
func isPureJoin(c *logic.Clause, goalCount int) bool {
	return len(c.Positive) == goalCount && len(c.Negative)+len(c.Tests)+len(c.Bindings) == 0 && c.Weight == nil && plan.AreDistinctVariables(c.Head)
}

func listVariables(terms []syntax.Expr) []string { return plan.ListVariables(terms...) }

func swapArguments(args []syntax.Expr, i, j int) []syntax.Expr {
	args = slices.Clone(args)
	args[i], args[j] = args[j], args[i]
	return args
}

func newCopyClause(r *logic.Relation, head, args []syntax.Expr) *logic.Clause {
	return &logic.Clause{Head: head, Positive: []logic.Atom{{Relation: r, Args: args}}}
}
