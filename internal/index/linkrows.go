package index

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/progress"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// linksPerBatch is the approximate number of links in memory at once.
const linksPerBatch = 16 << 10

// externalStrength is recorded for a link whose strength another tool set. It is outside the range of prob_rel.
const externalStrength = -1

func (l *linker) updateLinks() error {
	docs := unionSortedIDs(l.visited, slices.Collect(maps.Keys(l.restated)), slices.Collect(maps.Keys(l.reresolved)))
	docs = slices.DeleteFunc(docs, func(doc int64) bool {
		_, exists := l.position(doc)
		return !exists
	})
	reader, counters := l.newOriginReader(), make([]terms.Counter, parallel.WorkerCount())
	var batch []*origin
	size := 0
	for i, doc := range docs {
		o, err := reader.read(doc)
		if err != nil {
			return err
		}
		batch, size = append(batch, o), size+o.estimateLinkCount()
		if size < linksPerBatch && i < len(docs)-1 {
			continue
		}
		progress.Report("computing link strengths", int64(i), int64(len(docs)))
		if err := l.computeBatch(batch, counters); err != nil {
			return err
		}
		if err := l.writeOrigins(batch); err != nil {
			return err
		}
		batch, size = nil, 0
	}
	return nil
}

// estimateLinkCount estimates the number of links of o without unpacking them.
func (o *origin) estimateLinkCount() int {
	const bytesPerLink = 64
	return 1 + len(o.files) + len(o.rows) + len(o.html.String())/bytesPerLink
}

// originReader reads the stored link data of a page.
type originReader struct {
	*linker
	storedSQL, rowsSQL, filesSQL string
}

func (l *linker) newOriginReader() originReader {
	return originReader{l,
		l.db.ExpandSQL(`SELECT (SELECT links FROM {probrel_html_link} WHERE doc = ?1), written, unsettled
			FROM (SELECT 1) LEFT JOIN {probrel_outlink} ON doc = ?1`),
		l.db.ExpandSQL("SELECT destination, internal_coherence, external_coherence, prob_rel FROM {link} WHERE origin = ?"),
		l.db.ExpandSQL("SELECT destination, anchor, prob_rel FROM {probrel_file_link} WHERE origin = ?"),
	}
}

func (r originReader) read(doc int64) (*origin, error) {
	key := []value.Value{value.Int(doc)}
	stored, err := host.QueryRow(r.db.Conn, r.storedSQL, key...)
	if err != nil {
		return nil, err
	}
	o := &origin{doc: doc, html: stored[0], record: stored[1], storedInexactTargets: stored[2]}
	err = host.Query(r.db.Conn, r.rowsSQL, key, func(row []value.Value) error {
		o.rows = append(o.rows, linkRow{row[0].Int(), row[1], row[2], row[3]})
		return nil
	})
	if err != nil {
		return nil, err
	}
	index, _ := r.position(doc)
	for _, url := range append([]string{r.addresses.URLs[index]}, r.aliases[doc]...) {
		err := host.Query(r.db.Conn, r.filesSQL, []value.Value{value.Text(url)}, func(row []value.Value) error {
			o.files = append(o.files, fileLink{row[0].String(), row[1].String(), row[2]})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (l *linker) writeOrigins(batch []*origin) error {
	// An upsert, unlike REPLACE, preserves the columns that an application has added.
	rows := host.NewInserter(l.db.Conn, l.db.ExpandSQL("INSERT INTO {link} (origin, destination, internal_coherence, external_coherence, prob_rel)"), 5,
		`ON CONFLICT (origin, destination) DO UPDATE SET internal_coherence = excluded.internal_coherence,
		external_coherence = excluded.external_coherence, prob_rel = excluded.prob_rel`)
	records := l.db.NewInserter("INSERT OR REPLACE INTO {probrel_outlink}", 4)
	var links []linkRecord
	for _, o := range batch {
		links = links[:0]
		for _, p := range o.pairs {
			if err := l.writePair(p, rows); err != nil {
				return err
			}
			links = p.appendRecord(links)
		}
		record := packLinkRecords(&l.out, links)
		if record == o.record && o.inexactTargets == o.storedInexactTargets {
			continue
		}
		if err := records.Add(value.Int(o.doc), value.Int(o.unresolvedCount), o.inexactTargets, record); err != nil {
			return err
		}
	}
	if err := host.Flush(rows, records); err != nil {
		return err
	}
	return l.indexNewTargets(batch)
}

func (l *linker) writePair(p *pair, rows *host.Inserter) error {
	origin, destination := value.Int(p.origin.doc), value.Int(p.destination)
	switch {
	case p.action == actionDelete:
		return l.db.Exec("DELETE FROM {link} WHERE origin = ? AND destination = ?", origin, destination)
	case p.action == actionCompute && (p.row == nil || *p.row != p.linkRow):
		l.summary.Links++
		return rows.Add(origin, destination, p.internal, p.external, p.strength)
	}
	return nil
}

func (p *pair) appendRecord(links []linkRecord) []linkRecord {
	switch {
	case p.action == actionCompute:
		return append(links, linkRecord{p.destination, p.strength.Real(), p.isExternal(), mergeCounts(p.anchor)})
	case p.action == actionKeepExternal && p.declared:
		return append(links, linkRecord{p.destination, externalStrength, p.isExternal(), mergeCounts(p.anchor)})
	case p.action == actionNone && p.record != nil:
		return append(links, *p.record)
	}
	return links
}
