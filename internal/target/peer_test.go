//go:build ci

package target_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/probrel/probrel/internal/testutil/sqltest"
)

type embeddingCase struct {
	dimension, classCount, labelCount int
	// separation scales each class's mean. If it is 0, the class is that with the largest linear score.
	separation float64
	// decay shrinks the later components, as in an embedding whose spectrum is not flat.
	decay float64
}

// drawRow returns an embedding and its class. directions has a standard normal vector for each class.
func (c embeddingCase) drawRow(random *rand.Rand, directions [][]float64) (vector []float64, class int) {
	vector, class = drawNormalVector(random, c.dimension), random.IntN(c.classCount)
	floats.AddScaled(vector, c.separation, directions[class])
	for i := range vector {
		vector[i] /= 1 + c.decay*float64(i)
	}
	for other := 0; other < c.classCount && c.separation == 0; other++ {
		if floats.Dot(vector, directions[other]) > floats.Dot(vector, directions[class]) {
			class = other
		}
	}
	return vector, class
}

func drawNormalVector(random *rand.Rand, dimension int) []float64 {
	vector := make([]float64, dimension)
	for i := range vector {
		vector[i] = random.NormFloat64()
	}
	return vector
}

func TestEmbeddingAccuracyMatchesScikitLearn(t *testing.T) {
	const testCount, tolerance = 1000, 0.015
	for name, c := range map[string]embeddingCase{
		"two clusters":             {dimension: 64, classCount: 2, labelCount: 200, separation: 0.25},
		"six clusters":             {dimension: 128, classCount: 6, labelCount: 300, separation: 0.25},
		"few labels":               {dimension: 128, classCount: 4, labelCount: 20, separation: 0.4},
		"linear":                   {dimension: 32, classCount: 4, labelCount: 600},
		"short linear":             {dimension: 8, classCount: 3, labelCount: 600},
		"linear with small scales": {dimension: 64, classCount: 4, labelCount: 300, decay: 0.3},
	} {
		t.Run(name, func(t *testing.T) {
			db, random := sqltest.New(t), rand.New(rand.NewPCG(1, 1))
			var directions [][]float64
			for range c.classCount {
				directions = append(directions, drawNormalVector(random, c.dimension))
			}
			var rows [][]any
			for row := range c.labelCount + testCount {
				vector, class := c.drawRow(random, directions)
				rows = append(rows, []any{vector, class, row < c.labelCount})
			}
			encoded, _ := json.Marshal(rows)
			db.MustQuery("CREATE TEMP TABLE source AS SELECT key AS id, value -> 0 AS x, value ->> 1 AS kind, value ->> 2 AS labelled FROM json_each(?)", string(encoded))
			db.MustExec(itemTable, "INSERT INTO item SELECT id, x, NULL, iif(labelled, kind, NULL) FROM source")
			classifyItems(db)
			actual := queryFloat(db, "SELECT avg(class = kind) FROM source JOIN item_kind_classification USING (id) WHERE NOT source.labelled")
			peer := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/logistic.py")
			peer.Stdin, peer.Stderr = bytes.NewReader(encoded), os.Stderr
			output, err := peer.Output()
			if err != nil {
				t.Fatal(err)
			}
			expected, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
			t.Logf("the accuracy is %g, and scikit-learn's is %g", actual, expected)
			if err != nil || actual < expected-tolerance {
				t.Errorf("the accuracy is over %g below scikit-learn's (error: %v)", tolerance, err)
			}
		})
	}
}
