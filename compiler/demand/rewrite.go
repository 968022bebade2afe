package demand

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
)

type rewriter struct {
	modes   modes
	program syntax.Program
	// isDefined has the case-folded name of every predicate.
	isDefined map[string]bool
	// hidden lists the predicates that get no view.
	hidden       []string
	demandNames  map[signature]string
	supportNames map[string]string
	dependencies
	err error
}

// Rewrite returns program without demand statements, and the predicates that must not have a view. Each rule that needs
// its inputs reads them from a predicate p/demand, which has the inputs of all calls of p.
func Rewrite(program *syntax.Program) (rewritten *syntax.Program, hidden []string, err error) {
	if len(program.Demands) == 0 {
		return program, nil, nil
	}
	r := &rewriter{
		modes: newModes(program.Demands), program: *program, isDefined: map[string]bool{},
		demandNames: map[signature]string{}, supportNames: map[string]string{},
	}
	r.program.Demands, r.program.Rules = nil, nil
	r.program.Facts, r.program.Uses = slices.Clip(program.Facts), slices.Clip(program.Uses)
	r.indexDefinitions(program)
	for _, declaration := range program.Demands {
		r.declareDemand(declaration)
	}
	var calls []call
	for _, clause := range syntax.GroupClauses(program.Rules) {
		calls = append(calls, r.rewriteClause(clause)...)
	}
	for _, observation := range program.Observations {
		calls = append(calls, r.listRootCalls(observation.Body, observation.Goal)...)
	}
	for _, query := range program.Queries {
		calls = append(calls, r.listRootCalls(syntax.Body{
			Goals: query.Selector.Goals, Tests: slices.Concat(query.Body.Tests, query.Selector.Tests),
		}, query.Body.Goals...)...)
	}
	r.analyseDependencies()
	for _, c := range calls {
		r.addDemandRule(r.newDemandGoal(c.goal), r.relaxBody(c.prefix))
	}
	r.definePendingSupports()
	return &r.program, r.hidden, r.err
}

func (r *rewriter) reserveName(name string) string {
	for r.isDefined[strings.ToLower(name)] {
		name += "_"
	}
	r.isDefined[strings.ToLower(name)], r.hidden = true, append(r.hidden, name)
	return name
}

func (r *rewriter) declareDemand(declaration syntax.Demand) {
	declared := signature{declaration.Predicate, len(declaration.IsInput)}
	index := slices.IndexFunc(r.rulesByHead[declared.name], func(rule syntax.Rule) bool { return getSignature(rule.Head) == declared })
	switch {
	case index < 0:
		r.fail(declaration.Pos, "%s has no rule with %d arguments", declared.name, declared.arity)
	case r.demandNames[declared] != "":
		r.fail(declaration.Pos, "%s already has a demand statement; remove one", declared.name)
	case r.rulesByHead[declared.name][index].Head.Estimate != nil:
		r.fail(declaration.Pos, "%s is an estimate, which needs all its rows; remove this statement", declared.name)
	default:
		r.hidden = append(r.hidden, declared.name)
		r.demandNames[declared] = r.reserveName(declared.name + "/demand")
		// This rule never fires. It defines the predicate even if nothing calls it.
		zeros := slices.Repeat([]syntax.Expr{syntax.NewInteger(declaration.Pos, 0)}, declared.arity)
		head := r.newDemandGoal(syntax.Goal{Pos: declaration.Pos, Predicate: declared.name, Args: zeros})
		r.addDemandRule(head, syntax.NewConstantBody(declaration.Pos, false))
	}
}

func (r *rewriter) fail(pos syntax.Pos, format string, args ...any) {
	r.err = cmp.Or(r.err, syntax.Errorf(pos, format, args...))
}

func (r *rewriter) newDemandGoal(goal syntax.Goal) syntax.Goal {
	return syntax.Goal{Pos: goal.Pos, Predicate: r.demandNames[getSignature(goal)], Args: r.modes.selectInputs(goal)}
}

// addDemandRule uses EXACT, so that a bag counts an input once however many calls have it.
func (r *rewriter) addDemandRule(head syntax.Goal, body syntax.Body) {
	head.Aggregation = syntax.Exact
	r.program.Rules = append(r.program.Rules, syntax.Rule{Pos: head.Pos, Head: head, Body: body})
}

// rewriteClause adds the rules of clause, and returns its calls.
func (r *rewriter) rewriteClause(clause []syntax.Rule) []call {
	s, usesInputs := r.modes.scheduleClause(clause)
	r.checkCalls(s)
	var guard []syntax.Goal
	if usesInputs {
		guard = append(guard, r.addGuard(clause))
	}
	for _, rule := range clause {
		rule.Body.Goals = slices.Concat(guard, rule.Body.Goals)
		r.program.Rules = append(r.program.Rules, rule)
	}
	for i := range s.calls {
		s.calls[i].prefix.Goals = slices.Concat(guard, s.calls[i].prefix.Goals)
	}
	return s.calls
}

// addGuard returns the goal that binds the inputs of clause. The heads of a choice must share one.
func (r *rewriter) addGuard(clause []syntax.Rule) syntax.Goal {
	first := clause[0].Head
	if len(clause) == 1 {
		return r.newDemandGoal(first)
	}
	guard := syntax.Goal{Pos: first.Pos, Predicate: r.reserveName(first.Predicate + "/choice"), Args: r.modes.listSharedInputs(clause)}
	for _, rule := range clause {
		r.addDemandRule(guard, syntax.Body{Goals: []syntax.Goal{r.newDemandGoal(rule.Head)}})
	}
	return guard
}

// listRootCalls returns the calls of an observation or a query, which consists of body and then goals.
func (r *rewriter) listRootCalls(body syntax.Body, goals ...syntax.Goal) []call {
	s := r.modes.scheduleBody(syntax.Body{Goals: slices.Concat(body.Goals, goals), Tests: body.Tests}, nil)
	r.checkCalls(s)
	return s.calls
}

func (r *rewriter) checkCalls(s *schedule) {
	for _, goal := range s.pending.Goals {
		for i, isInput := range r.modes[getSignature(goal)] {
			if isInput && !s.bound.containsAll(goal.Args[i]) {
				r.fail(goal.Args[i].Position(), "argument %d of %s is an input, but is unbound here; pass a constant, or bind it by another subgoal", i+1, goal.Predicate)
			}
		}
	}
	for _, c := range s.calls {
		if c.goal.Estimate != nil {
			r.fail(c.goal.Pos, "%s has only the atoms that are demanded, so it cannot be estimated; read it in a rule, and estimate that", c.goal.Predicate)
		}
	}
}
