package factor

import (
	"math"
	"slices"

	"github.com/probrel/probrel/internal/graph"
	"github.com/probrel/probrel/internal/logspace"
)

// reduction is a network pruned to what a query needs.
type reduction struct {
	*Network
	queried []bool
	barren  []bool    // by factor: it sums to 1
	domains [][]int32 // by variable: the states that are still possible
	result  *Result
	// offsets and nextOffsets are the scratch buffers of listPossibleRows.
	offsets, nextOffsets []int32
}

// reduce prunes n for the queried variables. It returns nil if it detects that the evidence is impossible.
func (n *Network) reduce(queried []Var) *reduction {
	r := &reduction{Network: n, queried: make([]bool, len(n.States)), domains: make([][]int32, len(n.States))}
	for _, v := range queried {
		r.queried[v] = true
	}
	var all []int32
	for v, states := range n.States {
		for len(all) < states {
			all = append(all, int32(len(all)))
		}
		r.domains[v] = all[:states]
	}
	for _, e := range n.evidence {
		if !slices.Contains(r.domains[e.variable], e.state) {
			return nil
		}
		r.domains[e.variable] = all[e.state : e.state+1]
	}
	r.markBarren()
	for f, factor := range n.Factors {
		if !r.barren[f] && len(factor.Vars) > 0 {
			r.dropImpossibleStates(factor)
		}
	}
	if slices.ContainsFunc(r.domains, func(domain []int32) bool { return len(domain) == 0 }) {
		return nil
	}
	r.initializeResult()
	return r
}

// markBarren marks the conditionals of unqueried, unobserved variables that occur in no other factor.
func (r *reduction) markBarren() {
	r.barren = make([]bool, len(r.Factors))
	occurrences, conditional := make([]int32, len(r.States)), slices.Repeat([]int32{-1}, len(r.States))
	for f, factor := range r.Factors {
		for _, v := range factor.Vars {
			occurrences[v]++
		}
		if factor.Conditional {
			conditional[factor.Vars[len(factor.Vars)-1]] = int32(f)
		}
	}
	var stack []Var
	for v := range Var(len(r.States)) {
		for stack = append(stack, v); len(stack) > 0; {
			u := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if occurrences[u] != 1 || conditional[u] < 0 || r.queried[u] || len(r.domains[u]) < r.States[u] {
				continue
			}
			r.barren[conditional[u]] = true
			r.domains[u] = r.domains[u][:1]
			for _, parent := range r.Factors[conditional[u]].Vars {
				occurrences[parent]--
				stack = append(stack, parent)
			}
		}
	}
}

// dropImpossibleStates removes the states of the last variable of f whose weight is always 0.
func (r *reduction) dropImpossibleStates(f Factor) {
	last := len(f.Vars) - 1
	v := f.Vars[last]
	if slices.Contains(f.Vars[:last], v) {
		return
	}
	rows := r.listPossibleRows(f, f.Vars[:last])
	impossible := func(state int32) bool {
		return !slices.ContainsFunc(rows, func(row int32) bool { return f.Table[row+state] != 0 })
	}
	if slices.ContainsFunc(r.domains[v], impossible) {
		r.domains[v] = slices.DeleteFunc(slices.Clone(r.domains[v]), impossible)
	}
}

// listPossibleRows returns the offset in f.Table of each possible joint state of vars, in row-major order. The result
// is valid until the next call.
func (r *reduction) listPossibleRows(f Factor, vars []Var) []int32 {
	r.offsets = append(r.offsets[:0], 0)
	for i, v := range vars {
		if slices.Contains(vars[:i], v) {
			continue
		}
		stride := r.computeStride(f, v)
		r.nextOffsets = r.nextOffsets[:0]
		for _, offset := range r.offsets {
			for _, state := range r.domains[v] {
				r.nextOffsets = append(r.nextOffsets, offset+state*stride)
			}
		}
		r.offsets, r.nextOffsets = r.nextOffsets, r.offsets
	}
	return r.offsets
}

// computeStride returns the distance in f.Table between consecutive states of v, which may occur in f several times.
func (n *Network) computeStride(f Factor, v Var) int32 {
	stride := 0
	for _, u := range f.Vars {
		stride *= n.States[u]
		if u == v {
			stride++
		}
	}
	return int32(stride)
}

// initializeResult makes each queried variable uniform over its domain, which is correct unless it belongs to a part.
func (r *reduction) initializeResult() {
	start := make([]int, len(r.States)+1)
	for v, states := range r.States {
		start[v+1] = start[v]
		if r.queried[v] {
			start[v+1] += states
		}
	}
	r.result = &Result{start: start, logs: slices.Repeat([]float64{logspace.Zero}, start[len(r.States)]),
		approximate: make([]bool, len(r.States))}
	for v, domain := range r.domains {
		if r.queried[v] {
			for _, state := range domain {
				r.result.logs[start[v]+int(state)] = 0 - math.Log(float64(len(domain)))
			}
		}
	}
}

func (r *reduction) isFree(v Var) bool { return len(r.domains[v]) > 1 }

// yieldParts yields the connected parts, each valid until the next. A variable in no part contributes its domain size to the
// result directly.
func (r *reduction) yieldParts(yield func(*part) bool) {
	partition := graph.NewPartition(len(r.States))
	anchor := slices.Repeat([]Var{-1}, len(r.Factors))
	for f, factor := range r.Factors {
		if r.barren[f] {
			continue
		}
		for _, v := range factor.Vars {
			if r.isFree(v) {
				if anchor[f] < 0 {
					anchor[f] = v
				}
				partition.Union(anchor[f], v)
			}
		}
	}
	constants := Var(len(r.States))
	factors := graph.GroupBy(len(r.States)+1, func(add func(key, item int32)) {
		for f, v := range anchor {
			if v >= 0 {
				add(partition.Find(v), int32(f))
			} else if !r.barren[f] {
				add(constants, int32(f))
			}
		}
	})
	p := &part{reduction: r, local: slices.Repeat([]Var{-1}, len(r.States))}
	for root := range constants + 1 {
		p.load(factors.Items(root))
		if len(p.factors) > 0 {
			if !yield(p) {
				return
			}
		} else if root < constants && partition.Find(root) == root {
			r.result.LogEvidence += math.Log(float64(len(r.domains[root])))
		}
	}
}
