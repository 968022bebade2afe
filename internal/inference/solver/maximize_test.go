package solver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/diagram"
	"github.com/probrel/probrel/internal/inference/solver/frontier"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

// enumerateMaxima returns the highest weight of a world that agrees with the evidence, for each assignment to the
// queries of p and overall.
func enumerateMaxima(p *Program) (byTruths map[string]float64, highest float64) {
	byTruths = map[string]float64{}
	for world := range countWorlds(p) {
		isTrue, weight := computeLeastModel(p, world)
		isFalse := func(l propositional.Literal) bool { return isTrue[l.Atom()] == l.Negated() }
		if weight < 1e-300 || slices.ContainsFunc(p.Evidence, isFalse) {
			continue
		}
		truths := make([]bool, len(p.Queries))
		for i, query := range p.Queries {
			truths[i] = !isFalse(query)
		}
		key := fmt.Sprint(truths)
		byTruths[key], highest = max(byTruths[key], weight), max(highest, weight)
	}
	return byTruths, highest
}

func maximizeByFrontier(meter *budget.Meter, p *propositional.Ordered, truths []bool) error {
	if len(p.Rules) > 0 {
		if plan, err := frontier.NewPlan(meter, p); err != nil {
			return err
		} else if plan != nil {
			return plan.Maximize(meter, truths)
		}
	}
	return new(diagram.Solver).Maximize(meter, p, truths)
}

func TestEveryMaximizerAgreesWithEnumeration(t *testing.T) {
	meter := budget.Start(t.Context(), budget.Limits{Time: time.Hour})
	methods := map[string]func(*Program) ([]bool, error){
		"default":  func(p *Program) ([]bool, error) { return p.Maximize(t.Context(), budget.Limits{}) },
		"frontier": func(p *Program) ([]bool, error) { return p.maximizeRules(meter, maximizeByFrontier) },
		"diagram":  func(p *Program) ([]bool, error) { return p.maximizeRules(meter, new(diagram.Solver).Maximize) },
	}
	for seed := range uint64(200) {
		p := generateProgram(rand.New(rand.NewPCG(seed, 2)))
		for atom := int32(1 + stratumSize); seed%2 == 0 && int(atom) < p.Atoms(); atom++ {
			p.Queries = append(p.Queries, propositional.Positive(atom))
		}
		byTruths, expected := enumerateMaxima(p)
		for name, maximize := range methods {
			truths, err := maximize(p)
			if expected == 0 && errors.Is(err, logspace.ErrImpossible) {
				continue
			}
			if actual := byTruths[fmt.Sprint(truths)]; err != nil || !isClose(actual/expected, 1) {
				t.Fatalf("seed %d, %s: %v has weight %v, error %v; expected weight %v", seed, name, truths, actual, err, expected)
			}
		}
	}
}
