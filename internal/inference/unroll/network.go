package unroll

import (
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// network is the model unrolled over the rows.
type network struct {
	*Model
	factorBuilder
	meanField
	// direction is 0 in B_x, where dependencies run along a support's links, and 1 in B_y.
	direction int
	cache     map[any]any
	// parameters has, for each factor of a learned CPD, the parameter index of each entry.
	parameters [][]int32
}

func (m *Model) unrollNetwork(direction int, beliefs map[factor.Var][]float64) *network {
	n := &network{Model: m, meanField: meanField{beliefs: beliefs}, direction: direction, cache: map[any]any{}}
	for _, a := range m.program.Model.Attributes {
		if a.By == nil {
			n.addAttribute(a)
		} else {
			n.addReference(a)
		}
	}
	for _, e := range m.program.Model.Existences {
		n.addExistence(e)
	}
	return n
}

// attributeNodes maps the cells of an attribute to variables.
type attributeNodes struct {
	cells, domain []code
	// vars has the variable of each unobserved cell. On a cycle that is its [in] node, and the next variable is its
	// [out] node.
	vars   []factor.Var
	cycles cycleIDs
}

func (n *network) getNodes(a *prm.Attribute) *attributeNodes {
	return memoize(n.cache, a, func() *attributeNodes {
		nodes := &attributeNodes{cells: n.loadColumn(a).cells, domain: n.getDomain(a), cycles: n.findCycles()[a]}
		if len(nodes.domain) == 0 && len(nodes.cells) > 0 {
			raiseError("%s is empty, as %s or a parent of it had no known cell; fill some in and run the model again, or add rows to that table", a.CPD.Table, a.Name)
		}
		// A value that was inserted after learning has no probability, so its cell is treated as unobserved.
		observed, isListed := nodes.cells, map[code]bool{unknown: true}
		for _, c := range nodes.domain {
			isListed[c] = true
		}
		if slices.ContainsFunc(n.loadColumn(a).values, func(c code) bool { return !isListed[c] }) {
			nodes.cells = slices.Clone(observed)
			for row, cell := range observed {
				if !isListed[cell] {
					nodes.cells[row] = unknown
				}
			}
		}
		nodes.vars = make([]factor.Var, len(nodes.cells))
		for row, cell := range nodes.cells {
			if cell != unknown {
				continue
			}
			nodes.vars[row] = n.AddVar(len(nodes.domain))
			if nodes.cycles.getCycle(int32(row)) != noCycle {
				n.AddVar(len(nodes.domain))
			}
			if observed[row] != unknown {
				n.markApproximate(nodes.getTerm(noCycle, int32(row)))
				n.markApproximate(nodes.getTerm(nodes.cycles.getCycle(int32(row)), int32(row)))
			}
		}
		return nodes
	})
}

// getTerm returns the cell in row as it is read by a cell on the given cycle.
func (s *attributeNodes) getTerm(cycle, row int32) term {
	switch {
	case s.cells[row] != unknown:
		return term{constant: s.cells[row]}
	case cycle != noCycle && cycle == s.cycles.getCycle(row):
		return term{states: s.domain, v: s.vars[row] + 1}
	}
	return term{states: s.domain, v: s.vars[row]}
}

// parentReader returns the value of a parent for row, whose cell is on the given cycle or on noCycle.
type parentReader func(cycle, row int32) term

// newFamilyReader returns a function that lists the terms of parents for a row. Each list is valid until the next call.
func (n *network) newFamilyReader(cpd *prm.CPD, parents []*prm.Parent) func(cycle, row int32) []term {
	readers, terms := make([]parentReader, len(parents)), make([]term, len(parents), len(parents)+1)
	for i, p := range parents {
		column := getFirstParentColumn(cpd) + slices.Index(cpd.Parents, p)
		readers[i] = n.newParentReader(n.loadChain(p), n.loadCPD(cpd).listed[column])
	}
	return func(cycle, row int32) []term {
		for i, read := range readers {
			terms[i] = read(cycle, row)
		}
		return terms
	}
}

func (n *network) newParentReader(c *chain, listed []code) parentReader {
	switch {
	case c.Target == nil:
		return func(_, row int32) term { return term{constant: n.encodeRowCount(c, len(c.pairs[0].Items(row)))} }
	case c.Aggregate == "":
		return n.newSegmentReader(c, 0)
	}
	target, source := n.getNodes(c.Target), n.newAggregateSource(c.Parent, n.getDomain(c.Target))
	n.checkAggregate(c.Parent, target.domain)
	var cells []term
	return func(cycle, row int32) term {
		cells = cells[:0]
		for _, other := range c.pairs[0].Items(row) {
			cell := target.getTerm(cycle, other)
			switch {
			case source.shared != nil:
			case cell.isVariable():
				cell.states = source.states
				n.markApproximate(cell)
			default:
				cell.constant = source.cells[other]
			}
			cells = append(cells, cell)
		}
		return n.addAggregate(source.getAggregator(cells), cells, listed)
	}
}

// newSegmentReader returns a reader for a parent with no aggregate, starting at the segment first.
func (n *network) newSegmentReader(c *chain, first int) parentReader {
	target := n.getNodes(c.Target)
	return func(cycle, row int32) term {
		switch reached, segment := c.followSegments(first, row); {
		case len(reached) == 0:
			return term{constant: none}
		case segment < len(c.keys):
			return n.readThroughReference(c, segment, cycle, reached[0])
		default:
			return target.getTerm(cycle, reached[0])
		}
	}
}

func (n *network) addAttribute(a *prm.Attribute) {
	if len(n.getDomain(a)) == 0 && !n.hasDependents(a) {
		return
	}
	nodes, readParents, table := n.getNodes(a), n.newFamilyReader(a.CPD, a.CPD.Parents), n.loadCPD(a.CPD)
	support := n.newSupportNetwork(a)
	n.forEachRow(len(nodes.cells), func(row int32) {
		terms := append(readParents(nodes.cycles.getCycle(row), row), nodes.getTerm(noCycle, row))
		if support != nil {
			n.requirePossible(a, row, support.addCell(row, terms))
		} else {
			n.requirePossible(a, row, n.addCPDFactor(table, terms, true))
		}
	})
	if a.Out == nil {
		return
	}
	readParents, table = n.newFamilyReader(a.Out, a.Out.Parents), n.loadCPD(a.Out)
	n.forEachRow(len(nodes.cells), func(row int32) {
		switch cycle := nodes.cycles.getCycle(row); {
		case nodes.cells[row] == unknown && cycle != noCycle:
			n.requirePossible(a, row, n.addCPDFactor(table, append(readParents(noCycle, row), nodes.getTerm(cycle, row)), true))
		case nodes.cells[row] != unknown && table.learned != nil:
			// An observed [out] node has no factor, which would count the cell as evidence twice.
			n.addCountedCase(table.learned, append(readParents(noCycle, row), nodes.getTerm(cycle, row)))
		}
	})
}

// addCPDFactor adds the factor of table over terms, which are the parents and then the child. It reports whether any
// entry is nonzero. conditional is as for addFactor.
func (n *network) addCPDFactor(table *cpdTable, terms []term, conditional bool) bool {
	if table.learned == nil {
		return n.addFactor(terms, conditional, table.getProb)
	}
	n.addLearnedFactor(table.learned, terms, conditional)
	return true
}

func (n *network) requirePossible(a *prm.Attribute, row int32, possible bool) {
	if !possible {
		raiseError("the value of %s in the row %s has probability 0 in %s; correct the cell or the table",
			a.Name, host.FormatLiteral(n.loadEntity(a.Entity).getID(row)), formatTableNames(a))
	}
}
