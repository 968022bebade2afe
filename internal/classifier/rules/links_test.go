package rules_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/jmoiron/sqlx"
	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestRelationalUncertaintyMatchesExpectedFile(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(`SELECT probrel_import('testdata/links/pages.csv'); SELECT probrel_import('testdata/links/links.csv');
			SELECT probrel_import('testdata/links/expected.csv', 'table=expected'); SELECT probrel_classify('model=prm-ru')`)
		expected := queryFloatsByKey(t, db, "SELECT url || class, prob FROM expected")
		actual := queryFloatsByKey(t, db, "SELECT url || class, prob FROM posterior")
		networkMeans := queryFloatsByKey(t, db, `SELECT url || class, (x.prob + y.prob) / 2 FROM posterior_prm_ru_b_x AS x
			JOIN posterior_prm_ru_b_y AS y USING (doc, class) JOIN document ON id = doc`)
		if len(expected) != 18 {
			t.Fatalf("the case has %d rows", len(expected))
		}
		for key, prob := range expected {
			expectClose(t, key, actual[key], prob)
			expectClose(t, "the mean of both networks for "+key, networkMeans[key], prob)
		}
	})
}

const graphClasses = 3

// graph is a small crawl. The class -1 means unlabelled, and the strength -1 means no link.
type graph struct {
	class    []int
	strength [][]float64
}

func createRandomGraph(seed uint64, db *sqlx.DB) graph {
	random := rand.New(rand.NewPCG(seed, 1))
	pages := 8 + random.IntN(8)
	g := graph{make([]int, pages), make([][]float64, pages)}
	db.MustExec("SELECT probrel_index()")
	for page := range pages {
		db.MustExec("INSERT INTO document(id, url) VALUES (?1, CAST(?1 AS TEXT))", page)
		g.class[page] = random.IntN(graphClasses+1) - 1
		if page <= graphClasses {
			g.class[page] = page - 1
		}
		if g.class[page] >= 0 {
			db.MustExec("INSERT INTO label(url, class) VALUES (?, ?)", page, g.class[page])
		}
	}
	for from := range pages {
		for to := range pages {
			strength := -1.0
			if from != to && random.IntN(4) == 0 {
				strength = float64(random.IntN(9)) / 8
				db.MustExec("INSERT INTO link(origin, destination, prob_rel) VALUES (?, ?, ?)", from, to, strength)
			}
			g.strength[from] = append(g.strength[from], strength)
		}
	}
	return g
}

func (g graph) computeBin(strength float64) int {
	weaker, all := 0, 0
	for _, row := range g.strength {
		for _, other := range row {
			if other >= 0 {
				all++
			}
			if other >= 0 && other < strength {
				weaker++
			}
		}
	}
	return 4 * weaker / all
}

// computeSmoothedFraction returns the fraction of targetState among the labelled pairs that state counts, with add-one
// smoothing over states values.
func (g graph) computeSmoothedFraction(states, targetState int, state func(a, b int) (int, bool)) float64 {
	matchCount, totalCount := 1, states
	for a := range g.class {
		for b := range g.class {
			if s, isCounted := state(a, b); isCounted && a != b && g.class[a] >= 0 && g.class[b] >= 0 {
				totalCount++
				if s == targetState {
					matchCount++
				}
			}
		}
	}
	return float64(matchCount) / float64(totalCount)
}

func (g graph) computePrior(class int) float64 {
	size, all := 0.0, 0.0
	for _, c := range g.class {
		if c >= 0 {
			all++
		}
		if c == class {
			size++
		}
	}
	return size / all
}

func (g graph) scoreExistence(page, class int) float64 {
	exists := func(a, b int) int { return int(math.Floor(min(g.strength[a][b], 0))) }
	joint := g.computePrior(class)
	for other, label := range g.class {
		if label >= 0 {
			joint *= g.computeSmoothedFraction(2, exists(page, other), func(a, b int) (int, bool) { return exists(a, b), g.class[a] == class && g.class[b] == label })
			joint *= g.computeSmoothedFraction(2, exists(other, page), func(a, b int) (int, bool) { return exists(a, b), g.class[a] == label && g.class[b] == class })
		}
	}
	return joint
}

func (g graph) scoreContinuousExistence(page, class int) float64 {
	state := func(a, b int) int {
		switch weak, strong := min(g.strength[a][b], g.strength[b][a]), max(g.strength[a][b], g.strength[b][a]); {
		case strong < 0:
			return -1
		case weak < 0:
			return g.computeBin(strong)
		default:
			return g.computeBin((weak + strong) / 2)
		}
	}
	joint := g.computePrior(class)
	for other, label := range g.class {
		if label >= 0 {
			joint *= g.computeSmoothedFraction(5, state(page, other), func(a, b int) (int, bool) {
				return state(a, b), a < b && min(g.class[a], g.class[b]) == min(class, label) && max(g.class[a], g.class[b]) == max(class, label)
			})
		}
	}
	return joint
}

func (g graph) scoreRelational(page, class int) float64 {
	network := func(strength func(neighbour, page int) float64) float64 {
		sum, weight := 0.0, 0.0
		for neighbour, label := range g.class {
			if s := strength(neighbour, page); label >= 0 && s > 0 {
				weight += s
				sum += s * g.computeSmoothedFraction(graphClasses, class, func(a, b int) (int, bool) {
					return g.class[b], g.class[a] == label && strength(a, b) >= 0 && g.computeBin(strength(a, b)) == g.computeBin(s)
				})
			}
		}
		if weight == 0 {
			return g.computePrior(class)
		}
		return sum / weight
	}
	return network(func(a, b int) float64 { return g.strength[a][b] }) + network(func(a, b int) float64 { return g.strength[b][a] })
}

func (g graph) scoreFlat(page, class int) float64 {
	mode := func(page int) int {
		votes := make([]float64, 1+graphClasses)
		for from, label := range g.class {
			if label >= 0 && g.strength[from][page] >= 0 {
				votes[1+label]++
			}
		}
		return floats.MaxIdx(votes)
	}
	count := 1.0
	for other, label := range g.class {
		if label == class && mode(other) == mode(page) {
			count++
		}
	}
	return count
}

func TestLinkClassifiersMatchPairwiseCounts(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		for seed := range uint64(4) {
			db := open(t, "")
			g := createRandomGraph(seed, db)
			for model, score := range map[string]func(page, class int) float64{
				"prm-ru": g.scoreRelational, "prm-eu": g.scoreExistence, "prm-eu-continuous": g.scoreContinuousExistence, "flat-bn": g.scoreFlat,
			} {
				db.MustExec("SELECT probrel_classify(?)", "model="+model)
				actual := queryFloatsByKey(t, db, "SELECT url || ' ' || class, prob FROM posterior")
				for page, label := range g.class {
					if expected := []float64{score(page, 0), score(page, 1), score(page, 2)}; label < 0 {
						for class := range expected {
							expectClose(t, fmt.Sprint(model, " of seed, page and class ", seed, page, class), actual[fmt.Sprint(page, class)], expected[class]/floats.Sum(expected))
						}
					}
				}
				expectClose(t, model+" on a new page", queryFloatsByKey(t, db, "SELECT '', sum(prob) FROM probrel_predict('text')")[""], 1)
			}
		}
	})
}

func TestLinkClassifiersWithoutLinks(t *testing.T) {
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec(insertPagesSQL)
		expectClose(t, "prm-ru", classifySport(t, db, "model=prm-ru")["q1"], 2./3)
		expectClose(t, "flat-bn", classifySport(t, db, "model=flat-bn")["q1"], 3./5)
		// Of the ordered pairs, 2 are sport to sport, 2 are in each direction between the classes, and none is finance to finance.
		expectClose(t, "prm-eu", classifySport(t, db, "model=prm-eu")["q1"], computeFraction(2./3*math.Pow(3./4, 6), 1./3*math.Pow(3./4, 4)/4))
		expectClose(t, "prm-eu-continuous", classifySport(t, db, "model=prm-eu-continuous")["q1"], computeFraction(2./3*2/6*2/6*3/7, 1./3*3/7*3/7/5))
	})
}
