package executor_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

var seedCount = flag.Int("seeds", 60, "number of random programs")

// columnValues has the constants of each column type: rows, classes, terms and labels. A variable's name starts with its type.
var columnValues = map[byte][]value.Value{
	'R': {value.Int(1), value.Int(2), value.Int(3), value.Int(4)},
	'C': {value.Text("c1"), value.Text("c2"), value.Text("c3")},
	'T': {value.Text("t1"), value.Text("t2"), value.Text("t3"), value.Text("t4"), value.Text("t5")},
	'L': {value.Text("l1"), value.Text("l2")},
}

var columnDomains = map[byte]*executor.Domain{
	'R': executor.NewDomain(0, columnValues['R']), 'C': executor.NewDomain(1, columnValues['C']), 'T': executor.NewDomain(2, columnValues['T']),
}

func getDomains(columnTypes string) []*executor.Domain {
	domains := make([]*executor.Domain, len(columnTypes))
	for i := range domains {
		domains[i] = columnDomains[columnTypes[i]]
	}
	return domains
}

type predicate struct{ name, columnTypes string }

// programGenerator writes a program whose inputs are defined both by rules over facts and by bindings.
// Weights are multiples of 1/4, so sums cancel exactly in any order.
type programGenerator struct {
	*rand.Rand
	text       strings.Builder
	bindings   []executor.Binding
	readable   []predicate
	predicates []predicate
}

func chooseRandom[T any](g *programGenerator, items ...T) T { return items[g.IntN(len(items))] }

// addInput adds a parameter. Its columnTypes are an optional label followed by the axes in the order of their ranks.
func (g *programGenerator) addInput(name, columnTypes string, minQuarters int) {
	axes, labelSets := strings.TrimPrefix(columnTypes, "L"), [][]value.Value{nil}
	if axes != columnTypes {
		labelSets = slices.Collect(slices.Chunk(columnValues['L'], 1))
	}
	shape := [2]int{1, 1}
	for i := range len(axes) {
		shape[i] = len(columnValues[axes[i]])
	}
	var blocks []executor.Block
	for _, labels := range labelSets {
		dense, sparse := tensor.NewDense(shape[0], shape[1]), tensor.Sparse{Rows: make([]tensor.Vector, shape[0]), Cols: shape[1]}
		for cell := range dense.Cells {
			if cell > 0 && g.IntN(3) == 0 {
				continue
			}
			indexes, x, args := [2]int{cell / shape[1], cell % shape[1]}, float64(minQuarters+g.IntN(5-minQuarters))/4, ""
			dense.Cells[cell] = tensor.MarkPresent(x)
			sparse.Rows[indexes[0]] = append(sparse.Rows[indexes[0]], tensor.Entry{Index: int32(indexes[1]), Value: float32(x)})
			for _, label := range labels {
				args += host.FormatLiteral(label) + ", "
			}
			for i := range len(axes) {
				args += host.FormatLiteral(columnValues[axes[i]][indexes[i]]) + ", "
			}
			fmt.Fprintf(&g.text, "%s_data(%s%.2f); ", name, args, x)
		}
		block := executor.Block{Labels: labels, Matrix: tensor.FromDense(dense)}
		if len(axes) == 2 && g.IntN(2) == 0 {
			block.Matrix = tensor.FromSparse(sparse)
		}
		blocks = append(blocks, block)
	}
	variables := []string{"A", "B", "C"}[:len(columnTypes)]
	fmt.Fprintf(&g.text, "\nW::%[1]s SUM(%[2]s) :- %[1]s_data(%[3]s);\n", name, strings.Join(variables, ", "), strings.Join(slices.Concat(variables, []string{"W"}), ", "))
	g.bindings = append(g.bindings, executor.Binding{Name: name, Relation: executor.NewRelation(getDomains(columnTypes), blocks...)})
	g.readable = append(g.readable, predicate{name, columnTypes})
}

// generateBody returns the subgoals of a rule, the variables that they bind, and whether they set the weight W.
func (g *programGenerator) generateBody() (subgoals, variables []string, hasWeight bool) {
	var numbers []string
	for i := range 1 + g.IntN(3) {
		goal := chooseRandom(g, g.readable...)
		args := make([]string, len(goal.columnTypes))
		for column := range args {
			columnType := goal.columnTypes[column]
			args[column] = string(columnType) + chooseRandom(g, "1", "1", "1", "2")
			if column > 0 && args[column] == args[column-1] && g.IntN(8) > 0 {
				args[column] = string(columnType) + "3"
			}
			if g.IntN(12) == 0 {
				args[column] = host.FormatLiteral(chooseRandom(g, columnValues[columnType]...))
			} else {
				variables = plan.SetUnion(variables, args[column])
			}
		}
		prefix := chooseRandom(g, "", "", "", "_::", fmt.Sprintf("X%d::", i))
		if strings.HasPrefix(prefix, "X") {
			numbers = append(numbers, strings.TrimSuffix(prefix, "::"))
		}
		subgoals = append(subgoals, prefix+goal.name+"("+strings.Join(args, ", ")+")")
	}
	for subgoal, needed := range map[string][]string{
		"R1 != R3": {"R1", "R3"}, "R1 < R2": {"R1", "R2"}, "!link(R3, R1)": {"R1", "R3"}, "!mask(R1)": {"R1"},
		`L1 != "l1"`: {"L1"}, `C1 LIKE "%2"`: {"C1"}, "size(R1, N)": {"R1"},
	} {
		if plan.IsSubset(needed, variables) && (len(subgoal)+len(subgoals[0]))%3 == 0 {
			subgoals = append(subgoals, subgoal)
		}
	}
	slices.Sort(subgoals)
	if slices.Contains(subgoals, "size(R1, N)") {
		numbers = append(numbers, "N")
	}
	if len(numbers) > 0 {
		formula := chooseRandom(g, "W = %s * %s", "W = %s - %s", "W = max(%s, -%s)", "W = iif(%s > 0.25, round(%s), -1)", "W = 2 & %s <= 2 * %s")
		subgoals = append(subgoals, fmt.Sprintf(formula, chooseRandom(g, numbers...), chooseRandom(g, numbers...)))
	}
	return subgoals, variables, len(numbers) > 0
}

func (g *programGenerator) addPredicate(name string) {
	subgoals, head, hasWeight := g.generateBody()
	g.Shuffle(len(head), func(i, j int) { head[i], head[j] = head[j], head[i] })
	head = head[:min(len(head), chooseRandom(g, 0, 1, 2, 2, 2, 3))]
	p := predicate{name: name}
	for _, variable := range head {
		p.columnTypes += variable[:1]
	}
	aggregation, estimation, key := chooseRandom(g, "SUM", "SUM", "SUM", "SUBSUMED"), "", strings.Join(head[:len(head)/2], ", ")
	if g.IntN(4) == 0 {
		aggregation, estimation = "SUM", chooseRandom(g, " | ("+key+")", " | SOFTMAX("+key+")")
	} else {
		g.readable = append(g.readable, p) // An estimate is not a multiple of 1/4, so nothing reads it.
		defer func(readable []predicate) { g.readable = readable }(g.readable)
		g.readable = g.readable[:len(g.readable)-1]
	}
	g.predicates = append(g.predicates, p)
	variables := head
	for range 1 + 3*g.IntN(3) {
		if plan.IsSubset(head, variables) {
			weight := map[bool]string{true: "W::"}[hasWeight]
			fmt.Fprintf(&g.text, "%s%s %s(%s)%s :- %s;\n", weight, name, aggregation, strings.Join(head, ", "), estimation, strings.Join(subgoals, " & "))
		}
		subgoals, variables, hasWeight = g.generateBody()
	}
}

func generateProgram(seed int) *programGenerator {
	g := &programGenerator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	g.text.WriteString("size(1, 3); size(2, 0); size(4, -2.5); size(9, 1); 0.5 hint(1, c1); hint(1, c1); hint(3, c2); hint(9, c9);\n")
	g.readable = []predicate{{"hint", "RC"}}
	g.addInput("link", "RR", 0)
	g.addInput("mask", "R", 0)
	for _, columnTypes := range []string{"RC", "RT", "CT", "LRC", "C", ""} {
		g.addInput("input"+columnTypes, columnTypes, -4)
	}
	for i := range 5 {
		g.addPredicate(fmt.Sprint("p", i))
	}
	return g
}

// sumParts returns the atoms that ForEachPart gives for p, which has at most two axes.
func sumParts(scope *executor.Scope, p predicate) (atoms, error) {
	sums, domains := atoms{}, getDomains(p.columnTypes)
	axes := slices.DeleteFunc(plan.MakeSequence(len(domains)), func(column int) bool { return domains[column] == nil })
	slices.SortStableFunc(axes, func(a, b int) int { return domains[a].Rank - domains[b].Rank })
	return sums, scope.ForEachPart(p.name, domains, func(part executor.Block) error {
		part.Matrix.ForEachEntry(func(row, col int32, x float64) {
			key, labels := "", part.Labels
			for column := range domains {
				if axis := slices.Index(axes, column); axis >= 0 {
					key += host.FormatLiteral(columnValues[p.columnTypes[column]][[]int32{row, col}[axis]]) + " "
				} else {
					key, labels = key+host.FormatLiteral(labels[0])+" ", labels[1:]
				}
			}
			sums[key] += x
		})
		return nil
	})
}

func compareWithSQL(conn host.Conn, g *programGenerator) (comparedCount int, err error) {
	program, err := compileProgram(conn, g.text.String())
	if err != nil {
		return 0, err
	}
	var parameters compiler.Parameters
	for _, binding := range g.bindings {
		parameters.Inputs = append(parameters.Inputs, binding.Name)
	}
	outer := program.Session().NewScope(program.WithParameters(parameters)).Bind(g.bindings[:4]...)
	for _, p := range g.predicates {
		expected, expectedErr := evaluatePredicate(program, p.name, false)
		result, err := outer.Bind(g.bindings[4:]...).EvaluateRows(p.name)
		if expectedErr != nil && err != nil {
			continue
		} else if expectedErr != nil || err != nil {
			return 0, fmt.Errorf("%s: error %w, expected %w", p.name, err, expectedErr)
		}
		if err := compareAtoms(toAtoms(result), expected); err != nil {
			return 0, fmt.Errorf("%s with parameters: %w", p.name, err)
		}
		actual, err := evaluatePredicate(program, p.name, true)
		if err == nil {
			err = compareAtoms(actual, expected)
		}
		if err == nil && len(strings.ReplaceAll(p.columnTypes, "L", "")) <= 2 {
			actual, err = sumParts(outer.Bind(g.bindings[4:]...), p)
			maps.DeleteFunc(expected, func(key string, _ float64) bool { return strings.Contains(key, "9") }) // outside the domains
			if err == nil {
				err = compareAtoms(actual, expected)
			}
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", p.name, err)
		}
		comparedCount += len(expected)
	}
	return comparedCount, nil
}

func TestKernelsMatchSQLOnRandomPrograms(t *testing.T) {
	withConnection(t, func(conn host.Conn) error {
		total := 0
		for seed := range *seedCount {
			g := generateProgram(seed)
			comparedCount, err := compareWithSQL(conn, g)
			if err != nil {
				return fmt.Errorf("seed %d: %w\n%s", seed, err, g.text.String())
			}
			total += comparedCount
		}
		if total < 5**seedCount {
			return fmt.Errorf("only %d atoms were compared", total)
		}
		return nil
	})
}
