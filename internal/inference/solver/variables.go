package solver

import (
	"slices"

	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
)

// HintVariable declares that atoms may be the states of one variable. The hint is verified, so it affects only the
// speed.
func (p *Program) HintVariable(atoms []propositional.Literal) {
	p.variableHints = append(p.variableHints, atoms)
}

const none = -1

// variables groups the atoms of a program that are likely to be mutually exclusive. A group is identified by its first
// atom, and has an extra last state in which all its atoms are false.
type variables struct {
	*Program
	group             graph.Partition
	states            []int32 // by group
	state             []int32 // by atom
	rules             graph.Groups
	block             []int32   // by atom, or none
	logProb           []float64 // by atom of a block
	private           []bool    // by block: each outcome only selects the head of one rule
	parents, children graph.Groups
}

func newVariables(p *Program) *variables {
	n := p.Atoms()
	v := &variables{Program: p, group: graph.NewPartition(n), states: make([]int32, n), state: make([]int32, n),
		block: slices.Repeat([]int32{none}, n), logProb: make([]float64, n)}
	for b, block := range p.blocks {
		for _, outcome := range block {
			v.block[outcome.Atom.Atom()], v.logProb[outcome.Atom.Atom()] = int32(b), outcome.LogProb
		}
	}
	v.findPrivateBlocks()
	v.findGroups()
	for atom := int32(1); int(atom) < n; atom++ {
		if !v.isChoiceAtom(propositional.Positive(atom)) {
			group := v.group.Find(atom)
			v.state[atom] = v.states[group]
			v.states[group]++
		}
	}
	v.buildIndexes()
	return v
}

func (v *variables) findPrivateBlocks() {
	v.private = slices.Repeat([]bool{true}, len(v.blocks))
	read := make([]bool, v.Atoms())
	for _, r := range v.Rules {
		hasChoice := false
		for _, l := range v.Body(r) {
			if b := v.block[l.Atom()]; b != none {
				v.private[b] = v.private[b] && !hasChoice && !read[l.Atom()] && !l.Negated()
				hasChoice, read[l.Atom()] = hasChoice || v.private[b], true
			}
		}
	}
	for _, l := range slices.Concat(v.Queries, v.Evidence) {
		if b := v.block[l.Atom()]; b != none {
			v.private[b] = false
		}
	}
}

// isChoiceAtom reports whether l is an outcome of a private block, which becomes a table row instead of a variable.
func (v *variables) isChoiceAtom(l propositional.Literal) bool {
	return v.block[l.Atom()] != none && v.private[v.block[l.Atom()]]
}

func (v *variables) findGroups() {
	for _, atoms := range v.variableHints {
		for _, atom := range atoms {
			v.group.Union(atoms[0].Atom(), atom.Atom())
		}
	}
	for _, block := range v.blocks {
		for _, outcome := range block {
			v.group.Union(block[0].Atom.Atom(), outcome.Atom.Atom())
		}
	}
	heads := make([]int32, len(v.blocks))
	for _, r := range v.Rules {
		if choiceIndex := slices.IndexFunc(v.Body(r), v.isChoiceAtom); choiceIndex >= 0 {
			head := &heads[v.block[v.Body(r)[choiceIndex].Atom()]]
			if *head != 0 {
				v.group.Union(*head, r.Head)
			}
			*head = r.Head
		}
	}
}

func (v *variables) buildIndexes() {
	v.rules = graph.GroupBy(v.Atoms(), func(add func(key, item int32)) {
		for i, r := range v.Rules {
			add(v.group.Find(r.Head), int32(i))
		}
	})
	v.parents = graph.GroupBy(v.Atoms(), v.forEachArc)
	v.children = graph.GroupBy(v.Atoms(), func(add func(key, item int32)) {
		v.forEachArc(func(child, parent int32) { add(parent, child) })
	})
}

// forEachArc calls visit once for each pair of a group and a group that its rules read.
func (v *variables) forEachArc(visit func(child, parent int32)) {
	lastChild := make([]int32, v.Atoms())
	for child := range int32(v.Atoms()) {
		for _, i := range v.rules.Items(child) {
			for _, l := range v.Body(v.Rules[i]) {
				if parent := v.group.Find(l.Atom()); parent != 0 && !v.isChoiceAtom(l) && lastChild[parent] != child {
					lastChild[parent] = child
					visit(child, parent)
				}
			}
		}
	}
}

// sortTopologically returns the groups with parents first, and whether the graph is acyclic.
func (v *variables) sortTopologically() ([]int32, bool) {
	var order []int32
	pendingParents, groupCount := make([]int, v.Atoms()), 0
	for group, states := range v.states {
		if states > 0 {
			groupCount, pendingParents[group] = groupCount+1, len(v.parents.Items(int32(group)))
			if pendingParents[group] == 0 {
				order = append(order, int32(group))
			}
		}
	}
	for i := 0; i < len(order); i++ {
		for _, child := range v.children.Items(order[i]) {
			pendingParents[child]--
			if pendingParents[child] == 0 {
				order = append(order, child)
			}
		}
	}
	return order, len(order) == groupCount
}
