package page

import (
	"strings"
	"testing"
)

func TestMainContentStartsAtTheHeadline(t *testing.T) {
	const menu, article = "<div>Sale ends today</div><section><a href=/>Home and all of the other sections of this site</a></section>", "<p>Rye needs a long and cool rise."
	for html, expected := range map[string]string{
		menu + "<h1>Rye</h1>" + article + "<footer>Imprint</footer>":        "Rye|Rye needs a long and cool rise.",
		menu + "<main>" + article:                                           "Rye needs a long and cool rise.",
		"<header><h1>Mill</h1></header>" + menu + "<main>" + article:        "Rye needs a long and cool rise.",
		"<main>" + menu + "<h1>Rye</h1>" + article + "<h1>Spelt</h1><main>": "Rye|Rye needs a long and cool rise.|Spelt",
		article + "<h1>Contact</h1>":                                        "Rye needs a long and cool rise.|Contact",
		article + "<h1></h1>":                                               "Rye needs a long and cool rise.",
		"":                                                                  "",
	} {
		parsed := Parse(html)
		var blocks []string
		for block, isMain := range parsed.FindMainContent() {
			if isMain {
				blocks = append(blocks, parsed.Blocks[block])
			}
		}
		if actual := strings.Join(blocks, "|"); actual != expected {
			t.Errorf("the main content of %s is %q, expected %q", html, actual, expected)
		}
	}
}
