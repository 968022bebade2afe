package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/plan"
)

// maxStepNodes bounds the plan nodes of one Spark statement, whose planning time grows steeply with their count.
const maxStepNodes = 20

// FormatStepViewName names the view through which Spark reads the stored rows of a step.
func FormatStepViewName(id plan.ExternalScan) string {
	return "probrel_step_" + strconv.FormatInt(int64(id), 10)
}

// SplitIntoSteps splits a plan into several Spark statements, since Spark would recompute a shared node for each use.
// store materializes a query as a StepView. The last step has the rows of the plan's View.
func SplitIntoSteps(root *plan.Node, columns []string, store func(query string) (plan.ExternalScan, error)) (plan.ExternalScan, error) {
	uses := map[*plan.Node]int{}
	plan.Walk(root, func(n *plan.Node) {
		for _, input := range n.Inputs {
			uses[input]++
		}
	})
	var err error
	replacements := map[*plan.Node]*plan.Node{}
	plan.Walk(root, func(n *plan.Node) {
		inputs := make([]*plan.Node, len(n.Inputs))
		for i, input := range n.Inputs {
			inputs[i] = replacements[input]
		}
		step := n.WithInputs(inputs)
		switch {
		case err != nil:
		case isGlobalRank(step):
			step, err = storeRanks(step, store)
		case n != root && shouldMaterialize(step, uses[n]):
			step, err = storeStep(step, store)
		}
		replacements[n] = step
	})
	if err != nil {
		return 0, err
	}
	query, err := Spark.PrintView(replacements[root], columns)
	if err != nil {
		return 0, err
	}
	return store(query)
}

// shouldMaterialize splits a long chain after an aggregate if possible, where the row count is lowest.
func shouldMaterialize(n *plan.Node, uses int) bool {
	_, isAggregate := n.Op.(plan.Aggregate)
	size := plan.CountExpandedNodes(n)
	return uses > 1 && plan.ContainsNode(n, causesShuffle) || isAggregate && size > maxStepNodes || size > 4*maxStepNodes
}

func causesShuffle(n *plan.Node) bool {
	switch n.Op.(type) {
	case plan.Aggregate, plan.Normalise, plan.Rank:
		return true
	case plan.Join:
		return len(n.Inputs) > 1
	}
	return false
}

func storeStep(n *plan.Node, store func(query string) (plan.ExternalScan, error)) (*plan.Node, error) {
	query, err := Spark.PrintRowsQuery(n, "")
	if err != nil {
		return n, err
	}
	id, err := store(query.SQL)
	return newStepLeaf(n, id), err
}

// newStepLeaf returns the leaf that replaces n, with the kinds of its columns.
func newStepLeaf(n *plan.Node, id plan.ExternalScan) *plan.Node {
	leaf := n.AsExternalScan(id)
	for i, kind := range newPrinter(Spark, n).inferColumnKinds(n) {
		leaf.Columns[i].Affinity = kind
	}
	return leaf
}

func isGlobalRank(n *plan.Node) bool {
	rank, isRank := n.Op.(plan.Rank)
	return isRank && len(rank.Key) == 0 && len(n.Columns) > 0
}

// A sorted row's serial number has its partition in the high bits, and its index within the partition in the low 33
// bits.
const (
	serialSQL          = "(SELECT *, monotonically_increasing_id() AS probrel_serial FROM (SELECT * FROM %s ORDER BY %s))"
	rankSQL            = "1e0 * (probrel_before + probrel_serial - shiftleft(probrel_part, 33) + 1)"
	partitionOffsetSQL = `JOIN (SELECT probrel_part, sum(size) OVER (ORDER BY probrel_part) - size AS probrel_before
		FROM (SELECT shiftright(probrel_serial, 33) AS probrel_part, count(*) AS size FROM %s GROUP BY 1))
		ON probrel_part = shiftright(probrel_serial, 33)`
)

// storeRanks sorts in parallel, and then adds each partition's offset. A window function would send all rows to one
// worker.
func storeRanks(n *plan.Node, store func(query string) (plan.ExternalScan, error)) (*plan.Node, error) {
	p := newPrinter(Spark, n)
	rows := p.getSource(n.Inputs[0])
	if p.err != nil {
		return n, p.err
	}
	sorted, err := store(p.formatStatement(selection{columns: []string{"*"}, from: []string{fmt.Sprintf(serialSQL, rows.name, rows.formatRankOrder())}}))
	if err != nil {
		return n, err
	}
	ranked := rows.selectArguments()
	ranked.from = []string{FormatStepViewName(sorted), fmt.Sprintf(partitionOffsetSQL, FormatStepViewName(sorted))}
	ranked.addColumn(rankSQL, "prob")
	id, err := store(strings.ReplaceAll(ranked.String(), newline, "\n"))
	return newStepLeaf(n, id), err
}
