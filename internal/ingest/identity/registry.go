package identity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/index/packed"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Registry is the content of probrel_source during one import. It is read only if an input has keys that are not URLs.
// The pages of a source are one packed value, because a row for each would slow an import of short texts by a third.
type Registry struct {
	db *schema.DB
	// wasEmpty is true if the database had neither pages nor sources before the import.
	wasEmpty bool
	// hasPages is true once the import has written a page.
	hasPages bool
	// sources is ordered by id.
	sources []*storedSource
	// byKey is nil until indexPages is called.
	byKey map[string]*registeredPage
}

// storedSource is a row of probrel_source. An id of 0 means that it is not registered yet.
type storedSource struct {
	id                    int64
	name, path, keyPrefix string
	byContent, isModified bool
	pages                 []*registeredPage
}

// registeredPage is a page that was imported from owner. It may have been deleted since.
// owner is nil after another source has become the owner of the key.
type registeredPage struct {
	key     string
	digests digests
	owner   *storedSource
}

// NewRegistry returns the Registry of db. Call Save after the last input.
func NewRegistry(db *schema.DB) (*Registry, error) {
	isUsed, err := db.QueryValue("SELECT EXISTS (SELECT 1 FROM {document}) OR EXISTS (SELECT 1 FROM {probrel_source})")
	return &Registry{db: db, wasEmpty: isUsed.Int() == 0}, err
}

// indexPages reads the stored sources and builds r.byKey, unless that has been done.
func (r *Registry) indexPages() error {
	if r.byKey != nil {
		return nil
	}
	r.byKey = map[string]*registeredPage{}
	if !r.wasEmpty {
		const sql = "SELECT source, name, path, key_prefix, by_content, pages FROM {probrel_source} ORDER BY source"
		err := r.db.Query(sql, nil, func(row []value.Value) error {
			source := &storedSource{id: row[0].Int(), name: row[1].String(), path: row[2].String(), keyPrefix: row[3].String(), byContent: row[4].Int() == 1}
			r.sources = append(r.sources, source)
			return source.unpackPages(row[5])
		})
		if err != nil {
			return err
		}
	}
	for _, source := range r.sources {
		for _, page := range source.pages {
			r.indexPage(page)
		}
	}
	return nil
}

func (r *Registry) indexPage(page *registeredPage) {
	if previous := r.byKey[page.key]; previous != nil {
		previous.owner.isModified = true
		previous.owner = nil
	}
	r.byKey[page.key] = page
}

// listSources returns the sources with the name of at, newest first, and the one that also has its path, if any.
func (r *Registry) listSources(at location, byContent bool) (sources []*storedSource, samePath *storedSource) {
	for _, source := range slices.Backward(r.sources) {
		if source.name == at.name && source.byContent == byContent {
			sources = append(sources, source)
			if samePath == nil && at.path != "" && source.path == at.path {
				samePath = source
			}
		}
	}
	return sources, samePath
}

// registerSource makes source the source at the location at, and assigns its id if it is new.
func (r *Registry) registerSource(source *storedSource, at location, byContent bool) {
	source.name, source.path, source.byContent, source.isModified = at.name, at.path, byContent, true
	if source.id != 0 {
		return
	}
	source.id = 1
	if len(r.sources) > 0 {
		source.id = r.sources[len(r.sources)-1].id + 1
	}
	r.sources = append(r.sources, source)
}

// registerPage records that the page key, with the given digests, was imported from source.
func (r *Registry) registerPage(source *storedSource, key string, pageDigests digests) {
	if page := r.byKey[key]; page != nil && page.owner == source {
		page.digests = pageDigests
		return
	}
	page := &registeredPage{key: strings.Clone(key), digests: pageDigests, owner: source}
	source.pages = append(source.pages, page)
	if r.byKey != nil {
		r.indexPage(page)
	}
}

// Save writes the modified sources, and deletes those without pages.
func (r *Registry) Save() (err error) {
	for _, source := range r.sources {
		if !source.isModified {
			continue
		}
		if pages := source.packPages(); pages.IsNull() {
			err = r.db.Exec("DELETE FROM {probrel_source} WHERE source = ?", value.Int(source.id))
		} else {
			err = r.db.Exec("INSERT OR REPLACE INTO {probrel_source} VALUES (?, ?, ?, ?, ?, ?)", value.Int(source.id),
				value.Text(source.name), value.Text(source.path), value.Bool(source.byContent), value.Text(source.keyPrefix), pages)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// packPages encodes each page as the length of the prefix that its key shares with the previous key,
// the rest of the key, and its digests. Only a source that is matched by content has record digests.
func (s *storedSource) packPages() value.Value {
	var out packed.Writer
	previousKey := ""
	for _, page := range s.pages {
		if page.owner != s {
			continue
		}
		sharedLength := 0
		for sharedLength < min(len(previousKey), len(page.key)) && previousKey[sharedLength] == page.key[sharedLength] {
			sharedLength++
		}
		out.WriteInt(int64(sharedLength))
		out.WriteText(page.key[sharedLength:])
		out.WriteInt(page.digests.content)
		if s.byContent {
			out.WriteInt(page.digests.record)
		}
		previousKey = page.key
	}
	return out.Finish()
}

func (s *storedSource) unpackPages(pages value.Value) error {
	in, key := packed.Open(pages), ""
	for in.HasMore() {
		key = key[:in.ReadIntBelow(len(key)+1)] + in.ReadText()
		page := &registeredPage{key: key, digests: digests{content: in.ReadInt()}, owner: s}
		if s.byContent {
			page.digests.record = in.ReadInt()
		}
		s.pages = append(s.pages, page)
	}
	if in.Err() != nil {
		return fmt.Errorf("the record of the source %.200q is corrupt; delete the row %d of probrel_source", s.name, s.id)
	}
	return nil
}
