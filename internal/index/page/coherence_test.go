package page

import (
	"math"
	"slices"
	"testing"

	"github.com/probrel/probrel/internal/index/terms"
)

func isClose(a, b float64) bool { return math.Abs(a-b) < 1e-12 }

func TestCoherence(t *testing.T) {
	for _, c := range []struct {
		block, other       string
		internal, external float64
	}{
		{"ball goal goal", "ball goal goal ball ball goal team", 5.0 / 12, 1},
		{"ball goal goal", "goal Ball goal", 1, 3.0 / 4},
		{"ball goal", "ball goal team", 0, 1},
		{"a b c d", "b b d z", 1.0 / 8, 3.0 / 8},
		{"", "ball", 0, 0},
		{"ball", "", 0, 0},
		{"", "", 0, 0},
	} {
		block, other := Compare(c.block, c.other)
		if actual := InternalCoherence(block, other); !isClose(actual, c.internal) {
			t.Errorf("internal(%q, %q) = %v, expected %v", c.block, c.other, actual, c.internal)
		}
		if actual := ExternalCoherence(block, other); !isClose(actual, c.external) {
			t.Errorf("external(%q, %q) = %v, expected %v", c.block, c.other, actual, c.external)
		}
	}
}

func TestStrengthFromHTML(t *testing.T) {
	var counter terms.Counter
	var vocabulary terms.Vocabulary
	origin := Parse(`<title>Match</title><p><a href=b>ball</a> goal goal<p>ball ball goal team`)
	counted := origin.Count("http://a.org/a", &counter)
	link := counted.Outlinks[0]
	destination := NewProfile(vocabulary.Intern(counter.Count("ball ball goal net net net net")))
	external := ExternalCoherence(vocabulary.Intern(counted.Blocks[link.Blocks[0]].Terms), destination)
	if !isClose(link.Internal, 5.0/12) || !isClose(external, 3.0/8) || !isClose(ProbRel(link.Internal, external), 19.0/48) {
		t.Errorf("internal %v, external %v", link.Internal, external)
	}
}

func TestLinksToOneDestinationAreAggregated(t *testing.T) {
	origin := Parse(`<a href=b>x</a> <a href="b#2">y</a><hr><a href=//A.org:80/b>x</a><hr>
		<a href=#top>self</a> <a href=mailto:a@a.org>mail</a>`)
	links := origin.Count("http://a.org/a", new(terms.Counter)).Outlinks
	if len(links) != 1 {
		t.Fatalf("actual %+v", links)
	}
	// The first block has (1/2 + 0) / 2, and the second 1/2.
	if l := links[0]; l.Destination != "http://a.org/b" || l.Anchor != "x\ny\nx" || !slices.Equal(l.Blocks, []int{0, 1}) || !isClose(l.Internal, 3.0/8) {
		t.Errorf("actual %+v", l)
	}
}
