//go:build ci

package ground_test

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/probrel/probrel/compiler/load"
	"github.com/probrel/probrel/compiler/pdl"
)

// readCases groups the rows of a CSV file by their first three fields.
func readCases(t *testing.T, path string) map[[3]string][][]string {
	t.Helper()
	file, err := os.Open(path)
	requireNoError(t, err)
	defer file.Close()
	var source io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		source, err = gzip.NewReader(file)
		requireNoError(t, err)
	}
	rows, err := csv.NewReader(source).ReadAll()
	requireNoError(t, err)
	cases := map[[3]string][][]string{}
	for _, row := range rows[1:] {
		cases[[3]string(row)] = append(cases[[3]string(row)], row[3:])
	}
	return cases
}

func parseNumber(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(text, 64)
	requireNoError(t, err)
	return x
}

func TestWorkloadsMatchExpectedProbabilities(t *testing.T) {
	// Larger cases take seconds each, so only the benchmarks run them.
	maxSizes := map[string]float64{"grid_dag": 12, "grid_undir": 7, "cyclic": 40, "smokers": 14, "unsafe_sparse": 200, "unsafe_dense": 14, "safe": 30000}
	db, workloads := openDatabase(t), filepath.Join(os.Getenv("PROBREL_DATA"), "..", "cases", "workloads")
	for c, rows := range readCases(t, filepath.Join(workloads, "expected.csv")) {
		if parseNumber(t, c[1]) > maxSizes[c[0]] {
			continue
		}
		t.Run(strings.Join(c[:], "/"), func(t *testing.T) {
			directory := t.TempDir()
			requireNoError(t, exec.CommandContext(t.Context(), "python3", filepath.Join(workloads, "generate.py"), c[0], c[1], directory, c[2]).Run())
			expected := map[string]float64{}
			for _, row := range rows {
				expected[row[0]] = parseNumber(t, row[1])
			}
			assertProbabilities(t, queryAnswers(t, db, "file="+filepath.Join(directory, "program.pl")), expected, 1e-9)
		})
	}
}

// The expected marginals were computed by pyAgrum. Each network is solved directly, and most also as printed PDatalog.
func TestNetworkMarginalsMatchPyAgrum(t *testing.T) {
	db, directory := openDatabase(t), filepath.Join(os.Getenv("PROBREL_DATA"), "bif")
	for c, rows := range readCases(t, filepath.Join(directory, "expected.csv.gz")) {
		t.Run(c[0]+"/"+c[1], func(t *testing.T) {
			path := filepath.Join(directory, c[0]+".bif.gz")
			var options []any
			for observation := range strings.FieldsFuncSeq(c[2], func(r rune) bool { return r == ';' }) {
				options = append(options, "observe="+observation)
			}
			expected := map[string]float64{}
			for _, row := range rows {
				expected[fmt.Sprintf("%s(%s)", row[0], row[1])] = parseNumber(t, row[2])
			}
			assertProbabilities(t, queryAnswers(t, db, "file="+path, options...), expected, 1e-9)
			if c[0] == "pathfinder" || c[0] == "pigs" || c[0] == "andes" && c[1] != "0" {
				return // These take seconds as PDatalog programs.
			}
			program, err := load.ReadFile(t.Context(), path)
			requireNoError(t, err)
			assertProbabilities(t, queryAnswers(t, db, pdl.Print(program), options...), expected, 1e-9)
		})
	}
}

// Several states may be equally probable, so the test compares their probabilities.
func TestMostProbableStateMatchesPyAgrum(t *testing.T) {
	db, directory := openDatabase(t), filepath.Join(os.Getenv("PROBREL_DATA"), "bif")
	for c := range readCases(t, filepath.Join(directory, "expected.csv.gz")) {
		t.Run(c[0]+"/"+c[1], func(t *testing.T) {
			path, peerPath := filepath.Join(directory, c[0]+".bif.gz"), filepath.Join(t.TempDir(), "network.bifxml")
			network, err := load.ReadNetwork(t.Context(), path)
			requireNoError(t, err)
			text, err := network.FormatXMLBIF(c[0])
			requireNoError(t, err)
			requireNoError(t, os.WriteFile(peerPath, []byte(text), 0o600))
			options, peerArgs := []any{"mpe=true"}, []string{"testdata/mpe.py", peerPath}
			for observation := range strings.FieldsFuncSeq(c[2], func(r rune) bool { return r == ';' }) {
				name, state, _ := strings.Cut(observation, "=")
				options, peerArgs = append(options, "observe="+observation), append(peerArgs, fmt.Sprint(name, "=", network.FindVariable(name).FindState(state)))
			}
			output, err := exec.CommandContext(t.Context(), os.Getenv("PROBREL_PYTHON"), peerArgs...).Output()
			requireNoError(t, err)
			answers, expectedLog := queryAnswers(t, db, "file="+path, options...), parseNumber(t, strings.TrimSpace(string(output)))
			var states []int
			for _, v := range network.Variables {
				states = append(states, slices.IndexFunc(v.States, func(state string) bool { return answers[v.Name+"("+state+")"].Prob == 1 }))
			}
			// pyAgrum's reader may round the tables to float32.
			if actualLog := computeJointLog(network, states); !(math.Abs(actualLog-expectedLog) <= 1e-5) {
				t.Errorf("the log-probability is %v, expected %v", actualLog, expectedLog)
			}
		})
	}
}
