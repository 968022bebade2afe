package sqlfuncs

import (
	"github.com/probrel/probrel/internal/classifier/suggest"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/target"
	"github.com/probrel/probrel/schema"
)

var suggestFunction = host.TableFunction{
	Name:    "probrel_suggest",
	Columns: []string{"place INTEGER", "url TEXT"},
	Args:    []string{"option1", "option2", "option3", "option4", "option5", "option6", "option7"},
	Call:    suggestPages,
}

func suggestPages(conn host.Conn, args []value.Value) (host.Rows, error) {
	options := option.Parse(args)
	if target.IsRequested(options) {
		return suggestRows(conn, options)
	}
	suggestions, err := readTables(conn, options, suggest.ParseRequest(options).SelectPages)
	return host.NewIndexedRows(len(suggestions), func(i int, row []value.Value) {
		row[0], row[1] = value.Int(int64(i+1)), value.Text(suggestions[i].URL)
	}), err
}

// readTables calls read on one snapshot of probrel's tables. The caller must have read its own options.
func readTables[T any](conn host.Conn, options *option.Set, read func(db *schema.DB) (T, error)) (result T, err error) {
	location := schema.ParseLocation(options)
	if err := options.Err(); err != nil {
		return result, err
	}
	err = schema.Read(conn, location, func(db *schema.DB) (err error) {
		result, err = read(db)
		return err
	})
	return result, err
}
