// Package network is the front end for Bayesian networks. A variable becomes a predicate of its state:
//
//	0.9 grass_table(wet, yes);  0.1 grass_table(dry, yes);  ...
//	grass(State) :- rain(Parent1) & grass_table(State, Parent1) | (Parent1);
//
// The Bayes subgoal makes the entries of a row exclude each other.
package network

import (
	"errors"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/bif"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Read reads a BIF file.
func Read(file *syntax.File) (*bif.Network, error) {
	start, err := file.Start()
	if err != nil {
		return nil, err
	}
	network, err := bif.Parse(file.Text, start)
	if parseErr := (*bif.Error)(nil); errors.As(err, &parseErr) {
		return nil, &syntax.Error{Pos: syntax.Pos{File: file, Offset: parseErr.Offset}, Message: parseErr.Message}
	}
	return network, err
}

// Parse translates a BIF file into a program that queries every state of every variable.
func Parse(file *syntax.File) (*syntax.Program, error) {
	network, err := Read(file)
	if err != nil {
		return nil, err
	}
	program, suffix := &syntax.Program{}, findUnusedSuffix(network)
	for _, v := range network.Variables {
		pos := syntax.Pos{File: file, Offset: v.Offset}
		program.Facts = appendTable(program.Facts, pos, v.Name+suffix, v)
		program.Rules = append(program.Rules, buildRule(pos, v.Name+suffix, v))
		for _, state := range v.States {
			goal := syntax.Goal{Pos: pos, Predicate: v.Name, Args: []syntax.Expr{syntax.Const{Pos: pos, Value: value.Text(state)}}}
			program.Queries = append(program.Queries, syntax.Query{Pos: pos, Body: syntax.Body{Goals: []syntax.Goal{goal}}})
		}
	}
	return program, nil
}

// findUnusedSuffix returns a suffix that no variable name in network ends with.
func findUnusedSuffix(network *bif.Network) string {
	suffix := "_table"
	for i := 0; i < len(network.Variables); i++ {
		if strings.HasSuffix(strings.ToLower(network.Variables[i].Name), suffix) {
			suffix, i = suffix+"_", -1
		}
	}
	return suffix
}

// appendTable appends the CPD of v as facts. It includes zeros, so that every state occurs in the program.
func appendTable(facts []syntax.Fact, pos syntax.Pos, table string, v *bif.Variable) []syntax.Fact {
	for i, prob := range v.Table {
		args := append(make([]value.Value, 0, 1+len(v.Parents)), value.Text(v.States[i%len(v.States)]))
		for _, label := range v.ListRowLabels(i / len(v.States)) {
			args = append(args, value.Text(label))
		}
		facts = append(facts, syntax.Fact{Pos: pos, Predicate: table, Args: args, Prob: prob})
	}
	return facts
}

func buildRule(pos syntax.Pos, table string, v *bif.Variable) syntax.Rule {
	state := syntax.Var{Pos: pos, Name: "State"}
	r := syntax.Rule{Pos: pos, Head: syntax.Goal{Pos: pos, Predicate: v.Name, Args: []syntax.Expr{state}}}
	entry := syntax.Goal{Pos: pos, Predicate: table, Args: []syntax.Expr{state},
		Estimate: &syntax.Estimate{Pos: pos, Assumption: syntax.Disjoint}}
	for i, parent := range v.Parents {
		parentState := syntax.Var{Pos: pos, Name: "Parent" + strconv.Itoa(i+1)}
		r.Body.Goals = append(r.Body.Goals, syntax.Goal{Pos: pos, Predicate: parent.Name, Args: []syntax.Expr{parentState}})
		entry.Args, entry.Estimate.Key = append(entry.Args, parentState), append(entry.Estimate.Key, parentState)
	}
	r.Body.Goals = append(r.Body.Goals, entry)
	return r
}
