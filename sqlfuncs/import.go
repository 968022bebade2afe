package sqlfuncs

import (
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/workflow"
)

func importFiles(conn host.Conn, args []value.Value) (value.Value, error) {
	result, err := workflow.Import(conn, option.Parse(args))
	return value.Text(result.String()), err
}
