package prm

import (
	"slices"

	"github.com/probrel/probrel/internal/graph"
)

// listDependencies returns the attributes whose cells determine the value of p.
func (p *Parent) listDependencies() []*Attribute {
	var dependencies []*Attribute
	for _, segment := range p.Segments[:len(p.Segments)-1] {
		dependencies = append(dependencies, segment.Key)
	}
	if p.Target != nil {
		dependencies = append(dependencies, p.Target)
	}
	return dependencies
}

// ListDependencies returns the attributes whose unobserved cells the distribution of a reads.
func (a *Attribute) ListDependencies() []*Attribute {
	var dependencies []*Attribute
	if a.By != nil {
		dependencies = append(dependencies, a.By)
	}
	for _, parent := range a.CPD.Parents {
		dependencies = append(dependencies, parent.listDependencies()...)
	}
	return dependencies
}

// splitCycles gives each attribute that depends on itself a CPD without its cyclic parents. Whether a cell is on a
// cycle depends on the rows. A support creates no cycle, since it reads only observed cells.
func (r *resolver) splitCycles() {
	indexes := map[*Attribute]int32{}
	for i, a := range r.Attributes {
		indexes[a] = int32(i)
	}
	component := graph.GroupBy(len(r.Attributes), func(add func(from, to int32)) {
		for _, a := range r.Attributes {
			for _, dependency := range a.ListDependencies() {
				add(indexes[a], indexes[dependency])
			}
		}
	}).Components()
	for _, a := range r.Attributes {
		isCyclic := func(dependency *Attribute) bool { return component[indexes[dependency]] == component[indexes[a]] }
		acyclicParents := slices.DeleteFunc(slices.Clone(a.CPD.Parents), func(p *Parent) bool { return slices.ContainsFunc(p.listDependencies(), isCyclic) })
		switch onCycle := len(acyclicParents) < len(a.CPD.Parents); {
		case a.By != nil && (onCycle || isCyclic(a.By)):
			raiseError(a.pos, "the reference %s is chosen by a column that depends on it; drop one of those dependencies", a.Name)
		case onCycle:
			a.Out = r.newCPD(a.pos, string(a.Posterior)+"_out")
			a.Out.Parents = acyclicParents
		}
	}
}
