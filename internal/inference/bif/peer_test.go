//go:build ci

package bif

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// convertScript has pyAgrum read one file and write another. Each extension selects the format.
const convertScript = `
import sys, pyagrum
pyagrum.saveBN(pyagrum.loadBN(sys.argv[1]), sys.argv[2])
`

func TestPyAgrumConvertsBetweenTheFormats(t *testing.T) {
	rain := &Variable{Name: "rain", States: []string{"yes", "no"}, Table: []float64{1, 3}}
	hose := &Variable{Name: "hose", States: []string{"off", "low", "2"}, Table: []float64{2, 1, 1}}
	grass := &Variable{Name: "grass", States: []string{"wet", "dry"}, Parents: []*Variable{rain, hose}, Table: []float64{1, 0, 7, 1, 3, 1, 1, 7, 1, 3, 1, 1}}
	expected, err := NewNetwork([]*Variable{rain, hose, grass})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		format        func(string) (string, error)
		input, output string
	}{{expected.FormatBIF, "in.bif", "out.bifxml"}, {expected.FormatXMLBIF, "in.bifxml", "out.bif"}} {
		text, _ := c.format("garden")
		input, output := filepath.Join(t.TempDir(), c.input), filepath.Join(t.TempDir(), c.output)
		if err := os.WriteFile(input, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if log, err := exec.Command(os.Getenv("PROBREL_PYTHON"), "-c", convertScript, input, output).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", c.input, err, log)
		}
		converted, _ := os.ReadFile(output)
		actual, err := Parse(string(converted), 0)
		if err != nil {
			t.Fatalf("%s: %v", converted, err)
		}
		// pyAgrum may reorder the parents, so the rows are compared by their labels.
		for row := range len(grass.Table) / 2 {
			actualRow, actualGrass := 0, actual.FindVariable("grass")
			for _, parent := range actualGrass.Parents {
				actualRow = actualRow*len(parent.States) + parent.FindState(grass.ListRowLabels(row)[expected.FindVariable(parent.Name).Index])
			}
			if actualGrass.Table[2*actualRow] != grass.Table[2*row] {
				t.Errorf("%s: the row %q differs in\n%s", c.input, grass.ListRowLabels(row), converted)
			}
		}
	}
}
