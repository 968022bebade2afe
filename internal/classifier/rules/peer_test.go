//go:build ci

package rules_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/testutil/hosttest"
)

func TestNaiveBayesEqualsScikitLearn(t *testing.T) {
	news, hosts := filepath.Join(os.Getenv("PROBREL_DATA"), "20news"), hosttest.ListHosts()
	db := hosts[len(hosts)-1].Open(t, "")
	db.MustExec("SELECT probrel_import(?, ?)", filepath.Join(news, "pages.csv.gz"), filepath.Join(news, "train.csv"))
	var dataset string
	err := db.Get(&dataset, `SELECT json_object('labels', json((SELECT json_group_object(url, class) FROM label)), 'counts',
		json((SELECT json_group_object(url, json((SELECT json_group_object(term, n) FROM term_doc WHERE doc = id))) FROM document)))`)
	if err != nil {
		t.Fatal(err)
	}
	for model, smoothing := range map[string]string{"multinomial": "1", "bernoulli": "0.1"} {
		peer := exec.Command(os.Getenv("PROBREL_PYTHON"), "testdata/naive_bayes.py", model, smoothing)
		peer.Stdin, peer.Stderr = strings.NewReader(dataset), os.Stderr
		output, err := peer.Output()
		if err != nil {
			t.Fatal(err)
		}
		var expected map[string]float64
		if err := json.Unmarshal(output, &expected); err != nil {
			t.Fatal(err)
		}
		db.MustExec("SELECT probrel_classify(?, ?)", "model="+model, "smoothing="+smoothing)
		actual, maxDifference := queryFloatsByKey(t, db, "SELECT url || ' ' || class, prob FROM posterior"), 0.0
		for key, p := range expected {
			maxDifference = max(maxDifference, math.Abs(actual[key]-p))
		}
		t.Logf("%s: %d probabilities differ by at most %g", model, len(expected), maxDifference)
		if len(expected) != 7532*20 || !(maxDifference <= 1e-9) {
			t.Fail()
		}
	}
}
