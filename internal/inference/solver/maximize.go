package solver

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/inference/solver/frontier"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

// Maximize returns the truth value of each query in the most probable world that agrees with the evidence. A world is an
// outcome for every event and block. Its error may wrap logspace.ErrImpossible or budget.ErrExceeded.
func (p *Program) Maximize(ctx context.Context, limits budget.Limits) ([]bool, error) {
	meter := budget.Start(ctx, limits)
	if network := p.asNetwork(true); network != nil {
		if truths, err := network.maximize(meter); !errors.Is(err, budget.ErrExceeded) {
			return truths, err
		}
	}
	return p.maximizeRules(meter, new(exactSolver).maximizePart)
}

// maximizer fills truths with the value of each query of the connected program p in its most probable world.
type maximizer func(meter *budget.Meter, p *propositional.Ordered, truths []bool) error

// maximizeRules searches only the rules that the evidence depends on. Every other event has its more probable outcome.
func (p *Program) maximizeRules(meter *budget.Meter, maximizePart maximizer) ([]bool, error) {
	simplified, err := p.scaleForMaximum().SimplifyForMaximum(meter)
	if err != nil {
		return nil, err
	}
	extractor := propositional.NewExtractor(&simplified.Program)
	cone := extractor.Extract(simplified.Evidence, nil)
	for atom := int32(1); int(atom) < cone.Atoms(); atom++ {
		cone.Queries = append(cone.Queries, propositional.Positive(atom))
	}
	world, isInCone := simplified.CloneForAppend(), make([]bool, simplified.Atoms())
	for _, atom := range extractor.Origins {
		isInCone[atom] = true
	}
	world.Evidence, world.Rules = nil, slices.DeleteFunc(slices.Clone(world.Rules), func(r propositional.Rule) bool { return isInCone[r.Head] })
	for part := range cone.Parts() {
		truths := make([]bool, len(part.Queries))
		if err := maximizePart(meter, part.Ordered, truths); err != nil {
			return nil, err
		}
		for i, slot := range part.Slots {
			if truths[i] {
				world.Add(propositional.Positive(extractor.Origins[cone.Queries[slot].Atom()]), logspace.Always)
			}
		}
	}
	return evaluateMostProbable(meter, world.Prune())
}

// mostProbableWorld is the Algebra of the one world in which every event has its more probable outcome.
type mostProbableWorld struct{}

func (mostProbableWorld) And(a, b bool) bool                     { return a && b }
func (mostProbableWorld) Not(a bool) bool                        { return !a }
func (mostProbableWorld) Event(weight logspace.Probability) bool { return weight.Yes > weight.No }

func evaluateMostProbable(meter *budget.Meter, p *propositional.Ordered) ([]bool, error) {
	evaluator := propositional.Evaluator[bool]{Algebra: mostProbableWorld{}}
	evaluator.Load(p)
	err := evaluator.Run(meter)
	truths := make([]bool, len(p.Queries))
	for i, query := range p.Queries {
		truths[i] = evaluator.Value(query)
	}
	return truths, err
}

// scaleForMaximum returns p without blocks, and with the weights of each event divided by the larger one. An event that
// affects nothing then has weight 1, as it does in a sum.
func (p *Program) scaleForMaximum() *propositional.Program {
	out := p.CloneForAppend()
	out.Rules = slices.Clone(out.Rules)
	for i, r := range out.Rules {
		out.Rules[i].Probability = logspace.ScaleToMaximum(r.Yes, r.No)
	}
	p.penalizeConditionalBlocks(out)
	for _, block := range p.blocks {
		if len(block) == 0 {
			continue
		}
		total := logspace.Zero
		for _, outcome := range block {
			total = logspace.Add(total, outcome.LogProb)
		}
		root := mergeBlock(out, block, math.Max, logspace.ScaleToMaximum)
		out.Add(root.Atom, logspace.ScaleToMaximum(root.LogProb, logspace.FromLog(roundTotal(total)).No))
	}
	return out
}

// penalizeConditionalBlocks undoes the scaling of each conditional block in the worlds where a rule reads it, that is,
// where the rest of that rule's body is true.
func (p *Program) penalizeConditionalBlocks(out *propositional.Program) {
	isRead := make([]propositional.Literal, p.Atoms()) // by outcome: the atom of its block
	for b, block := range p.blocks {
		if !p.isConditional[b] {
			continue
		}
		read, penalty, largest := out.NewAtom(), out.NewAtom(), logspace.Zero
		for _, outcome := range block {
			isRead[outcome.Atom.Atom()], largest = read, max(largest, outcome.LogProb)
		}
		out.Add(penalty, logspace.Probability{Yes: 0, No: largest}, read)
		out.Evidence = append(out.Evidence, penalty.Not())
	}
	for _, r := range p.Rules {
		for i, l := range p.Body(r) {
			if read := isRead[l.Atom()]; read != propositional.True {
				out.Add(read, logspace.Always, slices.Delete(slices.Clone(p.Body(r)), i, i+1)...)
			}
		}
	}
}

// maximizePart implements maximizer with a join tree, or with decision diagrams where that is infeasible.
func (e *exactSolver) maximizePart(meter *budget.Meter, p *propositional.Ordered, truths []bool) error {
	if p.Events() > maxDiagramEvents {
		plan, err := frontier.NewPlan(meter, p)
		if plan != nil {
			err = plan.Improve(meter)
		}
		if err != nil {
			return err
		}
		if plan.Steps() < maxFeasibleSteps {
			if err := plan.Maximize(meter.WithStepLimit(budget.Unlimited), truths); !errors.Is(err, budget.ErrExceeded) {
				return err
			}
		}
	}
	return e.diagrams.Maximize(meter.WithStepLimit(budget.Unlimited), p, truths)
}

// preservesMaximum reports whether the table of group has one entry for each world of its events, so that the most
// probable joint state of the network is the most probable world.
func (n *network) preservesMaximum(group int32, t *conditional) bool {
	if b := n.block[group]; b != none && n.isConditional[b] {
		return false
	}
	rules := n.rules.Items(group)
	for _, i := range rules {
		r := n.Rules[i]
		if !r.Certain() && (len(rules) > 1 || len(n.Body(r)) > 0) {
			return false
		}
		if slices.ContainsFunc(n.Body(r), func(l propositional.Literal) bool { return n.isChoiceAtom(l) && !n.isConditional[n.block[l.Atom()]] }) {
			return false
		}
	}
	for row, source := range t.sources {
		if isFromBlock := source > 1; isFromBlock && n.block[group] == none && t.row(row)[t.states-1] > 0 {
			return false
		}
	}
	return !t.hasMergedOutcomes
}

func (n *network) maximize(meter *budget.Meter) ([]bool, error) {
	states, err := n.Network.Maximize(meter, factor.LongSteps)
	if err != nil {
		return nil, err
	}
	truths := make([]bool, len(n.Queries))
	for i, l := range n.Queries {
		truths[i] = l == propositional.True || l != propositional.False && n.isSatisfied(l, int(states[n.getVariable(l)]))
	}
	return truths, nil
}
