package site

import (
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/internal/tensor"
)

// Rows is Profiles with its terms as text, so that it does not depend on the index.
type Rows struct {
	boilerplate []boilerplateRow
	markupSites []string
	links       []linkRow
}

type linkRow struct {
	RepeatedLink
	terms string
}

type boilerplateRow struct {
	site, term string
	field      index.Field
	count      float32
}

// ToRows resolves the term ids of p with reader.
func (p Profiles) ToRows(reader *index.Reader) (Rows, error) {
	rows := Rows{markupSites: p.MarkupSites}
	for _, name := range slices.Sorted(maps.Keys(p.Boilerplate)) {
		for field, counts := range p.Boilerplate[name] {
			for _, count := range counts {
				term, err := reader.ReadTermText(count.Index)
				if err != nil {
					return Rows{}, err
				}
				rows.boilerplate = append(rows.boilerplate, boilerplateRow{name, term, index.Field(field), count.Value})
			}
		}
	}
	for _, link := range p.Links {
		texts := make([]string, len(link.Terms))
		for i, term := range link.Terms {
			text, err := reader.ReadTermText(term)
			if err != nil {
				return Rows{}, err
			}
			texts[i] = text
		}
		slices.Sort(texts)
		rows.links = append(rows.links, linkRow{link, strings.Join(texts, " ")})
	}
	return rows, nil
}

// Store writes r as the profiles of a task that has none.
func (r Rows) Store(task model.Task) (err error) {
	boilerplate, sites := task.DB.NewInserter("INSERT INTO {probrel_boilerplate}", 5), task.DB.NewInserter("INSERT INTO {probrel_markup_site}", 3)
	for _, row := range r.boilerplate {
		field := value.Text(index.FieldNames[row.field])
		if err := boilerplate.Add(value.Text(task.Name), value.Text(row.site), field, value.Text(row.term), value.Int(int64(row.count))); err != nil {
			return err
		}
	}
	for position, name := range r.markupSites {
		if err := sites.Add(value.Text(task.Name), value.Int(int64(position)), value.Text(name)); err != nil {
			return err
		}
	}
	for _, link := range r.links {
		const sql = "INSERT INTO {probrel_repeated_link} SELECT ?, url, ?, ? FROM {document} WHERE id = ?"
		if err := task.DB.Exec(sql, value.Text(task.Name), value.Int(int64(link.WordCount)), value.Text(link.terms), value.Int(link.Destination)); err != nil {
			return err
		}
	}
	return host.Flush(boilerplate, sites)
}

// Delete removes the profiles of task.
func Delete(task model.Task) error {
	for _, table := range []string{"{probrel_boilerplate}", "{probrel_markup_site}", "{probrel_repeated_link}"} {
		if err := task.DB.Exec("DELETE FROM "+table+" WHERE task = ?", value.Text(task.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Load reads the profiles of task. findTerm returns the id of a term, or false to omit it.
func Load(task model.Task, findTerm func(term []byte) (uint32, bool)) (Profiles, error) {
	p, key := Profiles{Boilerplate: map[string]*Boilerplate{}}, []value.Value{value.Text(task.Name)}
	if !task.DB.HasTable("probrel_boilerplate") {
		return p, nil
	}
	err := task.DB.Query("SELECT site, field, term, n FROM {probrel_boilerplate} WHERE task = ?", key, func(row []value.Value) error {
		name, field := row[0].String(), slices.Index(index.FieldNames[:], row[1].String())
		term, found := findTerm([]byte(row[2].String()))
		if !found || field < 0 {
			return nil
		}
		if p.Boilerplate[name] == nil {
			p.Boilerplate[name] = new(Boilerplate)
		}
		p.Boilerplate[name][field] = append(p.Boilerplate[name][field], tensor.Entry{Index: int32(term), Value: float32(row[3].Real())})
		return nil
	})
	if err != nil {
		return p, err
	}
	for _, boilerplate := range p.Boilerplate {
		for _, counts := range boilerplate {
			sortByTerm(counts)
		}
	}
	err = task.DB.Query("SELECT site FROM {probrel_markup_site} WHERE task = ? ORDER BY position", key, func(row []value.Value) error {
		p.MarkupSites = append(p.MarkupSites, row[0].String())
		return nil
	})
	if err != nil {
		return p, err
	}
	p.Links, err = loadLinks(task, findTerm)
	return p, err
}

func loadLinks(task model.Task, findTerm func(term []byte) (uint32, bool)) (links []RepeatedLink, err error) {
	const sql = `SELECT page.id, repeated.word_count, repeated.terms
		FROM {probrel_repeated_link} AS repeated CROSS JOIN {document} AS page USING (url) WHERE repeated.task = ?`
	err = task.DB.Query(sql, []value.Value{value.Text(task.Name)}, func(row []value.Value) error {
		link := RepeatedLink{Destination: row[0].Int(), WordCount: int(row[1].Int())}
		for text := range strings.FieldsSeq(row[2].String()) {
			if term, found := findTerm([]byte(text)); found {
				link.Terms = append(link.Terms, int32(term))
			}
		}
		links = append(links, link)
		return nil
	})
	return links, err
}
