package spark

import (
	"fmt"

	"github.com/probrel/probrel/internal/index"
)

// These queries implement index.Addresses.Resolve as a join. A page matches its URL, its key and its directory, from
// strictest to max_looseness. A URL's variants are tried in order, and the first that matches resolves to the oldest page
// with the strictest match.
const (
	selectVariantsSQL = `SELECT address.url, coalesce(address.key, address.url) AS key,
		coalesce(address.directory, address.key, address.url) AS directory`

	referencedSQL = selectVariantsSQL + ` FROM (SELECT DISTINCT address FROM (
		SELECT explode(links.target) AS address FROM record WHERE kind = 'page'
		UNION ALL SELECT address FROM record WHERE kind IN ('label', 'link')
		UNION ALL SELECT target FROM record WHERE kind = 'link'))`

	redirectSQL = `SELECT source, inline(array(max_by(struct(key, directory), latest))) FROM (
		` + selectVariantsSQL + `, source, latest FROM (SELECT coalesce(address.key, address.url) AS source, struct(address.url, id) AS latest,
			target AS address FROM record WHERE kind = 'redirect')) GROUP BY source`

	resolvedSQL = `WITH
		candidate AS (SELECT doc, posexplode(array(address.url, address.key, address.directory)) AS (looseness, url_variant) FROM page),
		hop AS (%s),
		attempt AS (
			SELECT url, stack(3, -1, url, 0, 0, key, 1, %[2]d + 1, directory, 2) AS (priority, url_variant, max_looseness) FROM referenced
			UNION ALL SELECT url, hops, key, 1 FROM hop WHERE hops < %[2]d
			UNION ALL SELECT url, %[2]d, max_by(directory, hops), 2 FROM hop GROUP BY url)
		SELECT url, min(struct(priority, looseness, doc)).doc AS doc, min(priority) BETWEEN 1 AND %[2]d AS redirected
		FROM attempt JOIN candidate ON attempt.url_variant = candidate.url_variant AND looseness <= max_looseness GROUP BY url`
)

// resolveURLs creates the view resolved, which has the page, if any, of each URL in a link or a label.
func (r *run) resolveURLs() error {
	if err := r.CreateView("referenced", referencedSQL); err != nil {
		return err
	}
	hops := "SELECT url, 0 AS hops, key, directory FROM referenced WHERE false"
	if r.counts["redirect"] > 0 {
		if err := r.Store("redirect", redirectSQL); err != nil {
			return err
		}
		for hop, previousView := 1, "referenced"; hop <= index.MaxRedirects; hop++ {
			view := fmt.Sprint("hop_", hop)
			const nextHopSQL = "SELECT url, %d AS hops, redirect.key, redirect.directory FROM %s AS previous_hop JOIN redirect ON source = previous_hop.key"
			if err := r.Store(view, fmt.Sprintf(nextHopSQL, hop, previousView)); err != nil {
				return err
			}
			if n, err := r.queryCount("SELECT count(*) AS n FROM " + view); err != nil {
				return err
			} else if n == 0 {
				break
			}
			hops, previousView = hops+" UNION ALL SELECT * FROM "+view, view
		}
	}
	return r.Store("resolved", fmt.Sprintf(resolvedSQL, hops, index.MaxRedirects))
}
