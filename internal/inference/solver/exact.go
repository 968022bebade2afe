package solver

import (
	"errors"

	"github.com/probrel/probrel/internal/inference/solver/budget"
	"github.com/probrel/probrel/internal/inference/solver/diagram"
	"github.com/probrel/probrel/internal/inference/solver/frontier"
	"github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

const (
	// Up to maxDiagramEvents, a decision diagram is always cheaper than planning a join tree.
	maxDiagramEvents = 8
	// A plan of at most cheapStepsPerLiteral steps for each literal is run without trying other methods.
	cheapStepsPerLiteral = 256
	// A plan estimated above maxFeasibleSteps cannot finish, even if the estimate is far too high.
	maxFeasibleSteps = 1 << 40
	// Diagrams are tried first, for a plan's steps divided by probeStepDivisor: up to firstProbeSteps before the plan
	// is improved, and up to maxProbeSteps after.
	probeStepDivisor               = 32
	firstProbeSteps, maxProbeSteps = 1 << 18, 1 << 23
	// maxOverlap is the largest ratio of the cones' total size to the program's size at which the cones are solved
	// separately without planning the full program.
	maxOverlap = 3
)

// exactSolver selects a method for each part by its size and treewidth.
type exactSolver struct{ diagrams diagram.Solver }

// solvePart solves a simplified, connected program.
func (e *exactSolver) solvePart(meter *budget.Meter, p *propositional.Ordered, answers []float64) (float64, error) {
	switch {
	case p.Events() <= maxDiagramEvents:
		return e.diagrams.Solve(meter.WithStepLimit(budget.Unlimited), p, answers)
	case len(p.Queries) == 1 && len(p.Evidence) == 0:
		var err error
		answers[0], err = solveParts(meter, p.AsEvidence(), nil, e.solvePart)
		if errors.Is(err, logspace.ErrImpossible) {
			answers[0], err = logspace.Zero, nil
		}
		return 0, err
	}
	coneCount, lowOverlap := countCones(p)
	if coneCount > 1 && lowOverlap {
		return e.solveCones(meter, p, answers)
	}
	plan, err := frontier.NewPlan(meter, p)
	if err != nil {
		return 0, err
	}
	if plan.Steps() <= cheapStepsPerLiteral*float64(p.Size()) {
		return plan.Solve(meter.WithStepLimit(budget.Unlimited), answers)
	}
	if logEvidence, err := tryDiagrams(meter, p, min(plan.Steps()/probeStepDivisor, firstProbeSteps), answers); !errors.Is(err, budget.ErrExceeded) {
		return logEvidence, err
	}
	if coneCount > 1 && areConesCheaper(meter, p, plan) {
		return e.solveCones(meter, p, answers)
	}
	return solveHighTreewidth(meter, p, plan, answers)
}

func tryDiagrams(meter *budget.Meter, p *propositional.Ordered, steps float64, answers []float64) (float64, error) {
	return new(diagram.Solver).Solve(meter.WithStepLimit(int64(steps)), p, answers)
}

// solveHighTreewidth spends the remaining budget on the improved plan, or on diagrams if the plan exceeds the memory
// limit.
func solveHighTreewidth(meter *budget.Meter, p *propositional.Ordered, plan *frontier.Plan, answers []float64) (float64, error) {
	if plan != nil {
		if err := plan.Improve(meter); err != nil {
			return 0, err
		}
	}
	if plan.Steps() < maxFeasibleSteps {
		if steps := min(plan.Steps()/probeStepDivisor, maxProbeSteps); steps > 2*firstProbeSteps {
			if logEvidence, err := tryDiagrams(meter, p, steps, answers); !errors.Is(err, budget.ErrExceeded) {
				return logEvidence, err
			}
		}
		logEvidence, err := plan.Solve(meter.WithStepLimit(budget.Unlimited), answers)
		if !errors.Is(err, budget.ErrExceeded) {
			return logEvidence, err
		}
	}
	return new(diagram.Solver).Solve(meter.WithStepLimit(budget.Unlimited), p, answers)
}

// countCones counts the cones of p, and stops as soon as their overlap exceeds maxOverlap.
func countCones(p *propositional.Ordered) (coneCount int, lowOverlap bool) {
	if len(p.Queries) < 2 {
		return 1, true
	}
	size, largest := 0, 0
	for cone := range p.Cones() {
		coneCount, size, largest = coneCount+1, size+cone.Size(), max(largest, cone.Size())
		if size > maxOverlap*p.Size() {
			return coneCount, false
		}
	}
	return coneCount, 2*largest <= p.Size()
}

// areConesCheaper estimates from the first cone whether solving each cone is cheaper than running fullPlan.
func areConesCheaper(meter *budget.Meter, p *propositional.Ordered, fullPlan *frontier.Plan) bool {
	for cone := range p.Cones() {
		plan, err := frontier.NewPlan(meter, cone.Ordered)
		return err == nil && plan.Steps()*float64(len(p.Queries)) <= fullPlan.Steps()
	}
	return false
}

func (e *exactSolver) solveCones(meter *budget.Meter, p *propositional.Ordered, answers []float64) (logEvidence float64, err error) {
	var local []float64
	for cone := range p.Cones() {
		local = append(local[:0], make([]float64, len(cone.Queries))...)
		if cone.Events() <= maxDiagramEvents {
			logEvidence, err = e.solvePart(meter, cone.Ordered, local)
		} else {
			logEvidence, err = solveParts(meter, &cone.Program, local, e.solvePart)
		}
		if err != nil {
			return 0, err
		}
		scatterAnswers(answers, cone.Slots, local)
	}
	return logEvidence, nil
}
