package check

import (
	"fmt"
	"slices"

	"github.com/probrel/probrel/compiler/demand"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// checker records only the first error, since later ones may be its consequences.
type checker struct {
	catalog Catalog
	program Program
	// predicatesByName is keyed by the case-folded name, as SQLite compares view names.
	predicatesByName map[string]*Predicate
	*importState
	isImported map[*Predicate]bool
	// tablePredicates has the tables that rules read by name, without use.
	tablePredicates map[*Table]*Predicate
	hiddenCounts    map[string]int // the number of hidden predicates generated for each role
	// options maps each declared option to a predicate with its one fact.
	options              map[string]*Predicate
	unrolledSubgoalCount int
	err                  error
}

// Check resolves and validates a program whose includes are expanded. It does not modify program.
// With a nil catalog, the only tables are those in `use` statements, with the columns listed there.
func Check(program *syntax.Program, catalog Catalog) (*Program, error) {
	c := newChecker(catalog, &importState{tables: map[string]*Table{}, importedPrograms: map[string]*checker{}})
	if err := c.checkProgram(program); err != nil {
		return nil, err
	}
	return &c.program, nil
}

func newChecker(catalog Catalog, imports *importState) *checker {
	return &checker{
		catalog: catalog, importState: imports, predicatesByName: map[string]*Predicate{}, isImported: map[*Predicate]bool{},
		tablePredicates: map[*Table]*Predicate{}, hiddenCounts: map[string]int{}, options: map[string]*Predicate{},
	}
}

func (c *checker) checkProgram(program *syntax.Program) error {
	if len(program.Includes) > 0 {
		return syntax.Errorf(program.Includes[0].Pos, "include is not available here; paste the program in")
	}
	program, hidden, err := demand.Rewrite(program)
	if err != nil {
		return err
	}
	for _, stage := range []func(*syntax.Program){
		c.declareHeads, c.addExternals, c.addUses, c.addFacts, c.addOptions, c.addRules, c.addObservations, c.addQueries,
		c.unrollIterations, c.stratify, c.checkTypes, c.markInlinedImports,
	} {
		stage(program)
		if c.err != nil {
			return c.err
		}
	}
	for _, name := range hidden {
		c.predicatesByName[foldCase(name)].Hidden = true
	}
	return nil
}

func (c *checker) fail(pos syntax.Pos, format string, args ...any) {
	if c.err == nil {
		c.err = syntax.Errorf(pos, format, args...)
	}
}

func (c *checker) addPredicate(p *Predicate) *Predicate {
	c.program.Predicates = append(c.program.Predicates, p)
	return p
}

// definePredicate returns the predicate called name, and creates it on its first definition.
func (c *checker) definePredicate(pos syntax.Pos, name string, arguments []string) *Predicate {
	p := c.predicatesByName[foldCase(name)]
	if p == nil {
		p = c.addPredicate(&Predicate{Name: name, Pos: pos, Columns: deriveColumnNames(arguments)})
		c.predicatesByName[foldCase(name)] = p
	}
	if p.Name != name {
		c.fail(pos, "%s and %s (%s) would be one view, as SQL ignores case; rename one", name, p.Name, p.Pos)
	}
	c.checkArity(pos, p, len(arguments))
	return p
}

func (c *checker) checkArity(pos syntax.Pos, p *Predicate, arity int) {
	if arity != len(p.Columns) && c.err == nil {
		c.fail(pos, "%s has %s here, but %d at %s; make them agree, or rename one", p.Name, formatArgumentCount(arity), len(p.Columns), p.Pos)
	}
}

func formatArgumentCount(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return fmt.Sprintf("%d arguments", n)
}

func (c *checker) addExternals(program *syntax.Program) {
	for _, external := range program.External {
		c.definePredicate(syntax.Pos{}, external.Predicate, external.Columns).External = &external
	}
}

// addFacts processes consecutive facts of one predicate together, and shares their slice instead of copying it.
func (c *checker) addFacts(program *syntax.Program) {
	for facts := program.Facts; len(facts) > 0 && c.err == nil; {
		first, n := &facts[0], 0
		for ; n < len(facts) && facts[n].Predicate == first.Predicate && len(facts[n].Args) == len(first.Args); n++ {
			if fact := &facts[n]; !isProbability(fact.Prob) {
				c.fail(fact.Pos, "the probability of %s is %v; it must be from 0 to 1", pdl.PrintAtom(fact.Predicate, fact.Args), fact.Prob)
				return
			}
		}
		p := c.definePredicate(first.Pos, first.Predicate, make([]string, len(first.Args)))
		c.checkUnestimated(first.Pos, p)
		p.Hidden = false
		if p.Facts == nil {
			p.Facts = slices.Clip(facts[:n])
		} else {
			p.Facts = append(p.Facts, facts[:n]...)
		}
		facts = facts[n:]
	}
}

func isProbability(x float64) bool { return x >= 0 && x <= 1 }

func (c *checker) checkUnestimated(pos syntax.Pos, p *Predicate) {
	if p.Estimation != syntax.None && c.err == nil {
		c.fail(pos, "%s is estimated by its rules (%s); give these rows another name, and read that in a rule", p.Name, p.Pos)
	}
}

// resolveGoal returns the predicate or table that goal refers to.
func (c *checker) resolveGoal(goal syntax.Goal) *Predicate {
	p := c.predicatesByName[foldCase(goal.Predicate)]
	switch {
	case c.err != nil:
		return nil
	case p == nil:
		return c.resolveTablePredicate(goal)
	case p.Name != goal.Predicate:
		c.fail(goal.Pos, "%s has no fact, rule or table; did you mean %s?", goal.Predicate, p.Name)
	}
	c.checkArity(goal.Pos, p, len(goal.Args))
	return p
}
