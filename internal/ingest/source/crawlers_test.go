package source

import (
	"fmt"
	"strings"
	"testing"
)

func TestCrawlerExportsGiveTheirPages(t *testing.T) {
	for name, expected := range map[string][]string{
		"firecrawl.json": {
			`page https://a.example/1 title=Soup html=<h1>Soup</h1><p>Leek soup, see <a href="https://a.example/2"`,
			"page https://a.example/2 title=Pan html=<p>Steel pan", "skip 1 HTTP status 404",
		},
		"crawl4ai-markdown.jsonl": {"page https://a.example/1 html=<h1>Soup</h1><p>leek and<br>potato"},
		"crawl4ai-redirect.jsonl": {
			`page https://a.example/1 title=T html=<p>soup <a href="/2">pan</a>`, "page https://a.example/2 title=T html=<p>steel pan",
			"page https://a.example/pot title=T html=<p>iron pot, the page after the redirect", "redirect https://a.example/old https://a.example/pot",
		},
		"sf-de.csv": {"page https://a.example/1 title=Rezept text=Lauchsuppe\nSuppe", "skip 1 HTTP status 404", "skip 1 not HTML (image/png)"},
		"advertools-timeout.jl": {
			"page https://a.example/1 title=Soup text=leek soup", "page https://a.example/2 title=Pan text=steel pan",
			"page https://a.example/q?a=1,2 title=Q text=query", "skip 1 a failed fetch", "link https://a.example/1 https://a.example/2 pan",
			"link https://a.example/1 https://a.example/q?a=1,2", "link https://a.example/2 https://a.example/q?a=1,2 one, two",
		},
		"browsertrix-pages.jsonl": {
			"page https://a.example/1 title=Soup text=leek soup date=2024-05-01T10:00:00Z",
			"page https://a.example/2 title=Pan text=steel pan date=2024-05-01T10:00:00Z",
		},
		"scrapy-appended.json":  {"page https://a.example/1 text=soup", "page https://a.example/2 text=pan"},
		"common-crawl.warc.wet": {"page https://a.example/1 text=Soup\nleek soup", "page https://a.example/2 text=Pan\nsteel pan"},
	} {
		checkContent(t, newFiles("testdata/"+name), expected...)
	}
}

func TestScreamingFrogPagesInEachLanguage(t *testing.T) {
	const rows = "\nhttp://a/,text/html,200,OK,T,D,H\nhttp://a/x,text/html,404,Not Found,E,,\nhttp://a/i,image/png,200,OK,,,\n"
	for _, header := range []string{
		"Address,Content Type,Status Code,Status,Title 1,Meta Description 1,H1-1",
		"Dirección,Tipo de contenido,Código de respuesta,Respuesta,Título 1,Meta description 1,H1-1",
		"Adresse,Type de contenu,Code HTTP,Statut,Title 1,Meta Description 1,H1-1",
		"Indirizzo,Tipo di contenuto,Codice di stato,Stato,Titolo 1,Meta Description 1,H1-1",
		// No entry of the table has these headers, so the columns are recognized by their order.
		"Adres,Typ zawartości,Kod statusu,Status,Tytuł 1,Meta Description 1,H1-1",
		"Adres,Inhoudstype,Statuscode,Status,Titel 1,Meta Description 1,H1-1",
		"アドレス,コンテンツタイプ,ステータスコード,ステータス,タイトル 1,Meta Description 1,H1-1",
	} {
		checkContent(t, writeFile(t, header+rows), "page http://a/ title=T text=D\nH", "skip 1 HTTP status 404", "skip 1 not HTML (image/png)")
	}
	checkContent(t, writeFile(t, "Tipo,Fuente,Destino,Ancla,Destino\nHipervínculo,a,b,Inicio,_blank\nImagen,a,c,,\n"),
		"link a b Inicio", "skip 1 not a hyperlink (Imagen)")
}

func TestWrappedJSONGivesItsRows(t *testing.T) {
	const rows = `{"url":"a","text":"x"},{"url":"b","text":"y"}`
	for content, path := range map[string]string{
		`{"success":true,"total":2,"data":[` + rows + `],"next":null}`:                                   "data",
		`{"url":"site","meta":{"tags":[{"k":1}]},"data":{"items":[` + rows + `]}}`:                       "data.items",
		`{"articles":[` + rows + `]}`:                                                                    "articles",
		`{"success":true,"data":[{"url":"a","text":"x"}]}{"data":[{"url":"b","text":"y"}]}{"data":null}`: "data",
		`{"success":true,"data":{"url":"a","text":"x"}}` + "\n" + `{"data":{"url":"b","text":"y"}}`:      "data",
		`{"results":[{"url":"a","text":"x"},` + strings.Repeat(" ", 2<<20) + `{"url":"b","text":"y"}]}`:  "results",
	} {
		note := fmt.Sprintf("note %.45s", fmt.Sprintf("f: read the rows in %q, and nothing else of the object", path))
		checkContent(t, writeFile(t, content), "page a text=x", "page b text=y", strings.TrimSpace(note))
	}
	checkContent(t, writeFile(t, `{"items":[{"n":1}],"url":"a","text":"x"}`), "page a text=x")
	checkContent(t, writeFile(t, `{"items":[{"n":1}],"title":"x"}`+"\n"+`{"items":[],"title":"y"}`), "page f:1 title=x", "page f:2 title=y")
}

func TestNestedJSONIsSelectedByPath(t *testing.T) {
	const row = `{"page":{"link":"a"},"content":{"parts":[{"words":"x"},{"words":"y"}]},"title":"t"}`
	checkContent(t, writeFile(t, row, "url=page.link", "text=content.parts.words"), "page a title=t text=x\ny")
	checkContent(t, writeFile(t, row, "url=page.link", "text=content.parts.1.words"), "page a title=t text=y")
	checkContent(t, writeFile(t, `{"parts":[{"text":"x"},{"text":"y"}]}`, "text=parts.text"), "page f:1 text=x\ny")
	checkError(t, writeFile(t, row), `f:1: "content" is nested JSON, not text; select a member of it, as in --column text=content.KEY`)
}

func TestCrawlersWithoutHTML(t *testing.T) {
	for content, expected := range map[string][]string{
		`{"markdown":"# A\n\n[b](/b)","metadata":{"source_url":"http://a/","url":"http://a/home","status_code":200}}`: {
			"page http://a/ html=<h1>A</h1>\n<p><a href=\"/b\">b</a></p>", "redirect http://a/home http://a/",
		},
		`{"url":"http://a/","markdown":{"raw_markdown":"*x*"},"links":{"internal":[{"href":"/b"},{"href":"/c","text":"C"}],"external":[{"href":"http://d/","text":"D"}]}}`: {
			"page http://a/ html=<p><em>x</em></p>", "link http://a/ http://a/b", "link http://a/ http://a/c C", "link http://a/ http://d/ D",
		},
		`{"url":"http://a/","html":"","success":false,"error_message":"net::ERR_TIMED_OUT","status_code":null}`: {"skip 1 a failed fetch"},
		`{"url":"http://a/","crawl":{"loadedUrl":"http://a/b","httpStatusCode":200},"metadata":{"title":"T"},"text":"x"}`: {
			"page http://a/b title=T text=x", "redirect http://a/ http://a/b",
		},
		`{"markdown":"x","metadata":{"url":"http://a/","statusCode":404}}`:   {"skip 1 HTTP status 404"},
		`{"url":"http://a/","text":"x","response":{"status":404}}`:           {"skip 1 HTTP status 404"},
		"url,status,text\nhttp://a/,404 Not Found,x\nhttp://b/,404 sold,y\n": {"skip 1 HTTP status 404", "page http://b/ text=y"},
		"url,crawl/httpStatusCode,text\nhttp://a/,500,x\n":                   {"skip 1 HTTP status 500"},
	} {
		checkContent(t, writeFile(t, content), expected...)
	}
}

func TestRedirectColumnNeedsNoStatus(t *testing.T) {
	checkContent(t, writeFile(t, "url,text,redirect\nhttp://a/1,,/2\nhttp://a/2,x,\nhttp://a/3,y,FALSE\nold,,new\n"),
		"redirect http://a/1 http://a/2", "redirect old new", "page http://a/2 text=x", "page http://a/3 text=y")
}

func TestGroupedNumbersInExtraColumnsAreNumbers(t *testing.T) {
	checkRecords(t, newFiles("testdata/thousands.csv"), "page a text=soup words=480", "page b text=stew words=1250", "page c text=pan words=95",
		"note thousands.csv: read 1,250 in the column \"word")
	for cells, expected := range map[string]string{
		`"1,250.5"|"12,345,678"`: "1250.5|12345678",
		`"1,250"|"0,5"`:          "1.25|0.5",
		`1 250|7`:                "1250|7",
		`"3,7"|"3,7,9"`:          "3,7|3,7,9",
		`192.168.100.200|x`:      "192.168.100.200|x",
		`1.250|007`:              "1.25|007",
	} {
		batch, err := readBatch(t, writeFile(t, "text,n\nx,"+strings.ReplaceAll(cells, "|", "\nx,")))
		if err != nil {
			t.Fatal(err)
		}
		if actual := batch.Pages[0].Value("n").String() + "|" + batch.Pages[1].Value("n").String(); actual != expected {
			t.Errorf("%s: actual %s; expected %s", cells, actual, expected)
		}
	}
	checkColumns(t, writeFile(t, "id,text,n\na,x,n/a\nb,x,1\nc,x,2\n"), []string{}, "page a", "page b", "page c",
		`note f: the column "n" has numbers, and also text`)
	checkError(t, writeFile(t, "text,n\nx,\"1,250\"\n"+strings.Repeat("x,1\n", 200)+"x,\"0,5\"\n"), `f:203: the column "n" has both 1,250 and 0,5`)
}

func TestPlainTableIsOfferedForOtherFiles(t *testing.T) {
	for _, content := range []string{"a,b\nx,y\n", "length,class\n5.1,setosa\n", "id,age\n1,30\n", "id,age,class\n1,30,x\n", "from,to,km\na,b,3\n"} {
		batch, err := readBatch(t, writeFile(t, content))
		if message := fmt.Sprint(batch.Warnings, err); !strings.Contains(message, "--table NAME") {
			t.Errorf("%q: actual %s", content, message)
		}
	}
}
