package sqlfuncs

import (
	"github.com/probrel/probrel/internal/classifier/explain"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

var explainFunction = host.TableFunction{
	Name: "probrel_explain",
	Columns: []string{
		"kind TEXT", "item TEXT", "detail", "amount REAL", "internal_coherence REAL", "external_coherence REAL", "prob_rel REAL",
		"class TEXT", "rival TEXT", "prob REAL",
	},
	Args:     []string{"probrel_page", "option1", "option2", "option3", "option4", "option5"},
	Required: 1,
	Call:     explainPage,
}

// explainItem explains the page whose URL is key or, with the option target, the row whose id is key.
func explainItem(conn host.Conn, key string, options *option.Set) (explain.Result, error) {
	if target.IsRequested(options) {
		return explainRow(conn, key, options)
	}
	request := explain.ParseRequest(options)
	return readTables(conn, options, func(db *schema.DB) (explain.Result, error) { return request.Explain(db, key) })
}

func explainPage(conn host.Conn, args []value.Value) (host.Rows, error) {
	if args[0].IsNull() {
		return host.NewSliceRows(nil), nil
	}
	result, err := explainItem(conn, args[0].String(), option.Parse(args[1:]))
	return host.NewIndexedRows(len(result.Rows), func(i int, row []value.Value) {
		r := result.Rows[i]
		copy(row, []value.Value{
			value.Text(r.Kind), value.Text(r.Item), r.Detail, r.Contribution, r.Coherence[0], r.Coherence[1], r.Coherence[2],
			result.Class, result.RunnerUp, value.Real(result.Prob),
		})
	}), err
}
