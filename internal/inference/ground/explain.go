package ground

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/proof"
	formula "github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Reason is one row of an explanation. Every probability is conditioned on the evidence.
type Reason struct {
	Kind string  `json:"kind"` // atom, proof or fact
	Text string  `json:"text"`
	Prob float64 `json:"prob"`
	// IfTrue and IfFalse are, for a fact, the atom's probability conditioned on that fact's truth value.
	IfTrue  *float64 `json:"if_true"`
	IfFalse *float64 `json:"if_false"`
}

// label maps an atom of the ground program to its source.
type label struct {
	*table
	row  int32
	rule *rule // set if the atom is the random choice of an instance of this rule
	// frame is the variable binding of that instance.
	frame []int32
}

// Explain returns the probability of the atom with the arguments args, up to count of its most probable proofs, and up
// to count of the facts that it is most sensitive to.
func Explain(e *executor.Evaluation, query logic.Solve, args []value.Value, count int) ([]Reason, error) {
	keys := make([]plan.Keys, len(args))
	for i := range args {
		keys[i] = plan.Keys{Column: i, Values: args[i : i+1]}
	}
	g := newGrounder(e)
	g.labels = map[formula.Literal]label{}
	if err := g.groundQuery(query, keys); err != nil {
		return nil, err
	}
	goal := append(g.program.Queries, formula.False)[0]
	premises := g.collectPremises()
	logs, err := g.solveLiterals(append(premises, goal))
	if err != nil {
		return nil, err
	}
	reasons := []Reason{{Kind: "atom", Text: pdl.PrintAtom(query.Relation.Name, args), Prob: math.Exp(logs[goal])}}
	if logs[goal] == logspace.Zero {
		return reasons, nil
	}
	facts, err := g.computeSensitivities(goal, premises, logs)
	if err != nil {
		return nil, err
	}
	if _, isFact := g.labels[goal]; !isFact {
		delete(logs, goal)
	}
	proofs, err := g.findProofs(goal, logs, count)
	return slices.Concat(reasons, proofs, facts[:min(count, len(facts))]), err
}

// collectPremises returns the labelled events and the negated literals that rules read.
func (g *grounder) collectPremises() []formula.Literal {
	premises := slices.Collect(maps.Keys(g.labels))
	for _, n := range g.negations {
		for row, atom := range n.demanded.atoms {
			g.labels[atom] = label{table: n.demanded, row: int32(row)}
		}
	}
	for _, r := range g.program.Rules {
		for _, l := range g.program.Body(r) {
			if l.Negated() {
				premises = append(premises, l)
			}
		}
	}
	slices.Sort(premises)
	return slices.Compact(premises)
}

func (g *grounder) solveLiterals(literals []formula.Literal) (map[formula.Literal]float64, error) {
	g.program.Queries = literals
	result, err := g.solveProgram()
	if err != nil {
		return nil, err
	}
	logs := map[formula.Literal]float64{}
	for i, l := range literals {
		logs[l] = result.LogProbs[i]
	}
	return logs, nil
}

// computeSensitivities applies Bayes' rule, so it needs only one more solver pass: the facts conditioned on goal.
func (g *grounder) computeSensitivities(goal formula.Literal, premises []formula.Literal, logs map[formula.Literal]float64) ([]Reason, error) {
	const negligible = 1e-12
	events := slices.DeleteFunc(slices.Clone(premises), func(l formula.Literal) bool {
		return l.Negated() || logs[l] == logspace.Zero || logs[l] > -negligible
	})
	evidence := g.program.Evidence
	g.program.Evidence = append(slices.Clip(evidence), goal)
	conditioned, err := g.solveLiterals(events)
	g.program.Evidence = evidence
	if err != nil {
		return nil, err
	}
	var facts []Reason
	for _, event := range events {
		before, after := logspace.FromLog(logs[event]), logspace.FromLog(conditioned[event])
		ifTrue, ifFalse := min(1, math.Exp(logs[goal]+after.Yes-before.Yes)), min(1, math.Exp(logs[goal]+after.No-before.No))
		if math.Abs(ifTrue-ifFalse) > negligible*(ifTrue+ifFalse) {
			facts = append(facts, Reason{"fact", g.formatLiteral(event), before.Prob(), &ifTrue, &ifFalse})
		}
	}
	computeEffect := func(r Reason) float64 { return math.Abs(*r.IfTrue - *r.IfFalse) }
	slices.SortStableFunc(facts, func(a, b Reason) int { return cmp.Compare(computeEffect(b), computeEffect(a)) })
	return facts, nil
}

// findProofs searches for more than count proofs, because the search assumes independent premises, and then ranks them
// by their exact probability.
func (g *grounder) findProofs(goal formula.Literal, premises map[formula.Literal]float64, count int) ([]Reason, error) {
	const overfetchFactor, searchSteps = 4, 1 << 25
	found, err := proof.Search(g.meter.WithStepLimit(searchSteps), &g.program.Program, premises, goal, overfetchFactor*count)
	if err != nil && !errors.Is(err, budget.ErrExceeded) {
		return nil, err
	}
	atoms := make([]formula.Literal, len(found))
	for i, literals := range found {
		atoms[i] = g.program.NewAtom()
		g.program.Add(atoms[i], logspace.Always, literals...)
	}
	logs, err := g.solveLiterals(atoms)
	if err != nil {
		return nil, err
	}
	var proofs []Reason
	for _, i := range slices.SortedStableFunc(slices.Values(plan.MakeSequence(len(atoms))), func(a, b int) int { return cmp.Compare(logs[atoms[b]], logs[atoms[a]]) }) {
		if logs[atoms[i]] != logspace.Zero && len(proofs) < count {
			texts := make([]string, len(found[i]))
			for j, l := range found[i] {
				texts[j] = g.formatLiteral(l)
			}
			proofs = append(proofs, Reason{Kind: "proof", Text: strings.Join(texts, " & "), Prob: math.Exp(logs[atoms[i]])})
		}
	}
	return proofs, nil
}

func (g *grounder) formatLiteral(l formula.Literal) string {
	if l.Negated() {
		return "!" + g.formatLiteral(l.Not())
	}
	label := g.labels[l]
	if label.rule == nil {
		return g.formatAtom(label.table, label.tuples.row(label.row))
	}
	var body []string
	for _, o := range label.rule.positive {
		body = append(body, g.formatAtom(o.table, plan.Gather(label.frame, o.args)))
	}
	for _, n := range label.rule.negative {
		body = append(body, "!"+g.formatAtom(n.table, plan.Gather(label.frame, n.args)))
	}
	head := g.formatAtom(label.table, label.tuples.row(label.row))
	if body == nil {
		return head
	}
	return "(" + head + " :- " + strings.Join(body, " & ") + ")"
}

func (g *grounder) formatAtom(t *table, tuple []int32) string {
	return pdl.PrintAtom(t.relation.Name, g.decodeTuple(tuple))
}
