package reference

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/syntax"
)

// bagReader returns the rows of a relation, either prior or conditioned on the evidence.
type bagReader func(*relation) []row

// getEvidence returns the evidence that the assumptions and values in the rules of p are conditioned on.
func (e *evaluator) getEvidence(p *check.Predicate) []literal {
	if e.observed[p] {
		return nil
	}
	return e.evidence()
}

func (e *evaluator) newBagReader(p *check.Predicate) bagReader {
	return func(r *relation) []row { return e.readBag(r, e.getEvidence(p)) }
}

func (e *evaluator) readBag(r *relation, evidence []literal) []row {
	switch {
	case evidence == nil:
	case r.isExact:
		return listNonZeroRows(r, evidence)
	case e.isLogicalAncestor[r]:
		return rescaleBag(r, evidence)
	case r.derive != nil:
		return r.derive(evidence)
	}
	return r.bag()
}

// rescaleBag multiplies each row of r by P(atom | evidence) / P(atom), and removes the rows of impossible atoms.
func rescaleBag(r *relation, evidence []literal) []row {
	ratios := map[string]float64{}
	for _, a := range r.atoms() {
		if posterior := a.computeValue(evidence); posterior != 0 {
			ratios[formatAtom("atom", a.args)] = posterior / a.computeValue(nil)
		}
	}
	var rows []row
	for _, prior := range r.bag() {
		if ratio, isPossible := ratios[prior.formatName()]; isPossible {
			prior.weight *= ratio
			rows = append(rows, prior)
		}
	}
	return rows
}

// markLogicalAncestors marks p and the predicates that it reads without an assumption or a value variable.
func (e *evaluator) markLogicalAncestors(p *check.Predicate) {
	isLogical := func(aggregation syntax.Assumption) bool {
		return aggregation == syntax.None || aggregation == syntax.Exact
	}
	if e.isLogicalAncestor[e.relations[p]] {
		return
	}
	e.isLogicalAncestor[e.relations[p]] = true
	if !isLogical(p.Aggregation) || p.Estimation != syntax.None {
		return
	}
	for _, rule := range p.Rules {
		for _, goal := range slices.Concat(rule.Positive, rule.Negative) {
			if isLogical(goal.Aggregation) && goal.Estimate == nil && goal.Value == nil {
				e.markLogicalAncestors(goal.Target)
			}
		}
	}
}
