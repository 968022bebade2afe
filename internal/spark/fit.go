package spark

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/probrel/probrel/internal/classifier"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/spark/submit"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// The features of a labelled page depend on its neighbours, so sampleSQL prefers them. A hash breaks ties.
const (
	sampleSQL = `WITH
		near AS (SELECT origin AS doc FROM link SEMI JOIN labelled ON doc = destination
			UNION SELECT destination FROM link SEMI JOIN labelled ON doc = origin),
		other AS (SELECT id FROM document ANTI JOIN labelled ON labelled.doc = id LEFT JOIN near ON near.doc = id
			ORDER BY near.doc IS NULL, xxhash64(url), id LIMIT %d)
		SELECT doc FROM labelled UNION ALL SELECT id FROM other`

	samplePagesSQL = `SELECT to_json(struct(address.url, labels, struct(fields, blocks, links) AS page))
		FROM page SEMI JOIN sample USING (doc) LEFT JOIN labelled USING (doc) ORDER BY doc`

	// Link targets are replaced by the URLs of their pages, because the sample may omit the redirects that resolved
	// them.
	sampleVariantsSQL = `SELECT to_json(named_struct('from', resolved.url, 'to', document.url))
		FROM resolved SEMI JOIN sample USING (doc) JOIN document ON id = doc WHERE resolved.url != document.url`

	sampleLinksSQL = `SELECT to_json(named_struct('from', source.url, 'to', target.url,
			'anchor', array_join(array_sort(collect_list(file_anchor)), '\n'), 'strength', avg(given)))
		FROM file_link SEMI JOIN sample ON doc = origin SEMI JOIN sample ON doc = destination
		JOIN document AS source ON source.id = origin JOIN document AS target ON target.id = destination GROUP BY source.url, target.url`
)

// fitWeights downloads the labelled pages and a sample of the others to the scratch database, and fits the model's
// weights there.
func (r *run) fitWeights() error {
	if !r.needsFit {
		return nil
	}
	sample := "SELECT id AS doc FROM document"
	if r.isSampled() {
		sample = fmt.Sprintf(sampleSQL, r.Sample)
		r.appendReport(fmt.Sprintf("fitted the weights on the labelled pages and %d of the %s, so they approximate those of the whole crawl; --sample sets how many",
			r.Sample, plural.Count(r.indexed.Pages-r.labels.Pages, "other")))
	}
	if err := r.Store("sample", sample); err != nil {
		return err
	}
	if err := r.downloadCells("SEMI"); err != nil {
		return err
	}
	if err := r.downloadPages(); err != nil {
		return err
	}
	if err := r.downloadLinks(); err != nil {
		return err
	}
	if _, err := index.UpdateAnalysed(r.task.DB); err != nil {
		return err
	}
	crawl, err := classifier.OpenCrawl(r.task.DB, "")
	if err != nil {
		return err
	}
	labels, err := crawl.ReadLabels(r.task.Name, r.task.Multilabel)
	if err != nil {
		return err
	}
	job, err := crawl.PrepareJob(r.task, labels.Rows)
	if err != nil {
		return err
	}
	if err := classifier.StoreClasses(r.task); err != nil {
		return err
	}
	err = r.classify.Model.Fit(job)
	r.appendReport(job.Warnings...)
	return err
}

// isSampled reports whether the weights are fitted on only a part of the unlabelled pages.
func (r *run) isSampled() bool { return r.indexed.Pages-r.labels.Pages > r.Sample }

type sampleLink struct {
	From, To, Anchor string
	Strength         *float64
}

func (r *run) downloadPages() error {
	type samplePage struct {
		URL    string
		Labels []classProbability
		Page   index.Page
	}
	canonicalURLs := map[string]string{}
	err := submit.Download(r.Session, "sample_variants", sampleVariantsSQL, func(l sampleLink) error {
		canonicalURLs[l.From] = l.To
		return nil
	})
	if err != nil {
		return err
	}
	return submit.Download(r.Session, "sample_pages", samplePagesSQL, func(p samplePage) error {
		for i, link := range p.Page.Links {
			p.Page.Links[i].Target = index.Address{URL: cmp.Or(canonicalURLs[link.Target.URL], link.Target.URL)}
		}
		page, err := json.Marshal(p.Page)
		if err != nil {
			return err
		}
		url := value.Text(p.URL)
		for _, label := range p.Labels {
			const sql = "INSERT INTO {label} (url, class, prob, task) VALUES (?, ?, ?, ?)"
			if err := r.task.DB.Exec(sql, url, value.Text(label.Class), value.Real(label.Prob), value.Text(r.task.Name)); err != nil {
				return err
			}
		}
		const sql = "INSERT INTO {document} (url, html) VALUES (?, ?) ON CONFLICT (url) DO UPDATE SET html = excluded.html"
		return r.task.DB.Exec(sql, url, value.Text(string(page)))
	})
}

func (r *run) downloadLinks() error {
	if r.counts["link"] == 0 {
		return nil
	}
	return submit.Download(r.Session, "sample_links", sampleLinksSQL, func(l sampleLink) error {
		var strength value.Value
		if l.Strength != nil {
			strength = value.Real(*l.Strength)
		}
		const sql = "INSERT INTO {probrel_file_link} (origin, destination, anchor, prob_rel) VALUES (?, ?, ?, ?)"
		return r.task.DB.Exec(sql, value.Text(l.From), value.Text(l.To), value.Text(l.Anchor), strength)
	})
}
