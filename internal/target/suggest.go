package target

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/audit"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target/learner"
	"github.com/probrel/probrel/internal/tensor"
)

// Suggestion is a row to label, with its predicted class unless there are fewer than two classes.
type Suggestion struct {
	ID, Class value.Value
	// Title and Excerpt are from the row's text columns.
	Title, Excerpt string
}

// Suggest returns up to count unlabelled rows, those whose two likeliest classes are closest and the audit sample. It fits a new
// model, and writes nothing. request.Among restricts only the suggested rows, so the model learns from all the task's labels.
func Suggest(conn host.Conn, request Request, count int) ([]Suggestion, error) {
	var rows []int
	among := request.Among
	request.Among = nil
	t, err := readTask(conn, request, func(t *task) (err error) {
		if err := t.loadFeatures(); err != nil {
			return err
		}
		rows, err = t.listCandidateRows(among)
		return err
	})
	if err != nil {
		return nil, err
	}
	target := t.set.Target
	rand.New(rand.NewPCG(1, uint64(len(rows)))).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	var suggestions []Suggestion
	if len(target.Classes) < 2 {
		for _, row := range rows[:min(count, len(rows))] {
			suggestions = append(suggestions, t.newSuggestion(row, value.Value{}))
		}
		return suggestions, nil
	}
	model, err := learner.Train(conn.Context(), t.set, t.getLabels())
	if err != nil {
		return nil, err
	}
	probs, err := model.Bind(t.set, t.getLabels()).Predict(conn.Context(), rows)
	if err != nil {
		return nil, err
	}
	for _, i := range audit.FillPositions(t.reserveAuditPositions(rows, count), sortByMargin(probs)) {
		suggestions = append(suggestions, t.newSuggestion(rows[i], target.Classes[floats.MaxIdx(probs.Row(i))]))
	}
	return suggestions, nil
}

// reserveAuditPositions returns the result of audit.Sample.Reserve, as indexes into candidateRows.
func (t *task) reserveAuditPositions(candidateRows []int, count int) []int {
	corpus := &tableCorpus{task: t}
	corpus.listItems()
	isLabelled, candidates := make([]bool, len(corpus.rows)), make([]int, len(candidateRows))
	for item, row := range corpus.rows {
		isLabelled[item] = t.set.Target.Labels[row] >= 0
	}
	for i, row := range candidateRows {
		candidates[i], _ = slices.BinarySearch(corpus.rows, row)
	}
	sample := audit.FindSample(t.getName(), corpus.keys, isLabelled)
	positions := sample.Reserve(sample.SortItems(candidates), count)
	for i, item := range positions {
		if item >= 0 {
			positions[i] = slices.Index(candidates, item)
		}
	}
	return positions
}

// listCandidateRows returns the unlabelled rows that the last table of among lists, or all of them if it is empty.
func (t *task) listCandidateRows(among []string) ([]int, error) {
	if len(among) == 0 || among[len(among)-1] == "" {
		return t.listUnlabelledRows(), nil
	}
	isListed, err := t.db.ReadScope(t.set.Target, among[len(among)-1])
	return slices.DeleteFunc(t.listUnlabelledRows(), func(row int) bool { return !isListed[t.set.Target.IDs[row].Key()] }), err
}

func (t *task) newSuggestion(row int, class value.Value) Suggestion {
	title, excerpt := t.readTitle(row)
	return Suggestion{t.set.Target.IDs[row], class, title, excerpt}
}

// sortByMargin returns the indexes of the rows of probs, which are in random order, most uncertain first.
func sortByMargin(probs tensor.Dense) []int {
	margins, byMargin := make([]float64, probs.Rows), make([]int, probs.Rows)
	rowCounts := map[float64]int{}
	for i := range margins {
		row := probs.Row(i)
		best := floats.MaxIdx(row)
		margin := row[best] - row[tensor.FindRunnerUp(row, best)]
		// Rows with equal margins are alike to the model, so each repeat ranks behind all first occurrences.
		margins[i], byMargin[i] = margin+float64(rowCounts[margin]), i
		rowCounts[margin]++
	}
	slices.SortStableFunc(byMargin, func(a, b int) int { return cmp.Compare(margins[a], margins[b]) })
	return byMargin
}
