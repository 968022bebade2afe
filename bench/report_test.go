//go:build ci

package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// markupPayloads would change the page if they were parsed as markup. None names a host.
var markupPayloads = []string{
	`<script>document.title = "owned"</script>`,
	`"><img src=x onerror="document.title = 'owned'">`,
	`</title></svg></table></style><h1>owned</h1>`,
	`' onmouseover='document.title = "owned"' {{.Task}} &lt;`,
	"\u202eright to left " + strings.Repeat("W", 500),
}

// writeMarkupReport evaluates a crawl whose titles, classes, URLs and task all contain markup. Its first pages are
// mislabelled.
func writeMarkupReport(t *testing.T) string {
	t.Helper()
	rows := [][]string{{"url", "label", "title", "html"}}
	for i := range 60 {
		class := i % len(markupPayloads)
		topic := class
		if i < len(markupPayloads) {
			topic = (class + 1) % len(markupPayloads)
		}
		url := fmt.Sprintf("javascript:document.title='owned'//%d", i)
		if i%2 == 1 {
			url = fmt.Sprintf("http://site.invalid/%d", i)
		}
		html := fmt.Sprintf("topic%[1]d subject%[1]d theme%[1]d <a href=/%d>next</a>", topic, i+2)
		for _, modulus := range []int{7, 11, 13, 17, 19, 23} { // Without these words, a class's pages are duplicates and share a fold.
			html += fmt.Sprintf(" w%dx%d", modulus, i%modulus)
		}
		rows = append(rows, []string{url, markupPayloads[class], markupPayloads[topic], html})
	}
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	pages, db, report := sharedBench.NewTempPath("hostile.csv"), sharedBench.NewTempPath("hostile.db"), sharedBench.NewTempPath("report.html")
	if err := os.WriteFile(pages, content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	mustRunCLI(t, "import", db, pages, "--task", markupPayloads[2], "--label-separator", "none")
	mustRunCLI(t, "evaluate", db, "--task", markupPayloads[2], "--model", "auto", "--model", "auto stem=true", "--report", report)
	return report
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, closeBrowser := openBrowser(ctx)
	t.Cleanup(closeBrowser)
	return ctx
}

type inspection struct {
	Title                               string
	Headings, Active, Fetched, Overflow int
	Drawn, Suspects                     []string
}

const inspectionScript = `({
	Title: document.title,
	Headings: document.querySelectorAll('h1').length,
	Active: document.querySelectorAll('script, img, link, iframe, [onerror], [onmouseover], a:not([href^="http://site.invalid/"])').length,
	Fetched: performance.getEntriesByType('resource').length,
	Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
	Drawn: [...document.querySelectorAll('section')]
		.filter(s => s.querySelector('table, svg circle')?.getBoundingClientRect().height > 0).map(s => s.id),
	Suspects: [...document.querySelectorAll('#suspects .title')].map(e => e.textContent),
})`

func TestReportEscapesMarkup(t *testing.T) {
	report, ctx := writeMarkupReport(t), startBrowser(t)
	for _, width := range []int64{1280, 390} {
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, 800), chromedp.Navigate("file://"+report)); err != nil {
			t.Fatal(err)
		}
		actual, err := chromedp.Run(ctx, chromedp.Evaluate[inspection](inspectionScript))
		if err != nil {
			t.Fatal(err)
		}
		if actual.Title != "probrel evaluation: "+markupPayloads[2] || actual.Headings != 1 || actual.Active+actual.Fetched+actual.Overflow != 0 {
			t.Errorf("at width %d: %+v", width, actual)
		}
		if expected := strings.Fields("models calibration learning confusion links classes suspects"); !slices.Equal(actual.Drawn, expected) {
			t.Errorf("rendered %v, expected %v", actual.Drawn, expected)
		}
		for _, title := range markupPayloads {
			prefix := title[:min(len(title), 100)] // A long title is truncated.
			if !slices.ContainsFunc(actual.Suspects, func(suspect string) bool { return strings.HasPrefix(suspect, prefix) }) {
				t.Errorf("the mislabelled page %.60q is not among %.60q", title, actual.Suspects)
			}
		}
	}
}
