package labelling

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/probrel/probrel"
	"github.com/probrel/probrel/driver/modernc"
	"github.com/probrel/probrel/internal/testutil/sqltest"
)

type client struct {
	t   *testing.T
	url string
}

// startServer serves a new database, which setUp fills, until the test ends.
func startServer(t *testing.T, options Options, setUp ...string) (client, sqltest.DB) {
	path := filepath.Join(t.TempDir(), "test.db")
	db := sqltest.OpenFile(t, path)
	db.MustExec(setUp...)
	ctx, cancel := context.WithCancel(t.Context())
	urls, errs := make(chan string, 1), make(chan error, 1)
	go func() { errs <- Serve(ctx, modernc.Open, path, options, func(url string) { urls <- url }) }()
	select {
	case err := <-errs:
		cancel()
		t.Fatal(err)
		return client{}, db
	case url := <-urls:
		t.Cleanup(func() {
			cancel()
			if err := <-errs; err != nil {
				t.Error(err)
			}
		})
		return client{t, url}, db
	}
}

const importPages = "SELECT probrel_import('../../examples/site/pages.csv')"

func (c client) call(name string, in request) (out response, status int) {
	body, _ := json.Marshal(in)
	reply, err := http.Post(c.url+"api/"+name, "application/json", bytes.NewReader(body))
	if err != nil {
		c.t.Error(err)
		return out, 0
	}
	defer reply.Body.Close()
	if err := json.NewDecoder(reply.Body).Decode(&out); err != nil {
		c.t.Error(err)
	}
	return out, reply.StatusCode
}

func (c client) mustCall(name string, in request) response {
	c.t.Helper()
	out, status := c.call(name, in)
	if status != http.StatusOK {
		c.t.Errorf("%s returned %d: %s", name, status, out.Error)
	}
	return out
}

func (c client) waitUntil(isReady func(progress) bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		current := c.mustCall("progress", request{}).Progress
		if isReady(current) {
			return
		}
		if current.Error != "" || time.Now().After(deadline) {
			c.t.Fatalf("the progress is still %+v", current)
		}
	}
}

func isFitted(p progress) bool { return !p.IsFitting && p.ModelVersion > 0 }

func TestServerRejectsOtherHostsOriginsAndTokens(t *testing.T) {
	c, db := startServer(t, Options{}, importPages)
	base := c.url[:strings.LastIndex(strings.TrimSuffix(c.url, "/"), "/")+1]
	if !strings.HasPrefix(base, "http://127.0.0.1:") {
		t.Fatalf("the URL %s is not on loopback", c.url)
	}
	for name, change := range map[string]func(*http.Request){
		"no token":    func(r *http.Request) { r.URL.Path = "/api/label" },
		"wrong token": func(r *http.Request) { r.URL.Path = "/X" + r.URL.Path[1:] },
		"host":        func(r *http.Request) { r.Host = "rebound.invalid" },
		"origin":      func(r *http.Request) { r.Header.Set("Origin", "http://other.invalid") },
		"fetch site":  func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "same-site") },
	} {
		const body = `{"id": "https://millbrook.example/award", "labels": [{"class": "forged", "prob": 1}]}`
		r, _ := http.NewRequest(http.MethodPost, c.url+"api/label", strings.NewReader(body))
		change(r)
		reply, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
		if reply.StatusCode != http.StatusForbidden {
			t.Errorf("%s: the status is %d, expected 403", name, reply.StatusCode)
		}
	}
	db.ExpectRows("SELECT count(*) FROM label", "0")
}

func TestConcurrentTabsLoseNoLabel(t *testing.T) {
	c, db := startServer(t, Options{}, importPages)
	var group sync.WaitGroup
	for _, tab := range []string{"left", "right"} {
		group.Go(func() {
			for range 10 {
				next := c.mustCall("next", request{Tab: tab}).Item
				c.mustCall("label", request{ID: next.ID, Labels: []label{{tab, 1}}})
			}
		})
	}
	group.Wait()
	db.ExpectRows("SELECT class, count(DISTINCT url) FROM label GROUP BY class", "left 10; right 10")
	db.ExpectRows("SELECT count(*) FROM classification", "0")
}

func TestStaleLabelIsRejectedAndUndoRestoresASoftLabel(t *testing.T) {
	const url = "https://millbrook.example/award"
	c, db := startServer(t, Options{}, importPages, "INSERT INTO label(url, class, prob) VALUES ('"+url+"', 'news', 0.5)")
	soft, hard := []label{{"news", 0.5}}, []label{{"recipe", 1}}
	if _, status := c.call("label", request{ID: url, Labels: hard}); status != http.StatusConflict {
		t.Errorf("the status is %d, expected 409", status)
	}
	c.mustCall("label", request{ID: url, Labels: hard, Previous: soft})
	db.ExpectRows("SELECT class, prob FROM label", "recipe 1")
	c.mustCall("label", request{ID: url, Labels: soft, Previous: hard})
	db.ExpectRows("SELECT class, prob FROM label", "news 0.5")
}

func TestModelFollowsTheLabelsOfAnotherWriter(t *testing.T) {
	c, db := startServer(t, Options{}, importPages)
	db.MustQuery("SELECT probrel_import('../../examples/site/labels.csv')")
	db.MustExec("INSERT INTO label(url, class) VALUES ('https://millbrook.example/spelt-flour', 'recipe')")
	c.waitUntil(func(p progress) bool { return len(p.Estimates) > 0 })
	page := c.mustCall("item", request{ID: "https://millbrook.example/focaccia"}).Item
	if page.Predictions[0].Class != "recipe" || !slices.Contains(page.Reasons, "minutes") || len(page.Neighbours) == 0 || page.Title == "" {
		t.Errorf("got %+v, expected a titled recipe with neighbours and the reason minutes", page)
	}
	for view, expected := range map[[2]string]string{{"errors", ""}: "spelt-flour", {"search", "Focaccia"}: "focaccia", {"confident", "recipe"}: "focaccia"} {
		list := c.mustCall("list", request{View: view[0], Argument: view[1]}).List
		if !slices.ContainsFunc(list, func(entry listEntry) bool { return strings.HasSuffix(entry.ID, expected) }) {
			t.Errorf("the list %v is %v, expected %s in it", view, list, expected)
		}
	}
}

func startHelpdeskServer(t *testing.T) (client, sqltest.DB) {
	script, err := os.ReadFile("../../examples/helpdesk.sql")
	if err != nil {
		t.Fatal(err)
	}
	return startServer(t, Options{TargetOptions: probrel.TargetOptions{Target: "ticket.team"}}, strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")...)
}

func TestTargetLabelsStayOutOfTheUsersColumn(t *testing.T) {
	c, db := startHelpdeskServer(t)
	c.waitUntil(isFitted)
	row := c.mustCall("item", request{ID: "26"}).Item
	actual := fmt.Sprint(row.Title, row.Predictions[0].Class, row.Neighbours[0].Title, slices.Contains(row.Reasons, "parcel"))
	if expected := fmt.Sprint("Where is my parcel?", "shipping", "id: 1 · plan: retail", true); actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
	c.mustCall("label", request{ID: "28", Labels: []label{{"sales", 1}}})
	filled := c.mustCall("item", request{ID: "1"}).Item
	if _, status := c.call("label", request{ID: "1", Labels: []label{{"sales", 1}}, Previous: filled.Labels}); status != http.StatusBadRequest || !filled.IsLocked {
		t.Errorf("relabelling a filled cell returned %d, expected 400", status)
	}
	db.ExpectRows("SELECT count(*) FROM ticket WHERE team IS NULL", "4")
	db.MustQuery("SELECT probrel_classify('target=ticket.team')")
	db.ExpectRows("SELECT class, labelled FROM ticket_team_classification WHERE id = 28", "sales 1")
}

func TestLabelUnderAnotherURLOfAPageIsShownAndReplaced(t *testing.T) {
	const url = "https://millbrook.example/award"
	c, db := startServer(t, Options{}, importPages, "INSERT INTO label(url, class) VALUES ('https://MILLBROOK.example/award#top', 'news'), ('missing', 'other')")
	c.waitUntil(isFitted)
	shown := c.mustCall("item", request{ID: url})
	if !slices.Equal(shown.Item.Labels, []label{{"news", 1}}) || shown.Progress.LabelledCount != 1 {
		t.Errorf("got the labels %v of %d labelled pages, expected news of 1", shown.Item.Labels, shown.Progress.LabelledCount)
	}
	c.mustCall("label", request{ID: url, Labels: []label{{"recipe", 1}}, Previous: shown.Item.Labels})
	db.ExpectRows("SELECT url, class FROM label ORDER BY url", url+" recipe; missing other")
}

func TestExclusionsApplyToACrawl(t *testing.T) {
	c, _ := startServer(t, Options{Exclude: []string{"document.kind"}},
		"SELECT probrel_index()", "ALTER TABLE document ADD kind",
		`INSERT INTO document (url, text, kind) WITH RECURSIVE number(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < 80)
			SELECT 'page' || n, 'word' || n, n % 2 FROM number`,
		"INSERT INTO label (url, class) SELECT url, kind FROM document WHERE id <= 60",
	)
	c.waitUntil(isFitted)
	if best := c.mustCall("item", request{ID: "page70"}).Item.Predictions[0]; best.Prob > 0.7 {
		t.Errorf("got %v, expected a probability near 0.5", best)
	}
}

func TestNextOmitsTheItemsThatAnotherWriterLabelled(t *testing.T) {
	c, db := startServer(t, Options{}, importPages)
	db.MustExec("INSERT INTO label (url, class) SELECT url, 'news' FROM document")
	if next := c.mustCall("next", request{}).Item; next != nil {
		t.Errorf("got the item %s, expected none", next.ID)
	}
}
