package rules_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestNearestNeighboursAgreeWithDenseCosines(t *testing.T) {
	const labelledCount, pageCount, wordCount, k = 40, 50, 12, 5
	random := rand.New(rand.NewPCG(3, 1))
	counts, texts, df := make([][]float64, pageCount), make([]string, pageCount), make([]float64, wordCount)
	for page := range pageCount {
		for word := range wordCount {
			n := max(0, random.IntN(8)-3)
			counts[page], texts[page] = append(counts[page], float64(n)), texts[page]+strings.Repeat(fmt.Sprintf("w%c ", 'a'+word), n)
			if n > 0 && page < labelledCount {
				df[word]++
			}
		}
	}
	for _, vector := range counts {
		for word, n := range vector {
			if n > 0 {
				vector[word] = (1 + math.Log(n)) * (1 + math.Log((1+labelledCount)/(1+df[word])))
			}
		}
		floats.Scale(1/floats.Norm(vector, 2), vector)
	}
	hosttest.RunOnEachHost(t, func(t *testing.T, open hosttest.Open) {
		db := open(t, "")
		db.MustExec("SELECT probrel_index()")
		order := make([]int, labelledCount)
		for page, text := range texts {
			db.MustExec("INSERT INTO document(url, text) VALUES (?, ?)", fmt.Sprint("q", page), text)
			if page < labelledCount {
				order[page] = page
				db.MustExec("INSERT INTO label(url, class) VALUES (?, ?)", fmt.Sprint("q", page), []string{"sport", "finance"}[page%2])
			}
		}
		actual := classifySport(t, db, "model=knn", fmt.Sprint("neighbours=", k))
		for page := labelledCount; page < pageCount; page++ {
			slices.SortFunc(order, func(a, b int) int {
				return cmp.Compare(floats.Dot(counts[page], counts[b]), floats.Dot(counts[page], counts[a]))
			})
			var votes [2]float64
			for rank, other := range order[:k] {
				votes[other%2] += 1 / float64(rank+1)
			}
			expectClose(t, fmt.Sprint("page ", page), actual[fmt.Sprint("q", page)], computeFraction(votes[0], votes[1]))
			expectClose(t, "predicted", queryFloatsByKey(t, db, "SELECT class, prob FROM probrel_predict(?)", texts[page])["sport"], computeFraction(votes[0], votes[1]))
		}
	})
}
