package reference

import (
	"github.com/probrel/probrel/compiler/check"
)

// deriveExpectedRows returns a row for each ground instance of the rules of p, weighted by the probability of its body.
func (e *evaluator) deriveExpectedRows(p *check.Predicate, level int, evidence []literal) []row {
	rows := listNonZeroRows(newEvents(func() []row { return e.listStoredRows(p) }), nil)
	for _, rule := range p.Rules {
		for _, d := range e.join(p, rule, listAtomRows) {
			in := instance{weight: 1, proof: proof{body: e.groundNegations(p, rule, d.bindings)}}
			for _, r := range d.rows {
				in.proof.body = append(in.proof.body, literal{r.atom, true})
			}
			body := &atom{level: level, proofs: []proof{in.proof}}
			if in.hasScore() {
				body = &atom{score: in.computeProduct()}
			}
			if probability := body.computeValue(evidence); probability != 0 {
				rows = append(rows, row{args: d.bindings.evalAll(rule.Head), weight: probability * d.bindings.evalWeight(rule), count: 1})
			}
		}
	}
	return rows
}
