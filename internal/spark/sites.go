package spark

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/site"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// These queries implement site.Profiles as joins with the rows that the driver fitted.
const (
	taskLinkSQL = `SELECT %s AS task, origin, destination, prob_rel FROM weighted_link
		ANTI JOIN (SELECT id, word_count FROM repeated_link JOIN document USING (url))
		ON id = destination AND word_count = coalesce(aggregate(anchor.n, 0L, (total, n) -> total + n), 0L)`

	taskFieldsSQL = `SELECT %[1]s AS task, field, term, doc,
			CASE WHEN repeated_count IS NULL THEN double(n) ELSE greatest(double(%[3]v), n - repeated_count) END AS n
		FROM %[2]s JOIN (SELECT doc, site FROM page) USING (doc)
		LEFT JOIN boilerplate USING (site, field, term)
		ANTI JOIN (SELECT id AS doc, 'anchor' AS field, term
			FROM (SELECT url, explode(split(terms, ' ')) AS term FROM repeated_link) JOIN document USING (url)) USING (doc, field, term)
		WHERE %[4]s`
)

// computeSiteName returns the site of the page url, whose analysis is page.
func computeSiteName(url string, page index.Page) string {
	return site.ComputeName(url, len(page.Fields[index.Structure].Terms) > 0, slices.Values(page.Fields[index.Meta].Terms))
}

func (r *run) uploadRepeatedLinks() error {
	const view = "repeated_link"
	if r.providedTables[view] {
		return nil
	}
	r.providedTables[view] = true
	return r.uploadRows(view, "url STRING, word_count DOUBLE, terms STRING", "SELECT url, word_count, terms FROM {probrel_repeated_link}")
}

// storeTaskLinks creates the view name of the links that are not boilerplate.
func (r *run) storeTaskLinks(name string) error {
	if err := r.uploadRepeatedLinks(); err != nil {
		return err
	}
	return r.Store(name, fmt.Sprintf(taskLinkSQL, quoteLiteral(r.task.Name)))
}

// storeTaskFields creates the view name of the term counts, with their boilerplate discounted.
func (r *run) storeTaskFields(name string) (err error) {
	if err := r.uploadRepeatedLinks(); err != nil {
		return err
	}
	err = r.uploadRows("boilerplate", "site STRING, field STRING, term STRING, repeated_count DOUBLE", "SELECT site, field, term, n FROM {probrel_boilerplate}")
	if err != nil {
		return err
	}
	counts := name + "_counts"
	if r.task.Stem {
		err = r.storeStems(counts, fieldTermsSQL)
	} else {
		err = r.CreateView(counts, fieldTermsSQL)
	}
	if err != nil {
		return err
	}
	condition, err := r.formatMarkupCondition()
	if err != nil {
		return err
	}
	return r.Store(name, fmt.Sprintf(taskFieldsSQL, quoteLiteral(r.task.Name), counts, site.ResidualCount, condition))
}

// formatMarkupCondition returns a condition on the columns field and site that is false for markup that is no evidence.
func (r *run) formatMarkupCondition() (string, error) {
	var fields, sites []string
	err := r.task.DB.Query("SELECT site FROM {probrel_markup_site}", nil, func(row []value.Value) error {
		sites = append(sites, quoteLiteral(row[0].String()))
		return nil
	})
	if len(sites) == 0 {
		return "true", err
	}
	for _, field := range site.MarkupFields {
		fields = append(fields, quoteLiteral(index.FieldNames[field]))
	}
	return fmt.Sprintf("field NOT IN (%s) OR site IN (%s)", strings.Join(fields, ", "), strings.Join(sites, ", ")), err
}
