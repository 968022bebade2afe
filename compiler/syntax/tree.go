// Package syntax defines the syntax tree that every front end builds, source positions, and the shared lexer core.
package syntax

import (
	"iter"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// Program is a list of statements, by kind, each kind in source order.
type Program struct {
	Includes     []Include
	Uses         []Use
	Options      []Option
	Iterations   []Iteration
	Demands      []Demand
	Facts        []Fact
	Rules        []Rule
	Observations []Observation
	Queries      []Query
	External     []External
	// Model, if set, is the whole program.
	Model *Model
}

// Subgoals yields the subgoals of all rules, observations and queries.
func (p *Program) Subgoals() iter.Seq[Goal] {
	return func(yield func(Goal) bool) {
		yieldAll := func(goals []Goal) bool {
			for _, goal := range goals {
				if !yield(goal) {
					return false
				}
			}
			return true
		}
		for _, rule := range p.Rules {
			if !yieldAll(rule.Body.Goals) {
				return
			}
		}
		for _, observation := range p.Observations {
			if !yield(observation.Goal) || !yieldAll(observation.Body.Goals) {
				return
			}
		}
		for _, query := range p.Queries {
			if !yieldAll(query.Body.Goals) || !yieldAll(query.Selector.Goals) {
				return
			}
		}
	}
}

// Demand declares that the callers of Predicate bind some of its arguments, so that its rules need not.
type Demand struct {
	Pos       Pos
	Predicate string
	IsInput   []bool // for each argument
}

// Iteration evaluates the cycle of Predicate Count times. Inside the cycle, a subgoal on Predicate
// reads the previous step, and step 0 is the predicate Initial.
type Iteration struct {
	Pos                Pos
	Predicate, Initial string
	Count              int
}

// Model is a relational model. Its rules depend on the schema, so they are generated at compile time.
type Model struct {
	File *File
	// Name and Prefix are the program name and view prefix of the installation.
	Name, Prefix string
	// UsesCounting selects the estimator count instead of expectation maximization.
	UsesCounting bool
}

// External is a predicate whose rows come from a relational model's unrolled network, each atom once.
type External struct {
	Predicate string
	Columns   []string
	Certain   bool
}

// Include names a shipped program, or a file relative to the including file.
type Include struct {
	Pos  Pos
	Name string
}

// Use defines a predicate from selected columns of a table.
type Use struct {
	Pos       Pos
	Predicate string
	Columns   []string
	Table     string
	Prob      string // a column, or ""
	Count     string // a column, or ""
	// If HasKey is set, rows that agree on the columns in Key are mutually exclusive.
	HasKey bool
	Key    []string
}

// Fact is one event. It stores values rather than expressions, since a file may have millions of facts.
type Fact struct {
	Pos       Pos
	Predicate string
	Args      []value.Value
	Prob      float64
}

// Rule derives its head from its body.
type Rule struct {
	Pos    Pos
	Weight Expr // a Const, a Var set by the body, or nil
	Head   Goal
	Body   Body
	// Choice is shared by the rules of one annotated disjunction. They have the same
	// body, and each ground instance of it selects at most one of them.
	Choice *Choice
}

// Choice identifies an annotated disjunction.
type Choice struct{ Pos Pos }

// Body is a conjunction.
type Body struct {
	Goals []Goal
	Tests []Expr // comparisons, V = expr among them
}

// IsEmpty reports whether the body has no goal and no test.
func (b Body) IsEmpty() bool { return len(b.Goals)+len(b.Tests) == 0 }

// Goal is an atom with its assumptions.
type Goal struct {
	Pos         Pos
	Predicate   string
	Args        []Expr // each a Var or a Const
	Negated     bool
	Value       *Var        // P in P::goal
	Default     value.Value // P where the atom is absent or 0; NULL without DEFAULT
	Aggregation Assumption
	Estimate    *Estimate
}

// Estimate is the part of a goal after the bar.
type Estimate struct {
	Pos        Pos
	Assumption Assumption // never None: the default is Disjoint
	Key        []Var
}

// Observation is evidence: Goal is true, or false if negated, for every solution of Body.
type Observation struct {
	Pos  Pos
	Goal Goal
	Body Body
}

// Query requests the solutions of a conjunction.
type Query struct {
	Pos  Pos
	Body Body
	// Selector, if it is not empty, lists the atoms to return. Body is then one plain goal.
	Selector Body
}

// Assumption is the keyword of an aggregation or an estimation.
type Assumption string

// The assumptions.
const (
	None        Assumption = ""
	Sum         Assumption = "SUM"
	Disjoint    Assumption = "DISJOINT"
	Independent Assumption = "INDEPENDENT"
	Subsumed    Assumption = "SUBSUMED"
	Prod        Assumption = "PROD"
	Exact       Assumption = "EXACT"
	Expected    Assumption = "EXPECTED"
	TF          Assumption = "TF"
	DF          Assumption = "DF"
	MaxIDF      Assumption = "MAX_IDF"
	SumIDF      Assumption = "SUM_IDF"
	MaxITF      Assumption = "MAX_ITF"
	SumITF      Assumption = "SUM_ITF"
	Rank        Assumption = "RANK"
	Softmax     Assumption = "SOFTMAX"
)

// GroupClauses groups rules by source statement: the heads of one choice form a group, and any other rule is a group of one.
func GroupClauses(rules []Rule) [][]Rule {
	var clauses [][]Rule
	clauseIndexes := map[*Choice]int{}
	for i, rule := range rules {
		if index, seen := clauseIndexes[rule.Choice]; seen {
			clauses[index] = append(clauses[index], rule)
			continue
		}
		if rule.Choice != nil {
			clauseIndexes[rule.Choice] = len(clauses)
		}
		clauses = append(clauses, rules[i:i+1:i+1])
	}
	return clauses
}
