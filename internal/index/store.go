package index

import (
	"github.com/probrel/probrel/internal/memory"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// pageTables are the tables with a row for each page.
type pageTables struct{ page, length, vector, extraVector, htmlLink *host.Inserter }

func newPageTables(db *schema.DB) pageTables {
	return pageTables{
		page:        db.NewInserter("INSERT INTO {probrel_page}", 4),
		length:      db.NewInserter("INSERT INTO {probrel_length}", 2),
		vector:      db.NewInserter("INSERT INTO {probrel_vector} (doc, body, title, url, sender, recipients)", 1+int(Anchor)),
		extraVector: newExtraVectorInserter(db),
		htmlLink:    db.NewInserter("INSERT INTO {probrel_html_link}", 2),
	}
}

func (t pageTables) flush() error {
	return host.Flush(t.page, t.length, t.vector, t.extraVector, t.htmlLink)
}

func (u *update) storePage(p *analysedPage, tables pageTables, inverted *inverter) error {
	doc, counts := value.Int(p.doc), p.internTerms(u.vocabulary)
	vectors := [1 + Anchor]value.Value{doc}
	for field := range Anchor {
		vectors[1+field] = packVector(&u.out, counts[field])
	}
	vectors[1+Body] = u.bodies.put(p.doc, vectors[1+Body])
	length := int64(0)
	for _, count := range counts[Body] {
		length += int64(count.N)
	}
	var address value.Value
	if p.address != p.source.URL {
		address = value.Text(p.address)
	}
	if err := tables.page.Add(doc, value.Text(p.source.URL), address, value.Int(inverted.segment)); err != nil {
		return err
	}
	if err := tables.length.Add(doc, value.Int(length)); err != nil {
		return err
	}
	if err := tables.vector.Add(vectors[:]...); err != nil {
		return err
	}
	if err := storeExtraVectors(tables.extraVector, p.doc, &counts, &u.out); err != nil {
		return err
	}
	if len(p.links.Outlinks) > 0 {
		u.withLinks = append(u.withLinks, p.doc)
		if err := tables.htmlLink.Add(doc, p.internLinks(u.vocabulary).pack(&u.out)); err != nil {
			return err
		}
	}
	return inverted.add(p.doc, counts[Body], vectors[1+Body])
}

// bodyCacheBytes limits the size of the packed bodies that are cached for computing link strengths.
const bodyCacheBytes = 768 << 20

// bodyCache caches the packed Body vectors of pages.
type bodyCache struct {
	packed map[int64]value.Value
	pool   memory.Pool
	bytes  int
}

// put caches a copy of body unless the cache is full, and returns the value that the caller should use.
func (c *bodyCache) put(doc int64, body value.Value) value.Value {
	if c.bytes >= bodyCacheBytes {
		return body
	}
	if c.packed == nil {
		c.packed = map[int64]value.Value{}
	}
	if !body.IsNull() {
		body = value.Blob(c.pool.Clone(body.String()))
	}
	c.packed[doc], c.bytes = body, c.bytes+len(body.String())
	return body
}

// get returns the packed body of each of docs.
func (c *bodyCache) get(db *schema.DB, docs []int64) ([]value.Value, error) {
	bodies := make([]value.Value, len(docs))
	var missing []int64
	var missingIndexes []int
	for i, doc := range docs {
		body, isCached := c.packed[doc]
		bodies[i] = body
		if !isCached {
			missing, missingIndexes = append(missing, doc), append(missingIndexes, i)
		}
	}
	return bodies, runForEachDoc(db, "SELECT body FROM {probrel_vector} WHERE doc = ?", missing, func(i int, row []value.Value) error {
		bodies[missingIndexes[i]] = row[0]
		c.put(missing[i], row[0])
		return nil
	})
}
