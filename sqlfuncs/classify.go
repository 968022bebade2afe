package sqlfuncs

import (
	"cmp"
	"strings"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/status"
	"github.com/probrel/probrel/internal/workflow"
	"github.com/probrel/probrel/schema"
)

var predictFunction = host.TableFunction{
	Name:     "probrel_predict",
	Columns:  []string{"class TEXT", "prob REAL"},
	Args:     []string{"probrel_page", "option1", "option2", "option3", "option4", "option5"},
	Required: 1,
	Call:     predictPage,
}

var statusFunction = host.TableFunction{
	Name:    "probrel_status",
	Columns: []string{"item TEXT", "subject TEXT", "value"},
	Args:    []string{"option1", "option2"},
	Call:    reportStatus,
}

func classifyPages(conn host.Conn, args []value.Value) (value.Value, error) {
	result, err := workflow.Classify(conn, option.Parse(args))
	return value.Text(result.String()), err
}

func indexPages(conn host.Conn, args []value.Value) (value.Value, error) {
	summary, err := workflow.Index(conn, option.Parse(args))
	return value.Text(summary.String()), err
}

// computeBeliefs returns the class probabilities of the page args[0], or none if it is NULL. The other args are options.
func computeBeliefs(conn host.Conn, args []value.Value) ([]classifier.Belief, error) {
	options := option.Parse(args[1:])
	location, task := schema.ParseLocation(options), cmp.Or(options.String("task", ""), schema.DefaultTask)
	page := index.Source{URL: options.String("url", ""), Title: options.String("title", ""), Text: args[0].String()}
	if options.Bool("html", strings.HasPrefix(strings.TrimLeft(page.Text, " \t\r\n\ufeff"), "<")) {
		page.HTML, page.Text = page.Text, ""
	}
	if err := options.Err(); err != nil || args[0].IsNull() {
		return nil, err
	}
	return classifier.Predict(conn, location, task, page)
}

func predictClass(conn host.Conn, args []value.Value) (value.Value, error) {
	if len(args) == 0 {
		return value.Value{}, option.Errorf("probrel_predict_class requires the text or HTML of a page")
	}
	beliefs, err := computeBeliefs(conn, args)
	for _, belief := range beliefs {
		if !belief.IsParent {
			return value.Text(belief.Class), nil
		}
	}
	return value.Value{}, err
}

func predictPage(conn host.Conn, args []value.Value) (host.Rows, error) {
	beliefs, err := computeBeliefs(conn, args)
	return host.NewIndexedRows(len(beliefs), func(i int, row []value.Value) {
		row[0], row[1] = value.Text(beliefs[i].Class), value.Real(beliefs[i].Prob)
	}), err
}

func reportStatus(conn host.Conn, args []value.Value) (host.Rows, error) {
	options := option.Parse(args)
	location := schema.ParseLocation(options)
	if err := options.Err(); err != nil {
		return nil, err
	}
	items, err := status.Read(conn, location)
	return host.NewIndexedRows(len(items), func(i int, row []value.Value) {
		row[0], row[1], row[2] = value.Text(items[i].Name), value.Text(items[i].Subject), items[i].Value
	}), err
}
