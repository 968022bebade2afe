package catalog

import (
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/internal/inference/bif"
	"github.com/probrel/probrel/internal/inference/ground"
	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// answerMostProbable returns the queried atoms with probability 1 or 0, as in the most probable world.
func (p *Program) answerMostProbable() ([]Answer, error) {
	var relations []*logic.Relation
	for _, predicate := range p.Predicates {
		relations = append(relations, p.Relations[predicate])
	}
	queries := make([]ground.Query, len(p.Queries))
	for i, query := range p.Queries {
		queries[i] = ground.Query{Relation: p.Relations[query.Target], Keys: p.buildQuery(query).Keys}
	}
	evaluation := p.Session().Begin()
	defer evaluation.Close()
	evaluation.Approximate = 0
	assignments, err := ground.Maximize(evaluation, relations, queries, p.Evidence)
	answers := []Answer{}
	for i, atoms := range assignments {
		var matches []Answer
		for _, atom := range atoms {
			if matchesRepeatedVariables(p.Queries[i].Args, atom.Args) {
				matches = append(matches, newTruthAnswer(p.Queries[i].Target.Name, atom.Args, atom.IsTrue))
			}
		}
		answers = append(answers, finishAnswers(p.Queries[i], queries[i].Keys, matches)...)
	}
	return answers, err
}

func newTruthAnswer(predicate string, args []value.Value, isTrue bool) Answer {
	if isTrue {
		return Answer{Predicate: predicate, Args: args, Prob: value.Real(1), LogProb: value.Real(0)}
	}
	return Answer{Predicate: predicate, Args: args, Prob: value.Real(0)}
}

// maximizeNetwork returns every state of network with probability 1 or 0, as in the most probable joint state of factors.
func maximizeNetwork(meter *budget.Meter, network *bif.Network, factors *factor.Network) ([]Answer, error) {
	states, err := factors.Maximize(meter, factor.LongSteps)
	var answers []Answer
	for i, best := range states {
		v := network.Variables[i]
		for state, name := range v.States {
			answers = append(answers, newTruthAnswer(v.Name, []value.Value{value.Text(name)}, state == int(best)))
		}
	}
	return answers, err
}
