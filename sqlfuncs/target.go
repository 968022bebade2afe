package sqlfuncs

import (
	"github.com/probrel/probrel/internal/classifier/explain"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/internal/workflow"
)

func formatStructure(conn host.Conn, args []value.Value) (value.Value, error) {
	text, err := workflow.FormatStructure(conn, option.Parse(args))
	return value.Text(text), err
}

// suggestRows is probrel_suggest for a target. The column url has each row's id.
func suggestRows(conn host.Conn, options *option.Set) (host.Rows, error) {
	suggestions, err := workflow.SuggestRows(conn, options)
	return host.NewIndexedRows(len(suggestions), func(i int, row []value.Value) {
		row[0], row[1] = value.Int(int64(i+1)), value.Text(suggestions[i].ID.String())
	}), err
}

// explainRow is probrel_explain for a target.
func explainRow(conn host.Conn, id string, options *option.Set) (explain.Result, error) {
	request, class, top := target.ParseRequest(options), options.String("class", ""), options.Int("top", 0)
	if err := options.Err(); err != nil {
		return explain.Result{}, err
	}
	explainer, err := target.NewExplainer(conn, request)
	if err != nil {
		return explain.Result{}, err
	}
	explanation, err := explainer.Explain(id, class, top)
	result := explain.Result{Class: value.Text(explanation.Class.String()), RunnerUp: value.Text(explanation.RunnerUp.String()), Prob: explanation.Prob}
	for _, reason := range explanation.Reasons {
		result.Rows = append(result.Rows, explain.Row{Kind: reason.Kind, Item: reason.Item, Detail: reason.Detail, Contribution: value.Real(reason.Contribution)})
	}
	return result, err
}
