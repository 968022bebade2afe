package spark

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/spark/submit"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// crawlTable is the Spark equivalent of a database table.
type crawlTable struct {
	columns string
	create  func(r *run, name string) error
}

var bodyTermsSQL = fmt.Sprintf("SELECT doc, inline(arrays_zip(%[1]s.terms, %[1]s.n)) AS (term, n) FROM page", bodySQL)

// fieldTermsSQL counts each field separately. A page's anchor terms are those of all the links to it.
var fieldTermsSQL = fmt.Sprintf(`SELECT array('%s')[field_index] AS field, doc, inline(arrays_zip(bag.terms, bag.n)) AS (term, n)
		FROM (SELECT doc, posexplode(fields) AS (field_index, bag) FROM page)
	UNION ALL SELECT '%s', doc, term, sum(n)
		FROM (SELECT destination AS doc, inline(arrays_zip(anchor.terms, anchor.n)) AS (term, n) FROM weighted_link) GROUP BY doc, term`,
	strings.Join(index.FieldNames[:], "', '"), index.FieldNames[index.Anchor])

var crawlTables = map[string]crawlTable{
	"document":               {columns: "id url"},
	"link":                   {columns: "origin destination internal_coherence external_coherence prob_rel"},
	"term_doc":               {"term doc n", func(r *run, name string) error { return r.CreateView(name, bodyTermsSQL) }},
	"probrel_stem_doc":       {"term doc n", func(r *run, name string) error { return r.storeStems(name, bodyTermsSQL) }},
	"probrel_field_doc":      {"field term doc n", func(r *run, name string) error { return r.Store(name, fieldTermsSQL) }},
	"probrel_stem_field_doc": {"field term doc n", func(r *run, name string) error { return r.storeStems(name, fieldTermsSQL) }},
	"probrel_length": {"doc length", func(r *run, name string) error {
		return r.Store(name, fmt.Sprintf("SELECT doc, coalesce(aggregate(%s.n, 0L, (total, n) -> total + n), 0L) AS length FROM page", bodySQL))
	}},
	"probrel_task_field_doc":      {"task field term doc n", (*run).storeTaskFields},
	"probrel_task_stem_field_doc": {"task field term doc n", (*run).storeTaskFields},
	"probrel_task_link":           {"task origin destination prob_rel", (*run).storeTaskLinks},
	"probrel_duplicate":           {"task doc weight", (*run).uploadDuplicateWeights},
	"probrel_training": {"task doc class prob", func(r *run, name string) error {
		return r.CreateView(name, "SELECT "+quoteLiteral(r.task.Name)+" AS task, doc, inline(labels) FROM labelled")
	}},
}

// checkScan rejects a scan of a table or column that does not exist on Spark.
func (r *run) checkScan(scan plan.Scan) error {
	table, isCrawlTable := crawlTables[scan.Table.Name]
	if !isCrawlTable && r.needsFit && isWeightTable(scan.Table.Name) {
		return nil
	}
	for _, column := range scan.Columns {
		if !slices.Contains(strings.Fields(table.columns), column.Name) {
			return fmt.Errorf("it reads %s.%s, which the cluster does not have; use the inputs of a model, link, term_doc or document(id, url)", scan.Table.Name, column.Name)
		}
	}
	return nil
}

func isWeightTable(table string) bool { return strings.HasPrefix(table, "cpd_") }

// provideTable creates the view that scan reads: a table of the crawl, or the locally fitted weights.
func (r *run) provideTable(scan plan.Scan) error {
	name := scan.Table.Name
	table, isCrawlTable := crawlTables[name]
	if r.providedTables[name] || isCrawlTable && table.create == nil {
		return nil
	}
	r.providedTables[name] = true
	if isCrawlTable {
		return table.create(r, name)
	}
	return r.uploadWeights(scan.Table)
}

func (r *run) uploadWeights(table *check.Table) error {
	var names, definitions []string
	for _, column := range table.Columns {
		sqlType := " DOUBLE"
		if column.Affinity == check.TextAffinity {
			sqlType = " STRING"
		}
		names, definitions = append(names, host.QuoteIdentifier(column.Name)), append(definitions, dialect.Spark.Quote(column.Name)+sqlType)
	}
	if err := r.uploadRows(table.Name+"_rows", strings.Join(definitions, ", "), "SELECT "+strings.Join(names, ", ")+" FROM "+host.QuoteIdentifier(table.Name)); err != nil {
		return err
	}
	return r.Store(table.Name, "SELECT * FROM "+table.Name+"_rows")
}

// uploadRows creates view from the result of sql in the scratch database. schema has the name and type of each column.
func (r *run) uploadRows(view, schema, sql string) error {
	var names []string
	for definition := range strings.SplitSeq(schema, ", ") {
		names = append(names, strings.Trim(strings.Fields(definition)[0], "`"))
	}
	return r.Upload(view, schema, func(rows *json.Encoder) error {
		object := map[string]any{}
		return r.task.DB.Query(sql, nil, func(row []value.Value) error {
			for i, cell := range row {
				switch {
				case cell.IsNull():
					delete(object, names[i])
				case cell.IsNumber():
					object[names[i]] = cell.Real()
				default:
					object[names[i]] = cell.String()
				}
			}
			return rows.Encode(object)
		})
	})
}

// uploadDuplicateWeights creates the view name from the scratch database's probrel_duplicate. The ids differ there, so rows are matched by URL.
func (r *run) uploadDuplicateWeights(name string) error {
	const sql = "SELECT url, duplicate.weight FROM {probrel_duplicate} AS duplicate JOIN {document} ON id = duplicate.doc"
	if err := r.uploadRows(name+"_rows", "url STRING, weight DOUBLE", sql); err != nil {
		return err
	}
	return r.Store(name, fmt.Sprintf("SELECT %s AS task, id AS doc, weight FROM %s_rows JOIN document USING (url)", quoteLiteral(r.task.Name), name))
}

// storeStems creates the view name from countsSQL. It stems each distinct term once, and sums the column n by stem.
func (r *run) storeStems(name, countsSQL string) error {
	distinctTermsSQL := "SELECT to_json(struct(term)) FROM (SELECT DISTINCT term FROM (" + countsSQL + "))"
	if err := r.runWorkerStep(name+"_stems", "stem", distinctTermsSQL, "term STRING, stem STRING"); err != nil {
		return err
	}
	return r.Store(name, fmt.Sprintf("SELECT * EXCEPT (term, stem, n), stem AS term, sum(n) AS n FROM (%s) JOIN %s_stems USING (term) GROUP BY ALL", countsSQL, name))
}

func (w *worker) stemTerms() error {
	return submit.ReadJSON(w.in, func(row map[string]string) error {
		row["stem"] = terms.Stem(row["term"])
		return w.out.Encode(row)
	})
}
