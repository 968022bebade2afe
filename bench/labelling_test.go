//go:build ci

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// labellingPage is `probrel label` open in a browser.
type labellingPage struct {
	t      *testing.T
	ctx    context.Context
	db     string
	server *labelServer
}

// openLabellingPage serves 400 pages whose titles, text and URLs contain markup, after running setUpSQL.
func openLabellingPage(t *testing.T, setUpSQL string, args ...string) labellingPage {
	p := labellingPage{t: t, db: sharedBench.NewTempPath("label.db")}
	markup := strings.ReplaceAll(strings.Join(markupPayloads[:4], " "), "'", "''")
	mustRunCLI(t, "sql", p.db, `SELECT probrel_index();
		INSERT INTO document(url, title, html) WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 400)
		SELECT 'javascript:document.title=1//' || n, '`+markup+`', printf('<p>topic%d word%d &lt;img src=x&gt;<img src=/x><script>document.title=1</script>', n % 150, n) FROM up;`+setUpSQL)
	var err error
	p.server, err = startLabelServer(sharedBench, append([]string{p.db}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.server.kill)
	p.ctx = startBrowser(t)
	if err := chromedp.Do(p.ctx, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(p.server.url)); err != nil {
		t.Fatal(err)
	}
	p.waitUntil("document.getElementById('item-id').textContent != ''")
	return p
}

func (p labellingPage) evaluate(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		p.t.Fatal(err)
	}
	return text
}

func (p labellingPage) waitUntil(condition string) {
	p.t.Helper()
	for p.evaluate("document.body.ariaBusy == 'false' && ("+condition+")") != "true" {
		time.Sleep(20 * time.Millisecond)
	}
}

// pressKeys types each of inputs, and waits for the page's response.
func (p labellingPage) pressKeys(inputs ...string) {
	p.t.Helper()
	for _, input := range inputs {
		if err := chromedp.Do(p.ctx, chromedp.KeyEvent(input)); err != nil {
			p.t.Fatal(err)
		}
		p.waitUntil("true")
	}
}

// typeAfterShortcut types text and Enter into the field that key focuses. chromedp inserts the key's character even
// though the page cancels it, so a backspace follows.
func (p labellingPage) typeAfterShortcut(key, text string) {
	p.t.Helper()
	p.pressKeys(key + kb.Backspace + text + kb.Enter)
}

func (p labellingPage) readText(id string) string {
	return p.evaluate("document.getElementById('" + id + "').textContent")
}

func (p labellingPage) expectRows(query string, expected ...string) {
	p.t.Helper()
	rows, err := sharedBench.Query(p.db, query)
	if actual := slices.Concat(rows...); err != nil || !slices.Equal(actual, expected) {
		p.t.Errorf("%s gave %q with error %v, expected %q", query, actual, err, expected)
	}
}

func TestLabellingPageWorksByKeyboardAndSurvivesAKill(t *testing.T) {
	p := openLabellingPage(t, "")
	first := p.readText("item-id")
	p.typeAfterShortcut("n", "square")
	p.typeAfterShortcut("n", "<i>round</i>")
	p.pressKeys("1", "s")
	undone := p.readText("item-id")
	p.pressKeys("2", "u")
	if actual := p.readText("item-id"); actual != undone {
		t.Errorf("undo shows %s, expected %s", actual, undone)
	}
	p.waitUntil("document.getElementById('guess').textContent.includes('%')")
	p.pressKeys(kb.Enter)
	p.typeAfterShortcut("/", "word7")
	p.waitUntil("document.querySelectorAll('#list li').length == 1 && document.getElementById('item-id').textContent.endsWith('//7')")
	p.pressKeys("q")
	p.server.kill()
	p.pressKeys("1")
	if message := p.readText("message"); !strings.Contains(message, "nothing more is saved") {
		t.Errorf("after the kill, the message is %q", message)
	}
	p.expectRows("SELECT count(*), count(DISTINCT class), sum(class = '<i>round</i>') > 0 FROM label", "4", "2", "1")
	p.expectRows(fmt.Sprintf("SELECT class FROM label WHERE url = '%s'", first), "square")
}

func TestLabellingPageShowsMarkupAsText(t *testing.T) {
	p := openLabellingPage(t, "INSERT INTO label(url, class) SELECT url, iif(id % 2, title, '<b>') FROM document WHERE id <= 12")
	p.waitUntil("document.getElementById('guess').textContent.includes('%')")
	p.pressKeys("c")
	if actual, expected := p.readText("title"), strings.Join(markupPayloads[:4], " "); actual != expected {
		t.Errorf("the title is %q, expected %q", actual, expected)
	}
	for _, width := range []int64{1280, 390} {
		if err := chromedp.Do(p.ctx, chromedp.EmulateViewport(width, 800)); err != nil {
			t.Fatal(err)
		}
		actual := p.evaluate(`[document.title, document.body.querySelectorAll('script, img, a, b, [onerror], [onmouseover]').length,
			performance.getEntriesByType('resource').filter(e => !e.name.startsWith(location.href)).length,
			document.documentElement.scrollWidth - document.documentElement.clientWidth]`)
		if expected := "probrel label,0,0,0"; actual != expected {
			t.Errorf("at width %d, the title and the counts of active elements, foreign requests and overflow are %s, expected %s", width, actual, expected)
		}
	}
}

func TestLabellingPageFindsSeveralOf150Classes(t *testing.T) {
	p := openLabellingPage(t, "INSERT INTO label(url, class) SELECT url, 'intent' || (id % 150) FROM document WHERE id <= 150", "--multilabel")
	p.typeAfterShortcut("/", "word400")
	p.typeAfterShortcut("n", "INTENT149")
	p.typeAfterShortcut("n", "nt13"+kb.ArrowDown)
	selected := p.evaluate("[...document.querySelectorAll('#classes [aria-pressed=true] .name')].map(e => e.textContent).sort().join(' ')")
	if buttonCount := p.evaluate("document.querySelectorAll('#classes button').length"); buttonCount != "9" || !strings.Contains(selected, "intent149") || !strings.Contains(selected, "intent13") {
		t.Errorf("%s classes are offered and %q selected, expected 9, with intent149 and one like intent13", buttonCount, selected)
	}
	p.pressKeys(kb.Enter)
	p.expectRows("SELECT class FROM label WHERE url LIKE '%//400' ORDER BY class", strings.Fields(selected)...)
	p.expectRows("SELECT count(DISTINCT class) FROM label", "150")
}

func TestLabellingPageReviewsClassesByKeyboard(t *testing.T) {
	p := openLabellingPage(t, "INSERT INTO label(url, class) SELECT url, iif(id % 2, 'odd', 'even') FROM document WHERE id <= 40")
	p.waitUntil("document.getElementById('guess').textContent.includes('%')")
	guess, _, _ := strings.Cut(p.evaluate("document.getElementById('guess').lastChild.textContent"), " ")
	otherClass := map[string]string{"odd": "even", "even": "odd"}[guess]
	const listsClass = "document.querySelector('#list .muted').textContent.endsWith(%q)"
	p.pressKeys("c")
	p.waitUntil(fmt.Sprintf(listsClass, guess))
	p.pressKeys("c", map[string]string{"odd": kb.ArrowUp, "even": kb.ArrowDown}[guess], kb.Enter)
	p.waitUntil(fmt.Sprintf(listsClass, otherClass))
	p.pressKeys("r")
	if actual := p.readText("list-order-text"); actual != "Least confident first" {
		t.Errorf("after R, the order is %q", actual)
	}
	p.pressKeys("o")
	if p.evaluate("document.getElementById('list-class').checkVisibility()") != "false" {
		t.Error("the list of outliers shows the class selector")
	}
}

func TestEnterAcceptsAfterAClickOnSkip(t *testing.T) {
	p := openLabellingPage(t, "INSERT INTO label(url, class) SELECT url, iif(id % 2, 'odd', 'even') FROM document WHERE id <= 4")
	p.waitUntil("document.getElementById('guess').textContent.includes('%')")
	p.evaluate("document.getElementById('skip').focus() ?? document.getElementById('skip').click()")
	p.waitUntil("true")
	shown := p.readText("item-id")
	p.pressKeys(kb.Enter)
	p.expectRows("SELECT url FROM label WHERE rowid > 4", shown)
}

func TestBenchmarkLabelsAndSkipsInTheBrowser(t *testing.T) {
	p := openLabellingPage(t, "")
	var ids []string
	for _, class := range []string{"", "staff", "", "sta", "staff"} {
		shown, err := chooseClass(p.ctx, class)
		if err != nil || shown.Milliseconds <= 0 || slices.Contains(ids, shown.ID) {
			t.Fatalf("after the class %q, got %+v with error %v, expected a new item and a duration", class, shown, err)
		}
		ids = append(ids, shown.ID)
	}
	p.expectRows("SELECT url, class FROM label ORDER BY rowid", ids[0], "staff", ids[2], "sta", ids[3], "staff")
}
