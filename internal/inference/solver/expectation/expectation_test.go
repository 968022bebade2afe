package expectation

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/probrel/probrel/internal/inference/solver/factor"
)

// generateNetwork returns a Markov network that consists of copies of a random part, so that some parts are identical.
func generateNetwork(random *rand.Rand, parameterCount int) (network *factor.Network, parameters [][]int32) {
	network = &factor.Network{}
	partSeed := random.Uint64()
	for range 2 {
		partRandom, first := rand.New(rand.NewPCG(partSeed, random.Uint64N(2))), factor.Var(len(network.States))
		for range 4 {
			network.AddVar(2 + partRandom.IntN(2))
		}
		for range 6 {
			var vars []factor.Var
			size := 1
			for range 1 + partRandom.IntN(3) {
				vars = append(vars, first+partRandom.Int32N(4))
				size *= network.States[vars[len(vars)-1]]
			}
			table, indexes := make([]float64, size), make([]int32, size)
			for i := range table {
				table[i], indexes[i] = 0.1+partRandom.Float64(), partRandom.Int32N(int32(parameterCount))
			}
			if partRandom.IntN(3) == 0 {
				indexes = nil
			}
			network.Factors, parameters = append(network.Factors, factor.Factor{Vars: vars, Table: table}), append(parameters, indexes)
		}
	}
	return network, parameters
}

// enumerateCounts computes the expected counts by visiting every joint state.
func enumerateCounts(network *factor.Network, parameters [][]int32, logs []float64) []float64 {
	counts, total := make([]float64, len(logs)), 0.0
	for _, states := range combin.Cartesian(network.States) {
		weight := 1.0
		var used []int32
		for f, current := range network.Factors {
			entry := 0
			for _, v := range current.Vars {
				entry = entry*network.States[v] + states[v]
			}
			if parameters[f] == nil {
				weight *= current.Table[entry]
			} else {
				weight, used = weight*math.Exp(logs[parameters[f][entry]]), append(used, parameters[f][entry])
			}
		}
		for _, parameter := range used {
			counts[parameter] += weight
		}
		total += weight
	}
	floats.Scale(1/total, counts)
	return counts
}

func TestExpectedCountsAgreeWithEnumeration(t *testing.T) {
	const parameterCount = 10
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		network, parameters := generateNetwork(random, parameterCount)
		plan, err := NewPlan(t.Context(), network, parameters)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			logs, actual := make([]float64, parameterCount), make([]float64, parameterCount)
			for i := range logs {
				logs[i] = math.Log(random.Float64())
			}
			_, err := plan.Run(t.Context(), logs, actual)
			if expected := enumerateCounts(network, parameters, logs); err != nil || !floats.EqualApprox(actual, expected, 1e-9) {
				t.Fatalf("seed %d: actual %v, %v; expected %v", seed, actual, err, expected)
			}
		}
	}
}
