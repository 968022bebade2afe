package sqlfuncs

import (
	"github.com/probrel/probrel/internal/classifier/similar"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

var similarFunction = host.TableFunction{
	Name:     "probrel_similar",
	Columns:  []string{"url TEXT", "score REAL"},
	Args:     []string{"probrel_class", "option1", "option2", "option3", "option4", "option5", "option6", "option7"},
	Required: 1,
	Call:     rankSimilarPages,
}

func rankSimilarPages(conn host.Conn, args []value.Value) (host.Rows, error) {
	if args[0].IsNull() {
		return host.NewSliceRows(nil), nil
	}
	options := option.Parse(args[1:])
	request := similar.ParseRequest(options)
	pages, err := readTables(conn, options, func(db *schema.DB) ([]similar.Page, error) { return request.RankPages(db, args[0].String()) })
	return host.NewIndexedRows(len(pages), func(i int, row []value.Value) {
		row[0], row[1] = value.Text(pages[i].URL), value.Real(pages[i].Score)
	}), err
}
