package ground_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/internal/inference/bif"
)

func TestMostProbableWorldOfSmallPrograms(t *testing.T) {
	db := openDatabase(t)
	for _, c := range []struct {
		name, program string
		expected      map[string]float64
	}{
		// The marginal of b is 0.64, but the most probable world has neither cause.
		{"marginals differ", "0.4 a(1); 0.4 a(2); b :- a(X); ?- b; ?- a(X); ?- a(3);", map[string]float64{"b": 0, "a(1)": 0, "a(2)": 0, "a(3)": 0}},
		{"duplicate facts", "0.4 a; 0.4 a; 0.3 b; 0.6 b; ?- a; ?- b;", map[string]float64{"a": 0, "b": 1}},
		{"evidence", "0.1 a; 0.2 b; c :- a; 0.9 c :- b; observe c; ?- a; ?- b;", map[string]float64{"a": 0, "b": 1}},
		// The three alternatives that are not queried must not count as one.
		{"annotated disjunction", "0.4 a OR 0.2 b OR 0.2 c OR 0.2 d; ?- a;", map[string]float64{"a": 1}},
		{"estimate", "0.4 w(a); 0.3 w(b); 0.3 w(c); pick(X) | () :- w(X); ?- pick(a);", map[string]float64{"pick(a)": 1}},
		{"recursion", "0.9 edge(1, 2); 0.3 edge(2, 3); 0.2 edge(1, 3); 0.4 edge(3, 1); observe path(1, 3); ?- path(X, X); ?- edge(X, 3);" + paths,
			map[string]float64{"path(1,1)": 0, "path(2,2)": 0, "path(3,3)": 0, "edge(1,3)": 0, "edge(2,3)": 1}},
		{"certain", "e(1); f(X) :- e(X); ?- f(X); ?- e(2);", map[string]float64{"f(1)": 1, "e(2)": 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			actual := queryAnswers(t, db, c.program, "mpe=true")
			assertProbabilities(t, actual, c.expected, 0)
			if len(actual) != len(c.expected) {
				t.Errorf("actual %v, expected %v", actual, c.expected)
			}
		})
	}
}

func TestTiedQueriesComeFromOneWorld(t *testing.T) {
	actual := queryAnswers(t, openDatabase(t), "0.5 a; 0.5 b; c :- a & !b; c :- b & !a; observe c; ?- a; ?- b;", "mpe=true")
	if actual["a"].Prob+actual["b"].Prob != 1 {
		t.Errorf("actual %v, expected exactly one true atom", actual)
	}
}

func TestMostProbableWorldRejectsInvalidInput(t *testing.T) {
	db := openDatabase(t)
	err := callJSONFunction(db, new(any), "probrel_query", "0.5 a; b :- a; observe b; observe !a; ?- a;", "mpe=true")
	if err == nil || !strings.Contains(err.Error(), "evidence is impossible") {
		t.Errorf("impossible evidence gave %v", err)
	}
	err = callJSONFunction(db, new(any), "probrel_run", "m.prm", "t.a;", "mpe=true")
	if err == nil || !strings.Contains(err.Error(), "mpe does not apply to a relational model") {
		t.Errorf("a relational model gave %v", err)
	}
}

// generateNetwork returns a random Bayesian network in which each variable may depend on the earlier ones.
func generateNetwork(t *testing.T, random *rand.Rand) *bif.Network {
	var variables []*bif.Variable
	for i := range 6 {
		v := &bif.Variable{Name: fmt.Sprint("v", i), States: []string{"a", "b", "c"}[:2+random.IntN(2)]}
		rowCount := 1
		for _, parent := range variables {
			if random.IntN(3) == 0 {
				v.Parents, rowCount = append(v.Parents, parent), rowCount*len(parent.States)
			}
		}
		for range rowCount {
			row := make([]float64, len(v.States))
			for state := range row {
				row[state] = 0.05 + random.Float64()
			}
			floats.Scale(1/floats.Sum(row), row)
			v.Table = append(v.Table, row...)
		}
		variables = append(variables, v)
	}
	network, err := bif.NewNetwork(variables)
	requireNoError(t, err)
	return network
}

// computeJointLog returns the log-probability of states, which is indexed like network.Variables.
func computeJointLog(network *bif.Network, states []int) (log float64) {
	for _, v := range network.Variables {
		entry := 0
		for _, member := range append(slices.Clip(v.Parents), v) {
			entry = entry*len(member.States) + states[member.Index]
		}
		log += math.Log(v.Table[entry])
	}
	return log
}

// findBestStates enumerates the joint states in which the variable at observedIndex has its first state.
func findBestStates(network *bif.Network, observedIndex int) []int {
	var stateCounts []int
	for _, v := range network.Variables {
		stateCounts = append(stateCounts, len(v.States))
	}
	stateCounts[observedIndex] = 1
	return slices.MaxFunc(combin.Cartesian(stateCounts), func(a, b []int) int { return cmp.Compare(computeJointLog(network, a), computeJointLog(network, b)) })
}

func TestMostProbableStateOfNetworksAgreesWithEnumeration(t *testing.T) {
	db, path := openDatabase(t), filepath.Join(t.TempDir(), "network.bif")
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		network := generateNetwork(t, random)
		text, err := network.FormatBIF("random")
		requireNoError(t, err)
		requireNoError(t, os.WriteFile(path, []byte(text), 0o600))
		observed := network.Variables[1+random.IntN(3)]
		expected, queries := map[string]float64{}, ""
		for i, state := range findBestStates(network, observed.Index) {
			atom := fmt.Sprintf("%s(%s)", network.Variables[i].Name, network.Variables[i].States[state])
			expected[atom] = 1
			if i == 0 {
				queries = "?- " + atom + ";"
			}
		}
		evidence := "observe=" + observed.Name + "=a"
		assertProbabilities(t, queryAnswers(t, db, "file="+path, "mpe=true", evidence), expected, 0)
		source, err := load.ReadFile(t.Context(), path)
		requireNoError(t, err)
		assertProbabilities(t, queryAnswers(t, db, pdl.Print(source), "mpe=true", evidence), expected, 0)
		// An independent disjunction rules out the dense tables, and the unqueried variables must still count.
		source.Queries = nil
		for atom, answer := range queryAnswers(t, db, pdl.Print(source)+"0.3 x; 0.4 y :- x; 0.2 y :- !x;"+queries+"observe !y;", "mpe=true", evidence) {
			if answer.Prob != 1 {
				t.Fatalf("seed %d: %s is false", seed, atom)
			}
		}
	}
}
