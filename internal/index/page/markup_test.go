package page

import (
	"slices"
	"strings"
	"testing"
)

func TestMarkupDeclarations(t *testing.T) {
	for source, expected := range map[string]string{
		`<meta name=Author content=x><meta property="og:type" content=" Product ">`:                                           "meta:author meta:og:type og:type=product",
		`<body class="single-post postID-12"><div itemtype="https://schema.org/Recipe/ x#Review">`:                            "body-class:single body-class:post body-class:post body-class:id schema:recipe schema:review",
		`<link rel=stylesheet href="/a/Site.css?v=1"><link rel=stylesheet href=b.css>`:                                        "stylesheet:site.css;",
		`<script type="application/ld+json">{"@type" : ["A", "schema:B"], "x": "y", "z": {"@type":"C", "@type": 1,}</script>`: "schema:a schema:b schema:c",
		`<script>{"@type": "A"}</script><script type="application/ld+json"></script>"@type": "B"`:                             "",
		`<script type="application/ld+json">"@type": ["A`:                                                                     "schema:a",
		"<meta name='a\nb'><meta name=" + strings.Repeat("x", 41) + ">":                                                       "",
	} {
		if actual := strings.Join(Parse(source).Markup.Declarations, " "); actual != expected {
			t.Errorf("%s has the declarations %q, expected %q", source, actual, expected)
		}
	}
}

func TestMarkupOmitsNavigationAndHiddenElements(t *testing.T) {
	parsed := Parse(`<header class=top>Shop</header><nav><p class=menu>Home</nav><p hidden class=modal>x</p>
		<article class="priceBox col-2 a" id=main><header itemprop=name>Flour</header><p>$1<p>2 €<p><a href=x>Why?</a></article>
		<div role=contentinfo><b class=legal>Terms</b></div>`)
	if expected := "price Box col main name "; parsed.Markup.Classes != expected {
		t.Errorf("Classes is %q, expected %q", parsed.Markup.Classes, expected)
	}
	var descriptions []string
	for _, term := range parsed.Markup.Structure {
		descriptions = append(descriptions, DescribeStructure(term))
	}
	expected := []string{
		"at least 1 <article> element", "at least 1 <header> element", "at least 1 <p> element", "at least 2 <p> elements",
		"at least 1 <a> element", "at least 1 question mark", "at least 1 currency sign", "at least 2 currency signs",
		"at least 10% of the text is in links", "at least 20% of the text is in links", "under 40% of the text is in links",
	}
	if !slices.Equal(descriptions[:len(expected)], expected) {
		t.Errorf("Structure is %q, expected it to start with %q", descriptions, expected)
	}
	if expected := []bool{true, true, false, false, true}; !slices.Equal(parsed.IsNavigation, expected) {
		t.Errorf("IsNavigation of %q is %v, expected %v", parsed.Blocks, parsed.IsNavigation, expected)
	}
}
