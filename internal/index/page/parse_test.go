package page

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/probrel/probrel/internal/index/terms"
)

// blockExamples maps HTML to its expected blocks, separated by |.
var blockExamples = map[string]string{
	"":                                                             "",
	"a<b>b</b> <i>c</i>\n\t d &amp;&#101;":                         "ab c d &e",
	"<h1>a</h1><p>b</p>":                                           "a\nb",
	"a<br>b<img src=x>c":                                           "a b c",
	"<p>1 2 3 4<p>5 6 7 8":                                         "1 2 3 4|5 6 7 8",
	"1 2 3 4<br> <br>5 6 7 8":                                      "1 2 3 4|5 6 7 8",
	"a<hr>b<h2>c</h2><nav>d</nav>e":                                "a|b|c|d|e",
	"<ul><li>Home<li>About us</ul>x":                               "Home\nAbout us|x",
	"<li>1 2 3 4 5 6 7 8 9<li>a":                                   "1 2 3 4 5 6 7 8 9|a",
	"<table><tr><td>a<td bgcolor=red>b":                            "a|b",
	"<div>a</div><div style='Border: 1px solid'>b</div>c":          "a|b|c",
	"1 2 3 4<span style='display:block'>a</span>":                  "1 2 3 4|a",
	"1 2 3 4<div style='display:inline'>a</div>":                   "1 2 3 4 a",
	"a<script>x('<p>')</script><style>p{}</style><!-- c -->b":      "ab",
	"a<div hidden><div>x</div>y</div>b":                            "ab",
	"a <my-tip style='DISPLAY: none !important'><x-y>x</my-tip> b": "a b",
	"<p hidden>x<p>a<ul><li hidden>x<ul><li>y</ul><li>b</ul>":      "a|b",
	"<template><p>x</template><input hidden>a":                     "a",
	"<body style='display:none'>a":                                 "a",
	"<noscript><b>a</b></noscript>":                                "a",
	"<script src=x /><title/>a":                                    "a",
	"<svg><title>x</title><path style='display:none'/></svg>a":     "a",
}

func TestHiddenContentIsText(t *testing.T) {
	article := strings.Repeat("long article ", 20)
	for source, expected := range map[string]string{
		`<p>Loading</p><div hidden id="S:0"><p>a <a href=c>b</a><i hidden>x</i></div><script>$RC("B:0","S:0")</script>`:      "Loading a b",
		`<h1>Shop</h1><div hidden id="appS:1f">a</div><table hidden><tr id="S:2"><td>b</table><div hidden id="menu">x</div>`: "Shop a b",
		`<my-card><template shadowrootmode=open>a</template></my-card>`:                                                      "a",
		`Loading<div style="display:none"><h1>Rye</h1>bread dough<script>x</script></div>`:                                   "Loading Rye bread dough",
		`Loading<template id=0-0><main>Rye bread dough</main></template>`:                                                    "Loading Rye bread dough",
		`Loading<div hidden>` + article + `</div>`:                                                                           "Loading " + strings.TrimSpace(article),
		`<h1>Shop</h1><div hidden><h1>Cookies</h1>We use cookies</div>`:                                                      "Shop",
		`<p>Rye bread dough</p><div hidden><h1>Menu</h1></div>`:                                                              "Rye bread dough",
		`Loading<div hidden><script>` + article + `</script></div><template>` + article + `</template>`:                      "Loading",
	} {
		parsed := Parse(source)
		if actual := collapseSpace([]byte(parsed.Text)); actual != expected || len(parsed.Links) != strings.Count(source, "href") {
			t.Errorf("%s\nactual %q, %v; expected %q", source, actual, parsed.Links, expected)
		}
	}
}

func TestBlocks(t *testing.T) {
	for source, expected := range blockExamples {
		if actual := strings.Join(Parse(source).Blocks, "|"); actual != expected {
			t.Errorf("%s\nactual %q, expected %q", source, actual, expected)
		}
	}
}

const sample = `<!doctype html><head><title> The  &lt;title&gt; </title><base href="/docs/"><base href="/ignored/">
<meta name=Description content="In short"></head>
<h1>Big <a href=top>news</a></h1>
<a href="card?a=1&amp;b=2"><section>one</section><section>two</section></a>
<p>See <A HREF=open>this <a href=logo><img alt="our logo"></a> or <a name=x>that</a>.
<a hidden href=unseen>no</a><h2>End</h3><map><area href=north alt=North></map>`

func TestParse(t *testing.T) {
	expected := Page{
		Title: "The <title>", Description: "In short", Headings: "Big news\nEnd", Base: "/docs/",
		Text:   "Big news\none\ntwo\nSee this or that.\nEnd\n",
		Blocks: []string{"Big news", "one", "two", "See this or that.", "End", ""},
		Links: []Link{
			{"top", "news", 0}, {"card?a=1&b=2", "one two", 1}, {"open", "this", 3}, {"logo", "our logo", 3}, {"north", "North", 5},
		},
	}
	actual := Parse(sample)
	actual.IsNavigation, actual.Markup = nil, Markup{}
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %#v\nexpected %#v", actual, expected)
	}
}

// buildPathologicalPages returns pages of n elements that cause quadratic time or a stack overflow in a naive parser.
func buildPathologicalPages(n int) map[string]string {
	var attributes, links strings.Builder
	for i := range n {
		fmt.Fprintf(&attributes, " a%d", i)
		fmt.Fprintf(&links, "<a href=%d>w%d</a> ", i, i)
	}
	return map[string]string{
		"nested":      strings.Repeat("<div><b>", n),
		"stray ends":  strings.Repeat("<i>", n) + strings.Repeat("</u>", n),
		"attributes":  "<p" + attributes.String() + ">" + strings.Repeat("<br a>", n),
		"end tag":     "</p" + attributes.String() + ">" + strings.Repeat("<br a>", n),
		"one block":   links.String(),
		"open anchor": strings.Repeat("<h1><a href=x>word <img alt=y>", n),
	}
}

func TestPathologicalPagesKeepVisibleText(t *testing.T) {
	for name, source := range buildPathologicalPages(20_000) {
		parsed := Parse(source + "<script>unseen</script><p>last")
		if !strings.HasSuffix(parsed.Text, "last") || strings.Contains(parsed.Text, "unseen") || parsed.ExceededLimit != "" {
			t.Errorf("%s: the text ends %q, exceeded limit %q", name, parsed.Text[max(0, len(parsed.Text)-20):], parsed.ExceededLimit)
		}
	}
}

func BenchmarkPathologicalPages(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		for name, source := range buildPathologicalPages(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					parsed := Parse(source)
					parsed.Count("http://a.org/", new(terms.Counter))
				}
			})
		}
	}
}

func TestExceededLimitsAreReported(t *testing.T) {
	if parsed := Parse("a<!--" + strings.Repeat(" ", MaxBytes) + "-->b"); parsed.Text != "a" || !strings.Contains(parsed.ExceededLimit, "32 MiB") {
		t.Errorf("text %q, exceeded limit %q", parsed.Text, parsed.ExceededLimit)
	}
	if parsed := Parse(strings.Repeat("<a href>", MaxLinks+1)); len(parsed.Links) != MaxLinks || !strings.Contains(parsed.ExceededLimit, "links") {
		t.Errorf("%d links, exceeded limit %q", len(parsed.Links), parsed.ExceededLimit)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	for source := range blockExamples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		parsed := Parse(source)
		if blocks := strings.Join(parsed.Blocks, " "); !slices.Equal(terms.Split(blocks), terms.Split(parsed.Text)) {
			t.Fatalf("the blocks %q are not the text %q", parsed.Blocks, parsed.Text)
		}
		for _, link := range parsed.Count("http://a.org/b/c", new(terms.Counter)).Outlinks {
			if !(link.Internal >= 0 && link.Internal <= 1) {
				t.Fatalf("internal coherence %v", link.Internal)
			}
		}
	})
}
