package unroll

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/internal/inference/solver/expectation"
	"github.com/probrel/probrel/internal/inference/solver/factor"
	"github.com/probrel/probrel/internal/logspace"
)

const (
	// An iteration has converged if its KL divergence, summed over all cells, is at most minDivergence plus
	// divergencePerCell for each cell. Both are far below the sampling error of half a nat for each parameter.
	minDivergence, divergencePerCell = 1e-6, 2e-7
	// maxIterations bounds the iterations on a network that depends on the CPDs only through its parameters.
	maxIterations = 500
	// Any other network is rebuilt after at most iterationsPerRound iterations, up to maxRounds times.
	maxRounds, iterationsPerRound = 30, 20
	// A latent column has local optima, so restartCount random starts are compared after restartIterations.
	restartCount, restartIterations = 5, 15
)

// learner is the state of expectation maximization.
type learner struct {
	isLearned map[*prm.CPD]bool
	tables    []*learnedCPD
	// perturbed are the tables that contain a latent column.
	perturbed []*learnedCPD
	blocks    []parameterBlock
	// logs and counts have the logarithm and the expected count of each parameter.
	logs, counts []float64
	ones         []float64 // the placeholder table of every parameter factor
	// hasBeliefs is true once the mean-field estimates come from an E-step.
	hasBeliefs bool
	// linkDivergence is the change in the existence CPDs while the current network was built.
	linkDivergence float64
	tolerance      float64
	Convergence
}

// parameterBlock is the consecutive parameters of one distribution of cpd.
type parameterBlock struct {
	cpd *learnedCPD
	blockKey
	offset int32
}

// Convergence describes a run of expectation maximization.
type Convergence struct {
	IterationCount int
	Converged      bool
	// Approximate is true if an E-step used belief propagation or mean-field estimates.
	Approximate bool
}

// allocateParameters returns the index of the first of count new parameters, whose values are 1.
func (l *learner) allocateParameters(count int) int32 {
	l.logs, l.counts = append(l.logs, make([]float64, count)...), append(l.counts, make([]float64, count)...)
	return int32(len(l.logs) - count)
}

// getOffset returns the index of the first parameter of a block of cpd.
func (l *learner) getOffset(cpd *learnedCPD, key blockKey) int32 {
	offset, found := cpd.offsets[key]
	if !found {
		offset = l.allocateParameters(len(cpd.indexByValue))
		cpd.offsets[key], l.blocks = offset, append(l.blocks, parameterBlock{cpd, key, offset})
	}
	return offset
}

// startLearning makes the network read cpds from estimators instead of their tables.
func (m *Model) startLearning(cpds []*prm.CPD) {
	m.learner = &learner{isLearned: map[*prm.CPD]bool{}, tolerance: minDivergence}
	for _, cpd := range cpds {
		m.learner.isLearned[cpd] = true
	}
	for _, cpd := range cpds {
		table := m.loadCPD(cpd).learned
		m.learner.tables = append(m.learner.tables, table)
		if slices.ContainsFunc(cpd.ListAttributes(), m.isLatent) {
			m.learner.perturbed = append(m.learner.perturbed, table)
		}
	}
	for _, a := range m.program.Model.Attributes {
		m.learner.tolerance += divergencePerCell * float64(m.loadEntity(a.Entity).Len)
	}
}

// maximizeLikelihood runs expectation maximization. Factors that are not plain CPD entries, such as a mixture over
// neighbours, are constants computed from the current estimate, so a network with any is rebuilt in rounds.
func (m *Model) maximizeLikelihood() {
	l, ctx, beliefs := m.learner, m.session.Conn.Context(), map[factor.Var][]float64{}
	n := m.unrollForLearning(beliefs)
	for _, table := range l.tables {
		table.Calibrate()
	}
	if len(beliefs) == 0 && !slices.ContainsFunc(l.tables, func(table *learnedCPD) bool { return table.isRead }) {
		compiled := n.compileExpectation()
		l.initialize(l.selectSeed(ctx, compiled))
		l.iterate(ctx, compiled, maxIterations)
		return
	}
	l.initialize(0)
	for range maxRounds {
		n = m.unrollForLearning(beliefs)
		offsets, previousCount := n.addBeliefCounters(), l.IterationCount
		l.iterate(ctx, n.compileExpectation(), iterationsPerRound)
		l.Converged = l.Converged && l.IterationCount == previousCount+1 && l.hasBeliefs && l.linkDivergence <= l.tolerance
		if l.Converged {
			break
		}
		updateBeliefs(beliefs, !l.hasBeliefs, func(v factor.Var, state int) float64 { return l.counts[int(offsets[v])+state] })
		l.hasBeliefs = true
	}
	l.Approximate = l.Approximate || len(beliefs) > 0
}

func (m *Model) unrollForLearning(beliefs map[factor.Var][]float64) *network {
	m.learner.linkDivergence = 0
	for _, table := range m.learner.tables {
		table.ClearCases()
	}
	return m.unrollNetwork(0, beliefs)
}

func (n *network) compileExpectation() *expectation.Plan {
	compiled, err := expectation.NewPlan(n.session.Conn.Context(), &n.Network, n.parameters)
	checkSolverError(err)
	n.learner.Approximate = n.learner.Approximate || compiled.Approximate
	return compiled
}

// addBeliefCounters adds count-only parameters for the states of each mean-field variable, whose expected counts are
// then its posterior. It returns the index of each variable's first parameter.
func (n *network) addBeliefCounters() map[factor.Var]int32 {
	offsets := map[factor.Var]int32{}
	for _, v := range slices.Sorted(maps.Keys(n.beliefs)) {
		parameters := make([]int32, n.States[v])
		offsets[v] = n.learner.allocateParameters(len(parameters))
		for state := range parameters {
			parameters[state] = offsets[v] + int32(state)
		}
		n.addParameterFactor([]factor.Var{v}, parameters, false)
	}
	return offsets
}

// initialize resets the tables to the estimate from the available cases, perturbed with seed where a column is latent.
func (l *learner) initialize(seed uint64) {
	for _, table := range l.tables {
		table.Initialize()
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, table := range l.perturbed {
		table.Perturb(random)
	}
	l.IterationCount = 0
}

// selectSeed returns the seed whose initialization has the highest likelihood after a few iterations.
func (l *learner) selectSeed(ctx context.Context, compiled *expectation.Plan) (bestSeed uint64) {
	if len(l.perturbed) == 0 {
		return 0
	}
	best := logspace.Zero
	for seed := range uint64(restartCount) {
		l.initialize(seed)
		if logLikelihood := l.iterate(ctx, compiled, restartIterations); logLikelihood > best {
			best, bestSeed = logLikelihood, seed
		}
	}
	return bestSeed
}

// iterate alternates E-steps and M-steps until they converge, at most limit times. It returns the log-likelihood of the
// last E-step, up to a constant.
func (l *learner) iterate(ctx context.Context, compiled *expectation.Plan, limit int) (logLikelihood float64) {
	l.Converged = false
	for iteration := 0; iteration < limit && !l.Converged; iteration++ {
		for _, block := range l.blocks {
			if !block.isCountOnly {
				for i, prob := range block.cpd.LookupRow(block.row) {
					l.logs[int(block.offset)+i] = math.Log(prob)
				}
			}
		}
		var err error
		logLikelihood, err = compiled.Run(ctx, l.logs, l.counts)
		checkSolverError(err)
		for _, block := range l.blocks {
			block.cpd.AddExpected(block.row, l.counts[block.offset:][:len(block.cpd.indexByValue)])
		}
		divergence := 0.0
		for _, table := range l.tables {
			if !table.isExistence {
				divergence += table.Estimate()
			}
		}
		l.IterationCount++
		l.Converged = divergence <= l.tolerance
	}
	return logLikelihood
}
