package bif

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

const (
	declarations = `network "a garden" { property note = "a; b"; }
variable rain { type discrete [ 2 ] { yes, no }; }
variable grass { type discrete[3] {wet, <5, "bone dry"}; property position = (1, 2); }
probability ( rain ) { table 1, 3; }
`
	rows = "probability ( grass | rain ) {\n (yes) 0.5, 0.25, 0.25;\n (no) 0, 0.25, 0.75;\n}"
)

var variants = []string{
	rows,
	"probability (grass|rain) { (no) 0 2.5E-1 .75; // dry\r\n (yes) /* doubled */ 1, 0.5, 0.5; }",
	"PROBABILITY ( grass | rain ) { default 0, 1, 3; (yes) 2, 1, 1; }",
	`probability ( "grass" "rain" ) { table 0.5 0 0.25 0.25 0.25 0.75 ; }`,
}

func TestSyntaxVariantsGiveTheSameTable(t *testing.T) {
	for _, variant := range variants {
		n, err := Parse(declarations+variant, 0)
		if err != nil {
			t.Fatalf("%s: %v", variant, err)
		}
		grass := n.FindVariable("grass")
		if !slices.Equal(grass.Table, []float64{0.5, 0.25, 0.25, 0, 0.25, 0.75}) || grass.FindState("bone dry") != 2 ||
			!slices.Equal(n.FindVariable("rain").Table, []float64{0.25, 0.75}) {
			t.Errorf("%s gave %+v", variant, grass)
		}
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for _, c := range []struct {
		old, new, message string
		line              int
	}{
		{"(no) 0,", "(No) 0,", "a state of rain (yes, no)", 7},
		{"(no) 0,", "(yes) 0,", "this row twice", 7},
		{" (no) 0, 0.25, 0.75;", "", "no row for (no)", 5},
		{"0.5, 0.25", "0,5, 0,25", "has 5 numbers and needs 3", 6},
		{"0.5,", "-0.5,", "a probability", 6},
		{"0.5,", "NaN,", "a probability", 6},
		{"0, 0.25, 0.75", "0, 0, 0", "totals 0", 7},
		{"| rain", "| snow", "snow is not declared", 5},
		{"[ 2 ]", "[ 3 ]", "does not list 3 states", 2},
		{"( rain ) { table 1, 3;", "( rain | grass ) { default 1, 3;", "depend on each other", 5},
		{"probability ( rain ) { table 1, 3; }", "", "rain has no table", 2},
		{"0.75;\n}", "0.75;\n", "is it complete", 8},
	} {
		text := strings.Replace(declarations+rows, c.old, c.new, 1)
		var parseErr *Error
		if _, err := Parse(text, 0); !errors.As(err, &parseErr) || !strings.Contains(parseErr.Message, c.message) ||
			1+strings.Count(text[:parseErr.Offset], "\n") != c.line {
			t.Errorf("%q: actual %#v, expected %q at line %d", c.new, err, c.message, c.line)
		}
	}
}

const intervalNetwork = `network unknown { }
variable age { type discrete [ 2 ] { [18_40], (40_90] }; }
variable B { type discrete [ 2 ] { yes, no }; }
probability ( age ) { table 0.2, 0.8; }
probability ( B | age ) { ([18_40]) 0.9, 0.1; ((40_90]) 0.3, 0.7; }`

func TestUnquotedStatesMayHaveBracketsAndSpaces(t *testing.T) {
	for _, states := range [][]string{{"[18_40]", "(40_90]"}, {"[18,40)", "(40, 90)"}, {"low", "low (est.)"}, {"very low", "very"}, {"a|b", "<= 5"}} {
		n, err := Parse(strings.NewReplacer("[18_40]", states[0], "(40_90]", states[1]).Replace(intervalNetwork), 0)
		if err != nil {
			t.Fatalf("%q: %v", states, err)
		}
		age, table := n.FindVariable("age"), n.FindVariable("B").Table
		if actual := age.Table[0]*table[0] + age.Table[1]*table[2]; !slices.Equal(age.States, states) || math.Abs(actual-0.42) > 1e-12 {
			t.Errorf("%q: actual %q, and P(B = yes) = %v; expected 0.42", states, age.States, actual)
		}
	}
}

const xmlNetwork = `<?xml version="1.0" encoding="US-ASCII"?>
<!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
<BIF VERSION="0.3"><NETWORK><NAME>garden</NAME>
<DEFINITION><FOR>grass</FOR><GIVEN>rain</GIVEN><TABLE>0.5 0.25 0.25 <!-- no --> 0 1 3</TABLE></DEFINITION>
<VARIABLE TYPE="nature"><NAME>rain</NAME><OUTCOME>yes</OUTCOME><OUTCOME> no </OUTCOME><PROPERTY>position = (1, 2)</PROPERTY></VARIABLE>
<VARIABLE><NAME>grass</NAME><OUTCOME>wet</OUTCOME><OUTCOME>&lt;5</OUTCOME><OUTCOME>bone dry</OUTCOME></VARIABLE>
<DEFINITION><FOR>rain</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
</NETWORK></BIF>`

func isSameNetwork(a, b *Network) bool {
	return slices.EqualFunc(a.Variables, b.Variables, func(v, w *Variable) bool {
		return v.Name == w.Name && slices.Equal(v.States, w.States) &&
			slices.EqualFunc(v.Parents, w.Parents, func(p, q *Variable) bool { return p.Name == q.Name }) &&
			slices.EqualFunc(v.Table, w.Table, func(x, y float64) bool { return math.Abs(x-y) < 1e-12 })
	})
}

// checkRoundTrip reports false if format cannot represent n.
func checkRoundTrip(t *testing.T, n *Network, format func(*Network, string) (string, error)) bool {
	t.Helper()
	text, err := format(n, "a garden")
	if err != nil {
		return false
	}
	if parsed, err := Parse(text, 0); err != nil || !isSameNetwork(n, parsed) {
		t.Fatalf("%s\ndoes not parse back: %v", text, err)
	}
	return true
}

func TestXMLBIFEqualsBIFAndBothRoundTrip(t *testing.T) {
	expected, _ := Parse(declarations+rows, 0)
	actual, err := Parse(xmlNetwork, 0)
	if err != nil || !isSameNetwork(actual, expected) {
		t.Fatalf("actual %v, %v", actual, err)
	}
	if !checkRoundTrip(t, actual, (*Network).FormatBIF) || !checkRoundTrip(t, actual, (*Network).FormatXMLBIF) {
		t.Error("a format rejected the network")
	}
}

func TestXMLBIFErrorsHaveTheirLine(t *testing.T) {
	for _, c := range []struct {
		old, new, message string
		line              int
	}{
		{"0 1 3", "0 1", "has 5 numbers, and needs 6", 4},
		{"0 1 3", "0 1 x", `"x" is not a probability`, 4},
		{"<GIVEN>rain", "<GIVEN>snow", "snow is not declared", 4},
		{"nature", "decision", "is a decision node", 5},
		{"</NETWORK>", "", "XML syntax error", 8},
	} {
		text := strings.Replace(xmlNetwork, c.old, c.new, 1)
		_, err := Parse(text, 0)
		parseErr, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(parseErr.Message, c.message) || 1+strings.Count(text[:parseErr.Offset], "\n") != c.line {
			t.Errorf("%q: actual %#v, expected %q at line %d", c.new, err, c.message, c.line)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, variant := range variants {
		f.Add(declarations + variant)
	}
	f.Add(intervalNetwork)
	f.Add(xmlNetwork)
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text, 0)
		if parseErr := (*Error)(nil); errors.As(err, &parseErr) {
			if parseErr.Offset > len(text) {
				t.Fatalf("the error %v is past the end", parseErr)
			}
			return
		}
		checkRoundTrip(t, n, (*Network).FormatBIF)
		checkRoundTrip(t, n, (*Network).FormatXMLBIF)
		for _, v := range n.Variables {
			for row := range slices.Chunk(v.Table, len(v.States)) {
				total := 0.0
				for _, x := range row {
					total += x
				}
				if !(math.Abs(total-1) < 1e-9) {
					t.Fatalf("a row of %s totals %v", v.Name, total)
				}
			}
		}
	})
}
