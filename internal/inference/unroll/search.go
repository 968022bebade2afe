package unroll

import (
	"encoding/binary"
	"hash/maphash"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/inference/structure"
)

const (
	// maxCandidateStates excludes columns such as names from a search.
	maxCandidateStates = 100
	// maxComparedValues bounds the values of a column for which a search tries count(column = value).
	maxComparedValues = 8
	// A search omits a slot chain with more than minPathLimit paths plus pathsPerRow for each row of its two tables.
	minPathLimit, pathsPerRow = 100_000, 10
)

// candidate is a possible parent, with its text in the syntax of a model.
type candidate struct {
	structure.Variable
	text string
}

// searchParents chooses the parents for every * at once, so that together they form no cycle.
func (c *completion) searchParents() {
	nodes := map[*prm.Attribute]int{nil: structure.NoNode}
	getNode := func(a *prm.Attribute) int {
		if _, found := nodes[a]; !found {
			nodes[a] = len(nodes) - 1
		}
		return nodes[a]
	}
	var searched []*prm.Attribute
	var children []structure.Child
	var texts [][]string
	for _, a := range c.program.Model.Attributes {
		getNode(a)
		if a.Search == nil {
			continue
		}
		c.checkColumn(a)
		child := structure.Child{Variable: newSearchVariable(c.loadColumn(a).cells, getNode(a)), RequiredCount: len(a.CPD.Parents)}
		var childTexts []string
		for _, option := range c.listCandidates(a, getNode) {
			child.Candidates, childTexts = append(child.Candidates, option.Variable), append(childTexts, option.text)
		}
		searched, children, texts = append(searched, a), append(children, child), append(texts, childTexts)
	}
	fixedArcs := make([][]int, len(nodes)-1)
	for _, a := range c.program.Model.Attributes {
		for _, dependency := range a.ListDependencies() {
			fixedArcs[nodes[a]] = append(fixedArcs[nodes[a]], nodes[dependency])
		}
	}
	for i, parents := range must(structure.Search(c.session.Conn.Context(), children, fixedArcs)) {
		c.choices[searched[i].SearchSubject()] = strings.Join(plan.Gather(texts[i], parents[children[i].RequiredCount:]), ", ")
	}
}

// listCandidates returns the written parents of a, followed by the distinct informative parents that its * allows.
func (c *completion) listCandidates(a *prm.Attribute, getNode func(*prm.Attribute) int) (candidates []candidate) {
	isListed := map[string]bool{}
	for _, p := range a.CPD.Parents {
		candidates = append(candidates, c.newCandidate(p, getNode(p.Target)))
		isListed[strings.ToLower(p.Text)] = true
	}
	byHash := map[uint64]bool{}
	seed := maphash.MakeSeed()
	for _, source := range a.Search.Sources {
		rowCount := c.loadEntity(a.Entity).Len + c.loadEntity(source.Segment.To).Len
		if source.ReachesMany && c.countPaths(a.Entity, source.Segment.Steps) > float64(minPathLimit+pathsPerRow*rowCount) {
			continue
		}
		for _, p := range c.deriveParents(a, source) {
			// The children in one table share most of their candidates.
			option := memoize(c.memos, [2]any{a.Entity, p.Text}, func() candidate { return c.newCandidate(p, getNode(p.Target)) })
			if option.StateCount < 2 || option.StateCount > maxCandidateStates || isListed[strings.ToLower(p.Text)] {
				continue
			}
			// Several aggregates of one column often partition the rows in the same way.
			if p.Aggregate != "" {
				hash := hashVariable(seed, option.Variable)
				if byHash[hash] {
					continue
				}
				byHash[hash] = true
			}
			candidates = append(candidates, option)
		}
	}
	return candidates
}

func hashVariable(seed maphash.Seed, variable structure.Variable) uint64 {
	data := binary.AppendVarint(nil, int64(variable.Node))
	for _, state := range variable.States {
		data = binary.AppendVarint(data, int64(state))
	}
	return maphash.Bytes(seed, data)
}

// deriveParents returns the parents of a that a search tries for source.
func (c *completion) deriveParents(a *prm.Attribute, source prm.Source) (parents []*prm.Parent) {
	add := func(aggregate prm.Aggregate, comparison prm.Comparison) {
		parents = append(parents, source.NewParent(a.Entity, aggregate, comparison))
	}
	if source.Target == nil {
		add(prm.Any, prm.Comparison{})
		add(prm.Count, prm.Comparison{})
		return parents
	}
	c.binIfContinuous(source.Target, searchDimensions)
	values := c.sortCodes(c.loadColumn(source.Target).values)
	isNumeric := c.listSortedNumbers(values) != nil
	switch {
	case len(values) == 0 || len(values) > maxCandidateStates || source.Target.Binned && !isNumeric:
		return nil
	case !source.ReachesMany:
		add("", prm.Comparison{})
		return parents
	}
	add(prm.Mode, prm.Comparison{})
	if isNumeric && !source.Target.IsForeignKey {
		for _, aggregate := range []prm.Aggregate{prm.Mean, prm.Min, prm.Max, prm.Sum} {
			add(aggregate, prm.Comparison{})
		}
	}
	if len(values) <= maxComparedValues && !source.Target.Binned {
		for _, code := range values {
			if operand := c.getValue(code); prm.IsWritable(operand) {
				add(prm.Any, prm.Comparison{Operator: "=", Operand: operand})
				add(prm.Count, prm.Comparison{Operator: "=", Operand: operand})
			}
		}
	}
	return parents
}

// newCandidate evaluates p on the observed cells, and bins it if it has many values. node is that of its target.
func (c *completion) newCandidate(p *prm.Parent, node int) candidate {
	cells, text := c.evaluateParent(p, true), p.Text
	if !p.IsComputed() || p.Boundaries != nil {
		return candidate{newSearchVariable(cells, node), text}
	}
	if boundaries := c.chooseAggregateBoundaries(cells, searchDimensions); boundaries != nil {
		text += " " + prm.FormatBoundaries(boundaries)
		for row, cell := range cells {
			if cell != unknown && cell != none {
				cells[row] = c.internValue(findBin(c.getValue(cell), boundaries))
			}
		}
	}
	return candidate{newSearchVariable(cells, node), text}
}

// newSearchVariable numbers the distinct codes of cells in order of appearance.
func newSearchVariable(cells []code, node int) structure.Variable {
	variable := structure.Variable{States: make([]int32, len(cells)), Node: node}
	stateByCode := map[code]int32{unknown: structure.Unobserved}
	for row, cell := range cells {
		state, found := stateByCode[cell]
		if !found {
			state = int32(variable.StateCount)
			stateByCode[cell] = state
			variable.StateCount++
		}
		variable.States[row] = state
	}
	return variable
}
