package unroll

import (
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/bif"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// ExportNetwork returns a model over one table as the Bayesian network of one row. estimates are the result of Learn,
// and every other CPD is read from its table.
func (m *Model) ExportNetwork(estimates []Estimate) (network *bif.Network, err error) {
	defer recoverFailure(&err)
	m.learner, m.memos = nil, map[any]any{}
	for _, estimate := range estimates {
		memoize(m.memos, estimate.CPD, func() *cpdTable {
			return m.buildCPDTable(estimate.CPD, len(estimate.Rows), func(row, column int) value.Value { return estimate.Rows[row][column] })
		})
	}
	attributes := m.program.Model.Attributes
	variables := make([]*bif.Variable, len(attributes))
	for i, a := range attributes {
		variables[i] = &bif.Variable{Name: a.Column}
		for _, c := range m.getDomain(a) {
			variables[i].States = append(variables[i].States, m.getValue(c).String())
		}
		if variables[i].States == nil {
			raiseError("%s has no values to export; fill in some cells, or remove it from the model", a.Name)
		}
	}
	for i, a := range attributes {
		var terms []term
		for _, p := range a.CPD.Parents {
			terms = append(terms, term{states: m.getDomain(p.Target)})
			variables[i].Parents = append(variables[i].Parents, variables[slices.Index(attributes, p.Target)])
		}
		_, variables[i].Table = tabulateTerms(new(factorBuilder), append(terms, term{states: m.getDomain(a)}), m.loadCPD(a.CPD).getProb)
	}
	return bif.NewNetwork(variables)
}

// CheckExportable fails unless every row of one table is an independent sample of the same acyclic network.
func CheckExportable(model *prm.Model) error {
	const reason = "only an acyclic model over the columns of one table is a Bayesian network, but %s"
	for _, e := range model.Existences {
		return syntax.Errorf(e.CPD.Pos, reason, "this is an exists statement")
	}
	for _, a := range model.Attributes {
		isLocal := func(p *prm.Parent) bool {
			return p.Aggregate == "" && len(p.Segments) == 1 && len(p.Segments[0].Steps) == 0
		}
		switch {
		case a.Entity != model.Attributes[0].Entity:
			return syntax.Errorf(a.CPD.Pos, reason, a.Name+" is in a second table")
		case a.By != nil || a.Support != nil || slices.ContainsFunc(a.CPD.Parents, func(p *prm.Parent) bool { return !isLocal(p) }):
			return syntax.Errorf(a.CPD.Pos, reason, a.Name+" depends on other rows")
		case a.Out != nil:
			return syntax.Errorf(a.CPD.Pos, reason, a.Name+" is on a cycle")
		}
	}
	return nil
}
