package executor

import (
	"cmp"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor/vector"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
	"github.com/probrel/probrel/internal/tolerance"
)

// blockJoin is a join compiled for the layouts of its inputs. A variable with a domain is an axis, and any other
// argument is a label. For each binding of the labels, the join is one elementwise pass over at most two axes,
// or the matrix product of two such passes.
type blockJoin struct {
	goals       []*blockGoal
	head        blockAtom
	headDomains []*Domain // by column
	// rows and cols are the shape of each block of the result.
	rows, cols int
	// isDiagonal is set if the head has the same axis twice. head.axes then has it once.
	isDiagonal bool
	domains    map[string]*Domain
	// labelVariables name the slots of instance.labels.
	labelVariables []string
	labelTests     []equalityTest

	// right is nil unless the join is a product, which sums over innerAxis.
	left, right *pass
	innerAxis   string
}

// blockAtom is the arguments of a goal or a head, divided by layout.
type blockAtom struct {
	labels []syntax.Expr
	axes   []string // in the order of the matrix's axes
}

type blockGoal struct {
	blockAtom
	isNegated bool
	// minCertain is the value from which a negated goal removes a match.
	minCertain float64
	// valueVariable, unless it is "", is bound to the values of the entries.
	valueVariable string
	// The input gets the goal's layout by the selection of a constant on some axes, or else by a conversion.
	selections []plan.Keys
	conversion *conversion
}

// joinKey identifies a join that the executor evaluates for a node.
type joinKey struct {
	node  *plan.Node
	stage joinStage
}

type joinStage uint8

const (
	ownJoin joinStage = iota
	copyRows
	projectRows
	// The stages of a Normalise are each followed by the stage that computes their totals.
	subtractMaximum
	_
	divideByTotal
)

// cachedJoin is the result of newBlockJoin for inputs of the given layouts.
type cachedJoin struct {
	kernel  *blockJoin
	by      tensor.Combiner
	layouts []*Relation // without rows
}

// getBlockJoin is newBlockJoin with a cache.
func (p *parameterizedProgram) getBlockJoin(id joinKey, a *addend, by tensor.Combiner) *blockJoin {
	cached := p.joins[id]
	if cached == nil || cached.by != by || !slices.EqualFunc(cached.layouts, a.relations, haveSameLayout) {
		cached = &cachedJoin{kernel: newBlockJoin(a, by), by: by}
		for _, r := range a.relations {
			cached.layouts = append(cached.layouts, &Relation{hasBlocks: r.hasBlocks, domains: r.domains, view: r.view})
		}
		p.joins[id] = cached
	}
	return cached.kernel
}

func haveSameLayout(a, b *Relation) bool {
	return a.hasBlocks == b.hasBlocks && a.view == b.view && slices.Equal(a.domains, b.domains)
}

// newBlockJoin compiles the join of a, whose matches are combined by by. It returns nil if the matrix kernels cannot evaluate it.
func newBlockJoin(a *addend, by tensor.Combiner) *blockJoin {
	k := &blockJoin{}
	if !k.inferDomains(a) {
		return nil
	}
	var axes []string
	for i, goal := range a.join.Goals {
		g := k.compileGoal(a, i, by)
		if g == nil {
			return nil
		}
		k.goals = append(k.goals, g)
		if !goal.Negated {
			axes, k.labelVariables = plan.SetUnion(axes, g.axes...), plan.SetUnion(k.labelVariables, plan.ListVariables(g.labels...)...)
		}
	}
	var ok bool
	k.headDomains = k.getDomains(a.join.Head)
	k.head, ok = newBlockAtom(a.join.Head, k.headDomains)
	axisColumns, _ := splitColumns(k.headDomains)
	k.isDiagonal = len(axisColumns) == 2 && len(k.head.axes) == 1
	readsComputedLabel := func(g *blockGoal) bool { return !plan.IsSubset(plan.ListVariables(g.labels...), k.labelVariables) }
	if !ok && !k.isDiagonal || readsComputedLabel(&blockGoal{blockAtom: k.head}) || slices.ContainsFunc(k.goals, readsComputedLabel) {
		return nil
	}
	k.rows, k.cols = getShape(plan.Gather(k.headDomains, axisColumns))
	join := a.join
	k.labelTests = extractEqualityTests(&join, isConstantOrAmong(k.labelVariables))
	if len(axes) > 2 {
		if len(axes) > 3 || len(k.head.axes) < 2 || by != tensor.Sum || !k.compileProduct(join, plan.SetDifference(axes, k.head.axes)[0]) {
			return nil
		}
		return k
	}
	if len(k.head.axes) == 2 {
		axes = k.head.axes
	}
	k.left = k.compilePass(axes, plan.MakeSequence(len(k.goals)), join, len(k.head.axes) < 2)
	if k.left == nil {
		return nil
	}
	k.left.isExists = by == tensor.Exists
	if len(k.head.axes) == 2 && by == tensor.Sum {
		k.left.scaling = k.compileScaling(join)
	}
	return k
}

// inferDomains gives each variable the domain that a positive goal has for it.
// It returns false if no such goal has block layout, or if two disagree.
func (k *blockJoin) inferDomains(a *addend) bool {
	for i, goal := range a.join.Goals {
		if goal.Negated || !a.relations[i].hasBlocks {
			continue
		}
		if k.domains == nil {
			k.domains = map[string]*Domain{}
		}
		for column, domain := range a.relations[i].domains {
			if variable, ok := goal.Args[column].(syntax.Var); ok && domain != nil {
				if cmp.Or(k.domains[variable.Name], domain) != domain {
					return false
				}
				k.domains[variable.Name] = domain
			}
		}
	}
	return k.domains != nil
}

func (k *blockJoin) getDomains(args []syntax.Expr) []*Domain {
	domains := make([]*Domain, len(args))
	for i, arg := range args {
		if variable, ok := arg.(syntax.Var); ok {
			domains[i] = k.domains[variable.Name]
		}
	}
	return domains
}

// newBlockAtom returns false if args are not those of a matrix: they have over two axes, or one axis twice.
func newBlockAtom(args []syntax.Expr, domains []*Domain) (blockAtom, bool) {
	axes, labels := splitColumns(domains)
	atom := blockAtom{labels: plan.Gather(args, labels), axes: plan.ListVariables(plan.Gather(args, axes)...)}
	return atom, len(axes) <= 2 && len(atom.axes) == len(axes)
}

// compileGoal returns nil if the goal with the given index is unsupported.
func (k *blockJoin) compileGoal(a *addend, index int, by tensor.Combiner) *blockGoal {
	goal, relation := a.join.Goals[index], a.relations[index]
	g := &blockGoal{isNegated: goal.Negated}
	layout := conversion{columns: plan.MakeSequence(len(goal.Args)), valueColumn: -1, by: by}
	switch {
	case relation.hasValueColumn:
		layout.valueColumn, layout.columns = len(goal.Args)-1, layout.columns[:len(goal.Args)-1]
	case !relation.hasBlocks && !goal.Negated:
		layout.columns, layout.valueColumn = k.selectColumns(a, index)
	}
	if goal.Negated {
		layout.by, g.minCertain = tensor.Sum, 1-tolerance.Complement
		if a.inputs[index].Score {
			g.minCertain = 1 - tolerance.Rounding
		}
	}
	if layout.valueColumn >= 0 {
		variable, ok := goal.Args[layout.valueColumn].(syntax.Var)
		if !ok || goal.Negated || countArguments(a.join, variable.Name) > 1 {
			return nil
		}
		g.valueVariable = variable.Name
	}
	args := plan.Gather(goal.Args, layout.columns)
	layout.domains = k.getDomains(args)
	selected := slices.Clone(relation.domains)
	for column, domain := range relation.domains {
		if constant, ok := goal.Args[column].(syntax.Const); ok && domain != nil {
			g.selections, selected[column] = append(g.selections, plan.Keys{Column: column, Values: []value.Value{constant.Value}}), nil
		}
	}
	if !relation.hasBlocks || !slices.Equal(selected, layout.domains) {
		g.selections, g.conversion = nil, &layout
	}
	var ok bool
	g.blockAtom, ok = newBlockAtom(args, layout.domains)
	if !ok {
		return nil
	}
	return g
}

// selectColumns returns the columns that the join needs from a positive goal whose input has coordinate layout.
// One column that only expressions read, such as a table's numeric column, becomes the values of the entries.
func (k *blockJoin) selectColumns(a *addend, index int) (columns []int, valueColumn int) {
	operands, args := plan.ListVariables(a.join.Expressions()...), a.join.Goals[index].Args
	canHaveValues := a.inputs[index].Certain && slices.ContainsFunc(k.getDomains(args), func(domain *Domain) bool { return domain != nil })
	valueColumn = -1
	for column, arg := range args {
		variable, isVariable := arg.(syntax.Var)
		switch isPrivate := isVariable && countArguments(a.join, variable.Name) == 1; {
		case isPrivate && !slices.Contains(operands, variable.Name):
		case isPrivate && canHaveValues && valueColumn < 0:
			valueColumn = column
		default:
			columns = append(columns, column)
		}
	}
	return columns, valueColumn
}

// countArguments counts the occurrences of variable in the head and the goals of join.
func countArguments(join plan.Join, variable string) int {
	args := slices.Clone(join.Head)
	for _, goal := range join.Goals {
		args = append(args, goal.Args...)
	}
	return len(slices.DeleteFunc(syntax.ListVars(args...), func(v syntax.Var) bool { return v.Name != variable }))
}

// compileProduct handles  h(I, J) :- left(I, K) & right(K, J), where K is inner. It returns false for any other shape.
func (k *blockJoin) compileProduct(join plan.Join, inner string) bool {
	k.innerAxis = inner
	// The side with the smaller outer axis is first, and is assigned every goal that fits both sides.
	outer := slices.Clone(k.head.axes)
	slices.SortStableFunc(outer, func(a, b string) int { return cmp.Compare(k.domains[a].Size, k.domains[b].Size) })
	operands := [][]string{k.labelVariables, k.labelVariables}
	for _, g := range k.goals {
		if plan.IsSubset(outer, g.axes) {
			return false
		}
		for side := range outer {
			if !slices.Contains(g.axes, outer[1-side]) {
				operands[side] = plan.SetUnion(operands[side], slices.Concat(g.axes, []string{g.valueVariable})...)
			}
		}
	}
	parts, unassigned, ok := join.AssignExpressions(operands)
	if !ok || len(unassigned) > 0 {
		return false
	}
	passes := make([]*pass, 2)
	for side, axis := range outer {
		var goals []int
		for i, g := range k.goals {
			isShared := len(plan.SetIntersection(g.axes, outer)) == 0
			if slices.Contains(g.axes, axis) || isShared && (side == 0 || slices.Contains(plan.ListVariables(parts[side].Expressions()...), g.valueVariable)) {
				goals = append(goals, i)
			}
		}
		passes[side] = k.compilePass([]string{axis, inner}, goals, parts[side], true)
	}
	if outer[0] != k.head.axes[0] {
		slices.Reverse(passes)
	}
	k.left, k.right = passes[0], passes[1]
	return k.left != nil && k.right != nil
}

// compilePass returns the pass over axes that multiplies the given goals and applies the expressions of join, or nil.
// If canReorder is set, the pass takes the order of its axes from a goal, so that the goal need not be transposed.
func (k *blockJoin) compilePass(axes []string, goals []int, join plan.Join, canReorder bool) *pass {
	p := &pass{axes: slices.Clone(axes), goalIndexes: goals, goals: plan.Gather(k.goals, goals)}
	if index := slices.IndexFunc(p.goals, func(g *blockGoal) bool { return len(g.axes) == 2 }); canReorder && index >= 0 {
		p.axes = p.goals[index].axes
	} else if canReorder {
		slices.SortStableFunc(p.axes, func(a, b string) int { return cmp.Compare(k.domains[a].Rank, k.domains[b].Rank) })
	}
	domains := k.getDomains(plan.NewVariables(p.axes...))
	p.rows, p.cols = getShape(domains)
	if len(domains) == 2 && domains[0] == domains[1] {
		for _, test := range extractEqualityTests(&join, isConstantOrAmong(p.axes)) {
			if len(plan.ListVariables(test.left, test.right)) < 2 {
				return nil
			}
			p.diagonalTests = append(p.diagonalTests, test.isEqual)
		}
	}
	if join.Weight == nil && !join.HasExpressions() {
		return p
	}
	var inputs []vector.Input
	for _, name := range plan.ListVariables(join.Expressions()...) {
		source := operandSource{goal: slices.IndexFunc(p.goals, func(g *blockGoal) bool { return g.valueVariable == name }), label: slices.Index(k.labelVariables, name)}
		switch {
		case source.goal >= 0:
			inputs, p.operands = append(inputs, vector.Input{Name: name, IsReal: p.goals[source.goal].conversion == nil}), append(p.operands, source)
		case source.label >= 0:
			inputs, p.operands = append(inputs, vector.Input{Name: name}), append(p.operands, source)
		case k.domains[name] != nil:
			return nil
		}
	}
	p.formula = vector.Compile(join, inputs)
	if p.formula == nil {
		return nil
	}
	return p
}
