// Package structure searches for the parents of discrete variables by tabu search on a Bayesian Dirichlet score.
package structure

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// Unobserved is the state of a variable whose value is missing in a case.
const Unobserved = -1

// NoNode is the Node of a candidate that depends on no variable of the graph, such as a count of rows.
const NoNode = -1

const (
	// maxTableSize bounds the entries of a conditional table.
	maxTableSize = 1 << 16
	// maxParents bounds the parents of a child, including the required ones.
	maxParents = 8
	// The search ends after maxStalledMoves moves without a new best score. An arc that a move has changed is not
	// changed again within tabuTenure moves, unless that gives a new best score.
	maxStalledMoves, tabuTenure = 60, 20
	// With missing values the gains are not differences of one score, so maxMovesPerChild guarantees termination.
	maxMovesPerChild = 50
	// minGain is the smallest score difference that is not rounding error.
	minGain = 1e-6
)

// Variable is a column of cases.
type Variable struct {
	States     []int32 // by case: below StateCount, or Unobserved
	StateCount int
	// Node is the node of the dependency graph that the variable is computed from.
	Node int
}

// Child is a variable whose parents are searched for.
type Child struct {
	Variable
	// Candidates have the same cases as the child. The first RequiredCount are always parents.
	Candidates    []Variable
	RequiredCount int
}

// arc is a candidate of a child.
type arc struct{ child, candidate int }

// move toggles one arc, or reverses one by removing the first arc and adding the second.
type move struct {
	arcs []arc
	gain float64
}

type search struct {
	scorer
	children    []Child
	childByNode map[int]int
	fixedArcs   [][]int
	parents     [][]int     // by child: candidate indexes
	gains       [][]float64 // by child and candidate: the score change from toggling that arc
	lastChanged map[arc]int // the move number
	// gainsByFamily caches gains, since the search often returns to a child's earlier parents.
	gainsByFamily map[string][]float64
}

// Search returns the candidate indexes of each child's parents, in ascending order. fixedArcs lists for each node the
// nodes that it depends on in any case. No selected arc closes a cycle.
func Search(ctx context.Context, children []Child, fixedArcs [][]int) ([][]int, error) {
	s := &search{
		children: children, childByNode: map[int]int{}, fixedArcs: fixedArcs, lastChanged: map[arc]int{},
		gainsByFamily: map[string][]float64{},
		parents:       make([][]int, len(children)), gains: make([][]float64, len(children)),
	}
	for i, child := range children {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		s.childByNode[child.Node] = i
		for candidate := range child.RequiredCount {
			s.parents[i] = append(s.parents[i], candidate)
		}
		s.updateGains(i)
	}
	best, score, bestScore, bestNumber := slices.Clone(s.parents), 0.0, 0.0, 0
	for number := 1; number <= maxMovesPerChild*len(children) && number-bestNumber <= maxStalledMoves; number++ {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		next := s.selectMove(number, bestScore-score)
		if next.arcs == nil {
			break
		}
		for _, changed := range next.arcs {
			s.toggleArc(changed)
			s.lastChanged[changed] = number
		}
		score += next.gain
		if score > bestScore+minGain {
			best, bestScore, bestNumber = slices.Clone(s.parents), score, number
		}
	}
	return best, nil
}

// toggleArc replaces the child's parent list, so that earlier copies of s.parents stay valid.
func (s *search) toggleArc(a arc) {
	parents := slices.Clone(s.parents[a.child])
	if index, found := slices.BinarySearch(parents, a.candidate); found {
		s.parents[a.child] = slices.Delete(parents, index, index+1)
	} else {
		s.parents[a.child] = slices.Insert(parents, index, a.candidate)
	}
	s.updateGains(a.child)
}

// updateGains scores every change to the parents of one child. The structure prior charges each arc the logarithm of
// the number of candidates, since the best of many irrelevant candidates would otherwise be selected.
func (s *search) updateGains(childIndex int) {
	child, parents := &s.children[childIndex], s.parents[childIndex]
	key := fmt.Sprint(childIndex, parents)
	if cached, found := s.gainsByFamily[key]; found {
		s.gains[childIndex] = cached
		return
	}
	gains := slices.Repeat([]float64{math.Inf(-1)}, len(child.Candidates))
	s.gains[childIndex], s.gainsByFamily[key] = gains, gains
	requiredSize := float64(child.StateCount)
	for _, required := range child.Candidates[:child.RequiredCount] {
		requiredSize *= float64(required.StateCount)
	}
	if requiredSize == 0 || requiredSize > maxTableSize {
		return
	}
	current, arcCost := newFamily(child, parents), math.Log(float64(len(child.Candidates)))
	for candidate := child.RequiredCount; candidate < len(gains); candidate++ {
		if index, found := slices.BinarySearch(parents, candidate); found {
			others := newFamily(child, slices.Delete(slices.Clone(parents), index, index+1))
			gains[candidate] = arcCost - s.computeGain(others, child.Candidates[candidate])
		} else if len(parents) < maxParents {
			gains[candidate] = s.computeGain(current, child.Candidates[candidate]) - arcCost
		}
	}
}

// selectMove returns the best move that keeps the graph acyclic. A tabu move needs a gain above aspiration.
func (s *search) selectMove(number int, aspiration float64) move {
	best := move{gain: math.Inf(-1)}
	isBetter := func(gain float64, arcs ...arc) bool {
		return gain > best.gain+minGain && (gain > aspiration+minGain || !slices.ContainsFunc(arcs, func(a arc) bool {
			return s.lastChanged[a] > 0 && number-s.lastChanged[a] <= tabuTenure
		}))
	}
	for childIndex, child := range s.children {
		for candidate, gain := range s.gains[childIndex] {
			toggled, source := arc{childIndex, candidate}, child.Candidates[candidate].Node
			isPresent := slices.Contains(s.parents[childIndex], candidate)
			if isBetter(gain, toggled) && (isPresent || !s.dependsOn(source, child.Node, toggled)) {
				best = move{[]arc{toggled}, gain}
			}
			sourceIndex, isSearched := s.childByNode[source]
			if !isPresent || !isSearched {
				continue
			}
			for opposite, oppositeGain := range s.gains[sourceIndex] {
				reversed := arc{sourceIndex, opposite}
				if s.children[sourceIndex].Candidates[opposite].Node == child.Node &&
					isBetter(gain+oppositeGain, toggled, reversed) && !s.dependsOn(child.Node, source, toggled) {
					best = move{[]arc{toggled, reversed}, gain + oppositeGain}
				}
			}
		}
	}
	return best
}

// dependsOn reports whether ancestor is node or one of its ancestors, in the graph without the arc excluded.
func (s *search) dependsOn(node, ancestor int, excluded arc) bool {
	visited := make([]bool, len(s.fixedArcs))
	for stack := []int{node}; len(stack) > 0; {
		current := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if current == ancestor {
			return true
		}
		if current == NoNode || visited[current] {
			continue
		}
		visited[current] = true
		stack = append(stack, s.fixedArcs[current]...)
		if childIndex, isSearched := s.childByNode[current]; isSearched {
			for _, candidate := range s.parents[childIndex] {
				if (arc{childIndex, candidate}) != excluded {
					stack = append(stack, s.children[childIndex].Candidates[candidate].Node)
				}
			}
		}
	}
	return false
}
