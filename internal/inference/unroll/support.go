package unroll

import (
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/sqlite/host"
)

func (m *Model) checkStrengths(s *prm.Support) {
	if s.InvalidStrengths == "" {
		return
	}
	if invalid := m.readBag(s.InvalidStrengths); invalid.Len > 0 {
		raiseError("a row of %s has the strength %s; make it a number, 0 or more", s.Table, host.FormatLiteral(invalid.Arg(0, 0)))
	}
}

// supportNetwork is the unrolled form of an attribute that depends on its neighbours.
type supportNetwork struct {
	*network
	unlinked, linked *cpdTable
	// fractions are the links in this network's direction. counts are those in both, and are read only for learning.
	fractions, counts supportLinks
	codes             []code
}

// supportLinks groups the atoms (Id, Via, Neighbour, Bin) of a predicate by row.
type supportLinks struct {
	executor.Result
	byRow graph.Groups
}

// newSupportNetwork returns nil if a has no support.
func (n *network) newSupportNetwork(a *prm.Attribute) *supportNetwork {
	if a.Support == nil {
		return nil
	}
	n.checkStrengths(a.Support)
	s := &supportNetwork{network: n, unlinked: n.loadCPD(a.CPD), linked: n.loadCPD(a.Support.CPD)}
	s.fractions = n.loadSupportLinks(a, a.Support.Fractions, a.Support.Via[n.direction])
	if s.linked.learned != nil {
		s.counts = n.loadSupportLinks(a, a.Support.LinkCounts, a.Support.Via[:]...)
	}
	return s
}

// loadSupportLinks returns the atoms of the predicate name whose Via is one of slots.
func (m *Model) loadSupportLinks(a *prm.Attribute, name prm.Predicate, slots ...string) supportLinks {
	rows, atoms := m.loadEntity(a.Entity), memoize(m.memos, name, func() executor.Result { return m.readAtoms(name) })
	return supportLinks{atoms, graph.GroupBy(rows.Len, func(add func(key, item int32)) {
		for i := range atoms.Len {
			if slices.Contains(slots, atoms.Arg(i, 1).String()) {
				add(rows.findRow(atoms, i, 0), int32(i))
			}
		}
	})}
}

// appendLinkCodes appends the codes of Via, Neighbour and Bin in the atom i of links.
func (s *supportNetwork) appendLinkCodes(codes []code, links supportLinks, i int32) []code {
	for column := 1; column <= 3; column++ {
		codes = append(codes, s.internValue(links.Arg(int(i), column)))
	}
	return codes
}

// addCell adds the factor of the cell in row over terms, which are its other parents and then the cell. The distribution
// is the strength-weighted mean over the row's observed neighbours. addCell reports whether any entry is nonzero.
func (s *supportNetwork) addCell(row int32, terms []term) bool {
	isObserved := !terms[len(terms)-1].isVariable()
	if isObserved && s.linked.learned != nil {
		s.countLinks(row, terms)
	}
	links := s.fractions.byRow.Items(row)
	if len(links) == 0 {
		return s.addCPDFactor(s.unlinked, terms, true)
	}
	if isObserved && s.unlinked.learned != nil {
		s.addCountedCase(s.unlinked.learned, terms)
	}
	return s.addFactor(terms, true, func(codes []code) (prob float64) {
		for _, i := range links {
			s.codes = append(s.appendLinkCodes(s.codes[:0], s.fractions, i), codes...)
			prob += s.fractions.Weights.At(int(i)).Float() * s.linked.getProb(s.codes)
		}
		return prob
	})
}

// countLinks adds a case to the linked CPD for each link from row to an observed neighbour.
func (s *supportNetwork) countLinks(row int32, terms []term) {
	for _, i := range s.counts.byRow.Items(row) {
		var linkTerms []term
		for _, c := range s.appendLinkCodes(nil, s.counts, i) {
			linkTerms = append(linkTerms, term{constant: c})
		}
		linkTerms = append(linkTerms, terms...)
		for range int(s.counts.Weights.At(int(i)).Float()) {
			s.addCountedCase(s.linked.learned, linkTerms)
		}
	}
}
