package sqlfuncs

import (
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/workflow"
)

func evaluateModels(conn host.Conn, args []value.Value) (value.Value, error) {
	result, err := workflow.Evaluate(conn, option.Parse(args))
	return value.Text(result.String()), err
}
