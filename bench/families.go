package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// programWriter writes a random ProbLog program.
type programWriter struct {
	*rand.Rand
	strings.Builder
}

type family struct {
	name string
	// defaultSize takes at most a few seconds on any seed. maxSize takes up to 30 seconds on the first three seeds.
	defaultSize, maxSize int
	write                func(w *programWriter, size int)
}

var families = []family{
	{"grid_dag", 12, 20, func(w *programWriter, n int) { w.writeGrid(n, "edge") }},
	{"grid_undir", 8, 10, func(w *programWriter, n int) {
		w.writeLine("link(X,Y) :- edge(X,Y). link(X,Y) :- edge(Y,X).")
		w.writeGrid(n, "link")
	}},
	{"cyclic", 40, 45, (*programWriter).writeRingWithChords},
	{"smokers", 12, 40, (*programWriter).writeSmokers},
	{"unsafe_sparse", 150, 500, func(w *programWriter, n int) { w.writeBipartite(n, 2) }},
	{"unsafe_dense", 14, 19, func(w *programWriter, n int) { w.writeBipartite(n, n) }},
	{"safe", 1_000_000, 8_000_000, (*programWriter).writeHierarchy},
}

func (w *programWriter) writeLine(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *programWriter) writeFact(low, high float64, format string, args ...any) {
	fmt.Fprintf(w, "%.12f::", low+(high-low)*w.Float64())
	w.writeLine(format+".", args...)
}

func (w *programWriter) writeReachabilityQuery(edgePredicate string, target int) {
	w.writeLine("reach(0). reach(Y) :- %s(X,Y), reach(X). query(reach(%d)).", edgePredicate, target)
}

func (w *programWriter) writeGrid(n int, edgePredicate string) {
	for node := range n * n {
		if node%n < n-1 {
			w.writeFact(0.5, 0.95, "edge(%d,%d)", node, node+1)
		}
		if node+n < n*n {
			w.writeFact(0.5, 0.95, "edge(%d,%d)", node, node+n)
		}
	}
	w.writeReachabilityQuery(edgePredicate, n*n-1)
}

func (w *programWriter) writeRingWithChords(n int) {
	edges := map[[2]int]bool{}
	for i := 0; len(edges) < min(2*n, n*(n-1)); i++ {
		edge := [2]int{i, (i + 1) % n}
		if i >= n {
			edge = [2]int{w.IntN(n), w.IntN(n)}
		}
		if edge[0] != edge[1] && !edges[edge] {
			edges[edge] = true
			w.writeFact(0.5, 0.95, "edge(%d,%d)", edge[0], edge[1])
		}
	}
	w.writeReachabilityQuery("edge", n/2)
}

// writeSmokers grows a network by preferential attachment, and observes every fourth person.
func (w *programWriter) writeSmokers(n int) {
	var endpoints []int
	addFriendship := func(a, b int) {
		w.writeFact(0.1, 0.3, "influences(%d,%d)", a, b)
		w.writeFact(0.1, 0.3, "influences(%d,%d)", b, a)
		endpoints = append(endpoints, a, b)
	}
	addFriendship(0, 1)
	for person := 2; person < n; {
		if a, b := endpoints[w.IntN(len(endpoints))], endpoints[w.IntN(len(endpoints))]; a != b {
			addFriendship(a, person)
			addFriendship(b, person)
			person++
		}
	}
	w.writeLine("smokes(X) :- stress(X). smokes(X) :- influences(Y,X), smokes(Y). 0.4::asthma(X) :- smokes(X).")
	for person := range n {
		w.writeFact(0.2, 0.4, "stress(%d)", person)
		if person%4 == 1 {
			w.writeLine("evidence(%s(%d),%t).", []string{"smokes", "asthma"}[person/4%2], person, w.IntN(2) == 0)
		} else {
			w.writeLine("query(smokes(%d)).", person)
		}
	}
}

func (w *programWriter) writeBipartite(n, degree int) {
	pairs := float64(n * degree)
	for x := range n {
		w.writeFact(0.2, 0.8, "r(%d)", x)
		w.writeFact(0.2, 0.8, "t(%d)", x)
		for _, y := range w.Perm(n)[:min(n, degree)] {
			w.writeFact(min(0.1, 1/pairs), min(0.9, 7/pairs), "s(%d,%d)", x, y)
		}
	}
	w.writeLine("q :- r(X), s(X,Y), t(Y). query(q).")
}

func (w *programWriter) writeHierarchy(factCount int) {
	rootCount := factCount / 5
	for x := range rootCount {
		w.writeFact(0.2/float64(rootCount), min(1, 1.8/float64(rootCount)), "r(%d)", x)
		for y := range 4 {
			w.writeFact(0.1, 0.5, "s(%d,%d)", x, y)
		}
	}
	w.writeLine("q :- r(X), s(X,Y). query(q).")
}
