package index

import (
	"maps"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// resolveOrigins resolves each origin in probrel_file_link that is new, or whose page may have changed.
func (l *linker) resolveOrigins() error {
	inexactOrigins := map[string]value.Value{}
	err := l.db.Query("SELECT url, doc FROM {probrel_loose_origin}", nil, func(row []value.Value) error {
		inexactOrigins[row[0].String()] = row[1]
		return nil
	})
	if err != nil {
		return err
	}
	pendingURLs := slices.AppendSeq(slices.Clone(l.renamedURLs), maps.Values(l.deletedURLs))
	pendingURLs = slices.AppendSeq(pendingURLs, maps.Keys(inexactOrigins))
	err = l.db.Query("SELECT url FROM {probrel_changed_origin}", nil, func(row []value.Value) error {
		resolved := l.addresses.resolveDoc(row[0].String())
		if resolved.found {
			l.restated[resolved.doc] = true
		}
		if !resolved.exact {
			pendingURLs = append(pendingURLs, row[0].String())
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(pendingURLs)
	l.aliases = map[int64][]string{}
	for _, url := range slices.Compact(pendingURLs) {
		if err := l.resolveOrigin(url, inexactOrigins); err != nil {
			return err
		}
	}
	return l.db.Exec("DELETE FROM {probrel_changed_origin}")
}

func (l *linker) resolveOrigin(url string, inexactOrigins map[string]value.Value) error {
	previousDoc, wasInexact := inexactOrigins[url]
	resolved := l.addresses.resolveDoc(url)
	var currentDoc value.Value
	if resolved.found {
		currentDoc = value.Int(resolved.doc)
	}
	if resolved.found && !resolved.exact {
		l.aliases[resolved.doc] = append(l.aliases[resolved.doc], url)
	}
	if wasInexact && previousDoc == currentDoc && !resolved.exact {
		return nil
	}
	for _, doc := range []value.Value{previousDoc, currentDoc} {
		if !doc.IsNull() {
			l.reresolved[doc.Int()] = true
		}
	}
	if resolved.exact {
		return l.db.Exec("DELETE FROM {probrel_loose_origin} WHERE url = ?", value.Text(url))
	}
	return l.db.Exec(`INSERT OR REPLACE INTO {probrel_loose_origin}
		SELECT ?1, ?2 WHERE ?3 OR EXISTS (SELECT 1 FROM {probrel_file_link} WHERE origin = ?1)`, value.Text(url), currentDoc, value.Bool(wasInexact))
}
