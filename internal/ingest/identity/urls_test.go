package identity_test

import "testing"

const trainingSQL = "SELECT url, class FROM classification WHERE labelled ORDER BY 1"

func TestHashRoutesAreSeparatePages(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "url,text,label\nhttps://app.example/#/pricing,plans,x\nhttps://app.example/docs#one,first,x\n")
		f.importFile("a.csv", "url,text,label\nhttps://app.example/#/privacy,cookies,y\nhttps://app.example/docs#two,second,y\n")
		f.importFile("a.csv", "url,html\nhttps://APP.example/,<a href=#/privacy>cookies</a>\n")
		f.ExpectRows(labelsSQL, "x first; x plans; y cookies; y second")
		f.ExpectRows("SELECT origin, destination FROM link", "5 3")
	})
}

func TestEmptyCellErasesNothing(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "url,title,body,words\nhttp://s/a,Rye,<p>rye bread,2\n")
		f.importFile("b.csv", "url,title,label,body,words\nhttp://s/a,,recipe,,\n")
		f.importFile("c.jsonl", `{"url": "http://s/a", "title": " ", "html": "\n", "words": " "}`)
		f.ExpectRows("SELECT title, html, words, class FROM document JOIN label USING (url)", "Rye <p>rye bread 2 recipe")
	})
}

func TestLabelsFollowAnImmediateRefresh(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "url,html,label\nhttp://s/1,<p>rye bread,bread\nhttp://s/2,<p>leek soup,soup\n")
		report := f.importFile("a.csv", `url,html
http://s/1,"<meta http-equiv=refresh content='0; url=/posts/rye/'>Redirecting"
http://s/2,"<meta http-equiv=refresh content='30; url=/'>Gone"
http://s/posts/rye/index.html,<p>rye bread
`)
		f.expectReport(report, "moved 1 page to the target of a redirect\nreplaced the content of 1 labelled page, such as http://s/2")
		f.MustExec("SELECT probrel_classify('model=multinomial')")
		f.ExpectRows(trainingSQL, "http://s/2 soup; http://s/posts/rye/index.html bread")
	})
}

func TestHTTPRedirectMovesOnlySimilarContent(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "url,text,label\nhttp://s/1,rye bread,bread\nhttp://s/2,leek soup,soup\n")
		f.importFile("a.csv", "url,text,status,redirect_url\nhttp://s/1,,301,/rye\nhttp://s/2,,302,/login\nhttp://s/rye,rye bread,200,\nhttp://s/login,password,200,\n")
		f.MustExec("SELECT probrel_classify('model=multinomial')")
		f.ExpectRows(trainingSQL, "http://s/2 soup; http://s/rye bread")
	})
}

func TestRefreshToOtherContentKeepsThePage(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		f.importFile("a.csv", "url,html,label\nhttp://s/,<p>home,\nhttp://s/1,<p>rye,bread\nhttp://s/2,<p>leek,soup\n"+
			"http://s/3,<p>flan,cake\nhttp://s/4,<p>mint,tea\n")
		report := f.importFile("a.csv", `url,html
http://s/1,<meta http-equiv=refresh content='0; url=/'>
http://s/2,<meta http-equiv=refresh content='0; url=/gone'>
http://s/3,<meta http-equiv=refresh content='0; url=/gone'>
http://s/4,<meta http-equiv=refresh content='0; url=/mint'>
http://s/gone,<p>not found
http://s/mint,<p>mint in a new template
`)
		f.expectReport(report, "moved 1 page")
		f.MustExec("SELECT probrel_classify('model=multinomial')")
		f.ExpectRows(trainingSQL, "http://s/1 bread; http://s/2 soup; http://s/3 cake; http://s/mint tea")
	})
}

func TestStoredRefreshPageBecomesARedirect(t *testing.T) {
	runOnEachHost(t, func(f fixture) {
		const stub = "<meta http-equiv=refresh content=0;url=/rye>"
		f.importFile("a.csv", "url,html\nhttp://s/rye,<p>rye bread\n")
		f.MustQuery("INSERT INTO document (url, html) VALUES ('http://s/1', ?)", stub)
		f.importFile("a.csv", "url,html\nhttp://s/1,"+stub+"\n")
		f.ExpectRows("SELECT url FROM document", "http://s/rye")
	})
}
