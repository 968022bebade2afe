package main

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel"
)

func hasLogProb(answer probrel.Answer) bool {
	return !math.IsNaN(answer.LogProb) && !math.IsInf(answer.LogProb, -1)
}

// printAnswers adds the column log_prob only if some prob underflows, and error_bound only after sampling.
func printAnswers(out io.Writer, answers []probrel.Answer) error {
	showLogProb := slices.ContainsFunc(answers, func(answer probrel.Answer) bool { return answer.Prob == 0 && hasLogProb(answer) })
	showErrorBound := slices.ContainsFunc(answers, func(answer probrel.Answer) bool { return answer.ErrorBound > 0 })
	columns := []string{"predicate", "args", "prob"}
	if showLogProb {
		columns = append(columns, "log_prob")
	}
	if showErrorBound {
		columns = append(columns, "error_bound")
	}
	return printItems(out, columns, answers, func(answer probrel.Answer) []any {
		row := []any{answer.Predicate, formatArgs(answer.Args), answer.Prob}
		if showLogProb && hasLogProb(answer) {
			row = append(row, answer.LogProb)
		} else if showLogProb {
			row = append(row, nil)
		}
		if showErrorBound {
			row = append(row, answer.ErrorBound)
		}
		return row
	})
}

// formatArgs returns an array for JSON output, and otherwise a list in which only ambiguous strings are quoted.
func formatArgs(args []any) any {
	items := make([]string, len(args))
	for i, arg := range args {
		if blob, isBlob := arg.([]byte); isBlob {
			arg = string(blob)
		}
		items[i] = encodeJSON(arg)
		switch arg := arg.(type) {
		case float64:
			if !math.IsInf(arg, 0) {
				items[i] = strconv.FormatFloat(arg, 'g', -1, 64)
			}
		case string:
			if outputFormat != jsonFormat && arg != "" && !strings.ContainsAny(arg, `,"`) {
				items[i] = arg
			}
		}
	}
	if outputFormat == jsonFormat {
		return json.RawMessage("[" + strings.Join(items, ",") + "]")
	}
	return strings.Join(items, ", ")
}
