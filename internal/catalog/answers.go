package catalog

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Answer is one atom that a query matched.
type Answer struct {
	Predicate     string
	Args          []value.Value
	Prob, LogProb value.Value
	// ErrorBound is 0 unless the answers were sampled.
	ErrorBound float64
}

// MarshalJSON writes predicate, args, prob and log_prob, and error_bound if it is nonzero.
func (a Answer) MarshalJSON() ([]byte, error) {
	args := make([]any, len(a.Args))
	for i, arg := range a.Args {
		args[i] = convertToJSON(arg)
	}
	return json.Marshal(struct {
		Predicate  string  `json:"predicate"`
		Args       []any   `json:"args"`
		Prob       any     `json:"prob"`
		LogProb    any     `json:"log_prob"`
		ErrorBound float64 `json:"error_bound,omitempty"`
	}{a.Predicate, args, convertToJSON(a.Prob), convertToJSON(a.LogProb), a.ErrorBound})
}

func convertToJSON(v value.Value) any {
	switch {
	case v.IsNull():
		return nil
	case !v.IsNumber():
		return v.String()
	case math.IsInf(v.Real(), 0):
		return json.Number(host.FormatLiteral(v))
	}
	return json.Number(v.Key().String())
}

// Answers evaluates the program's queries on one snapshot of the database.
func (p *Program) Answers() ([]Answer, error) {
	if p.Dialect == dialect.Spark {
		return nil, errSparkDialect
	}
	// An active statement keeps the read transaction open.
	snapshot, err := host.Select(p.Conn, "SELECT count(*) FROM "+p.qualifyName("sqlite_master"))
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	if _, err := snapshot.Next(nil); err != nil {
		return nil, err
	}
	if p.MPE {
		return p.answerMostProbable()
	}
	session, answers := p.Session(), []Answer{}
	if err := session.Prefetch(p.listQueries()); err != nil {
		return nil, err
	}
	for _, query := range p.Queries {
		queryAnswers, err := p.answerQuery(session, query)
		if err != nil {
			return nil, err
		}
		answers = append(answers, queryAnswers...)
	}
	for i := range answers {
		answers[i].ErrorBound = session.ErrorBound
	}
	if len(p.Evidence) > 0 && !slices.ContainsFunc(p.Queries, p.isConditioned) {
		err = session.Materialize(logic.CheckEvidence(p.Evidence))
	}
	return answers, err
}

func (p *Program) isConditioned(query check.Query) bool {
	solve, _ := p.Plan(query.Target).Op.(logic.Solve)
	return solve.Evidence != nil
}

// listQueries returns the executor's form of each query, so that queries of one predicate can share a pass.
func (p *Program) listQueries() []executor.Query {
	queries := make([]executor.Query, len(p.Queries))
	for i, query := range p.Queries {
		queries[i] = p.buildQuery(query)
	}
	return queries
}

func (p *Program) buildQuery(checked check.Query) executor.Query {
	query := executor.Query{Root: p.Plan(checked.Target)}
	for column, arg := range checked.Args {
		if constant, ok := arg.(syntax.Const); ok {
			query.Keys = append(query.Keys, plan.Keys{Column: column, Values: []value.Value{constant.Value}})
		}
	}
	return query
}

func (p *Program) answerQuery(session *executor.Session, checked check.Query) ([]Answer, error) {
	query, arity := p.buildQuery(checked), len(checked.Args)
	rows, err := session.OpenView(query)
	if err != nil {
		return nil, err
	}
	var answers []Answer
	err = executor.ForEachRow(rows, arity+2, func(row []value.Value) error {
		if matchesRepeatedVariables(checked.Args, row) {
			answers = append(answers, Answer{checked.Target.Name, slices.Clone(row[:arity]), row[arity], row[arity+1], 0})
		}
		return nil
	})
	return finishAnswers(checked, query.Keys, answers), err
}

// finishAnswers sorts the answers to query, whose constants are keys. A ground query with no answer gets probability 0.
func finishAnswers(query check.Query, keys []plan.Keys, answers []Answer) []Answer {
	if len(answers) == 0 && len(keys) == len(query.Args) {
		answers = []Answer{newTruthAnswer(query.Target.Name, nil, false)}
		for _, key := range keys {
			answers[0].Args = append(answers[0].Args, key.Values...)
		}
	}
	slices.SortFunc(answers, func(a, b Answer) int { return slices.CompareFunc(a.Args, b.Args, value.Compare) })
	return answers
}

func matchesRepeatedVariables(args []syntax.Expr, row []value.Value) bool {
	for column, arg := range args {
		if variable, ok := arg.(syntax.Var); ok && row[plan.FindPosition(args, variable.Name)].Key() != row[column].Key() {
			return false
		}
	}
	return true
}
