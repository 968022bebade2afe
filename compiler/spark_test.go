//go:build ci

package compiler_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/testutil/reference"
)

var sparkSeeds = flag.Int("spark-seeds", 2, "random programs of each kind to run on Spark")

// sparkEdgeCases would give wrong results on Spark if it were printed in SQLite's syntax.
const sparkEdgeCases = `
	0.001 p(1); 0.001 p(2); 0.001 p(3); 0.001 p(4); 0.001 p(5); 0.001 p(6); small PROD :- p(_);
	W::magnified :- S::small & W = S * 1e18;
	word("it's \\ ${x};\n"); word("a_b"); word("1"); order(W, N) :- word(W) & N = length(W);
	never(W) :- word(W) & p(W); alike(W) :- word(W) & W LIKE "A%";
	sums(A, B, C, D, E) :- p(X) & X = 3 & A = X / 2 & B = 2000000000 * X & C = X % 2 & D = iif(X > 2, min(X, 1), 0) & E = upper("n" || X);
	1e-200 rare(1); 3e-200 rare(2); rarer PROD(X, Y) :- rare(X) & rare(Y); rarest SUM(X) :- rarer(X, _); share(X) | () :- rarest(X);
	mixed SUM :- rarer(_, _); mixed SUM :- small; 0.5 mixed SUM :- p(_);
	?- share(X); ?- mixed; ?- magnified; ?- order(W, N); ?- never(W); ?- alike(W); ?- sums(A, B, C, D, E);`

func TestSparkMatchesSQLite(t *testing.T) {
	edgeCases := &reference.Case{Name: "edgeCases", Text: sparkEdgeCases}
	var err error
	edgeCases.Expected, err = edgeCases.Evaluate()
	if err != nil {
		t.Fatal(err)
	}
	// The reference evaluator's floats underflow on these: 4e-400 and 12e-400, divided by their sum.
	edgeCases.Expected.Add("share", []value.Value{value.Int(1)}, 0.25)
	edgeCases.Expected.Add("share", []value.Value{value.Int(2)}, 0.75)
	cases := append(reference.LoadCases(t), edgeCases)
	cases = append(append(cases, buildFunctionCases(t)...), &reference.Case{
		Name: "INT columns", Text: "q(P, S) :- factor(X) & P = X * X & S = X + X; ?- q(P, S);", Expected: reference.Answers{"q(4000000000000000000, 4000000000)": 1},
		Tables: reference.Database{{Name: "factor", Columns: []check.Column{{Name: "x"}}, Rows: [][]value.Value{{value.Int(2e9)}}}},
	})
	fixedCount := len(cases)
	for seed := range *sparkSeeds {
		cases = append(cases, reference.GenerateChainProgram(seed), reference.GenerateLogicalProgram(seed))
	}
	var script strings.Builder
	var accepted []*reference.Case
	for i, c := range cases {
		statements, err := buildSparkStatements(c, len(accepted))
		switch {
		case err == nil:
			accepted = append(accepted, c)
			script.WriteString(statements)
		case strings.Contains(err.Error(), "needs the exact solver"):
		case strings.Contains(err.Error(), "typeof has no equivalent") && i >= fixedCount:
		case strings.Contains(err.Error(), "both text and numbers") && (i >= fixedCount || c.Name == "values.pdl"):
		default:
			t.Errorf("%s: %v", c.Name, err)
		}
	}
	t.Logf("%d of %d programs run on Spark", len(accepted), len(cases))
	if len(accepted) < 8 {
		t.Error("too many programs were rejected")
	}
	actual := runOnSpark(t, script.String(), len(accepted))
	for i, c := range accepted {
		if diff := reference.Diff(actual[i], c.Expected); diff != "" {
			t.Errorf("%s:\n%s\n%s%s", c.Name, diff, c.Tables.SQL(), c.Text)
		}
	}
}

// buildSparkStatements creates a case's tables and views, and prints each answer as a line of JSON.
func buildSparkStatements(c *reference.Case, number int) (string, error) {
	source, err := pdl.Parse(&c.File)
	if err != nil {
		return "", err
	}
	program, err := compiler.Compile(source, c.Tables)
	if err != nil {
		return "", err
	}
	for _, query := range program.Queries {
		query.Target.Hidden = query.Target.Hidden && len(query.Target.Rules) == 0
	}
	views, err := program.FormatScript(compiler.Target{Name: c.Name, Dialect: dialect.Spark})
	var tables, answers []string
	for _, table := range c.Tables {
		tables = append(tables, formatSparkTable(table))
	}
	for _, query := range program.Queries {
		answers = append(answers, formatAnswerQuery(query, number))
	}
	return strings.Join(tables, "") + views + strings.Join(answers, " UNION ALL ") + ";\n", err
}

func formatSparkTable(table *reference.Table) string {
	var rows, columns []string
	for _, row := range table.Rows {
		var cells []string
		for i, cell := range row {
			if table.Columns[i].Affinity == check.TextAffinity && cell.IsNumber() {
				cell = value.Text(cell.String())
			}
			cells = append(cells, formatSparkConstant(cell))
		}
		rows = append(rows, "("+strings.Join(cells, ", ")+")")
	}
	for _, column := range table.Columns {
		columns = append(columns, column.Name)
	}
	return fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW %s (%s) AS VALUES %s;\n", table.Name, strings.Join(columns, ", "), strings.Join(rows, ", "))
}

func formatSparkConstant(v value.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.Kind() == value.IntKind:
		return v.String() // an INT, of 32 bits
	case v.IsNumber():
		return v.String() + "D"
	}
	return fmt.Sprintf("string(x'%x')", v.String())
}

func formatAnswerQuery(query check.Query, number int) string {
	cells, where := []string{fmt.Sprint(number), formatSparkConstant(value.Text(query.Target.Name)), "prob"}, "true"
	for i, arg := range query.Args {
		column := dialect.Spark.Quote(query.Target.Columns[i])
		cells = append(cells, column)
		if constant, ok := arg.(syntax.Const); ok {
			where += " AND " + column + " = " + formatSparkConstant(constant.Value)
		} else {
			first := slices.IndexFunc(query.Args, func(other syntax.Expr) bool { v, _ := other.(syntax.Var); return v.Name == arg.(syntax.Var).Name })
			where += " AND " + column + " = " + dialect.Spark.Quote(query.Target.Columns[first])
		}
	}
	for i := range cells {
		cells[i] += fmt.Sprintf(" AS c%d", i)
	}
	return fmt.Sprintf("SELECT to_json(struct(%s)) FROM %s WHERE %s", strings.Join(cells, ", "), dialect.Spark.Quote(query.Target.Name), where)
}

func runOnSpark(t *testing.T, script string, cases int) []reference.Answers {
	t.Helper()
	directory := t.TempDir()
	if err := os.WriteFile(filepath.Join(directory, "cases.sql"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	spark := exec.Command(filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-sql"), "-S", "--master", "local[1]", "-f", "cases.sql",
		"--conf", "spark.ui.enabled=false", "--conf", "spark.sql.shuffle.partitions=1", "--conf", "spark.sql.codegen.wholeStage=false",
		"--conf", "spark.sql.catalogImplementation=in-memory", "--driver-java-options", "-XX:TieredStopAtLevel=1")
	var log strings.Builder
	spark.Dir, spark.Stderr, spark.Env = directory, &log, append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1")
	output, err := spark.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, log.String()[max(0, log.Len()-3000):])
	}
	answers := make([]reference.Answers, cases)
	for i := range answers {
		answers[i] = reference.Answers{}
	}
	for _, line := range regexp.MustCompile(`(?m)^\{"c0".*$`).FindAll(output, -1) {
		var cells map[string]any
		if err := json.Unmarshal(line, &cells); err != nil {
			t.Fatal(err)
		}
		var args []value.Value
		for i := 3; i < len(cells); i++ {
			if text, ok := cells[fmt.Sprint("c", i)].(string); ok {
				args = append(args, value.Text(text))
			} else {
				args = append(args, value.Real(cells[fmt.Sprint("c", i)].(float64)))
			}
		}
		answers[int(cells["c0"].(float64))].Add(cells["c1"].(string), args, cells["c2"].(float64))
	}
	return answers
}
