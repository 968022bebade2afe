package identity

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// minMatchesPerConflict is the ratio of unchanged to replaced pages at which a directory with
// another name is accepted as a new version of an earlier one.
const minMatchesPerConflict = 9

// localResolver resolves ids and file paths. A key updates a page of the same source. It updates a page of another
// source only if the contents show that the input is a new version of that source. Otherwise a file path gets
// a prefix. An id is the user's own key, which other files refer to, so a conflicting id is an error.
type localResolver struct {
	*input
	// source is nil until the first page.
	source *storedSource
	// keyRoot is the record.Page.KeyRoot of the input, which source.keyPrefix replaces.
	keyRoot string
	isPath  bool
	// at is the location of source, and namesakes are the earlier sources with the same name.
	at        location
	namesakes []*storedSource
	// counts contains the collisions so far, by the id of the other source.
	counts map[int64]collisionCounts
	// movedKeys contains the stored key of each path that conflicts in spite of source.keyPrefix.
	movedKeys     map[string]string
	reassignments reassignmentDetector
}

// collision is a page of the input whose key belongs to a page of another source.
type collision struct {
	page *record.Page
	// owner is the id of that source, or 0 if none is recorded.
	owner int64
	// isMatch is true if the two contents are near duplicates. Otherwise the pages conflict.
	isMatch bool
}

type collisionCounts struct{ matchCount, conflictCount int }

// countByOwner adds collisions to counts.
func countByOwner(collisions []collision, counts map[int64]collisionCounts) map[int64]collisionCounts {
	for _, c := range collisions {
		count := counts[c.owner]
		if c.isMatch {
			count.matchCount++
		} else {
			count.conflictCount++
		}
		counts[c.owner] = count
	}
	return counts
}

func (c collisionCounts) isMostlyUnchanged() bool { return c.matchCount > c.conflictCount }

func (r *localResolver) resolveKey(key string) string {
	if storedKey, found := r.movedKeys[key]; found {
		return storedKey
	}
	return r.source.keyPrefix + strings.TrimPrefix(key, r.keyRoot)
}

// resolvePages replaces the URL of each of pages with its stored key, and records its source.
func (r *localResolver) resolvePages(pages []*record.Page) error {
	if len(pages) == 0 {
		return nil
	}
	if r.source == nil {
		if err := r.openSource(pages); err != nil {
			return err
		}
	}
	if err := r.resolveConflicts(pages); err != nil {
		return err
	}
	for _, page := range pages {
		page.URL = r.resolveKey(page.URL)
		contentDigest := NewContent(*page).computeDigest()
		if !r.wasEmpty && !r.isPath && !r.Update {
			if err := r.reassignments.addPage(r.input, r.source, page, contentDigest); err != nil {
				return err
			}
		}
		r.registerPage(r.source, page.URL, digests{content: contentDigest})
	}
	return nil
}

// openSource finds or creates the source of the input, given its first pages.
func (r *localResolver) openSource(pages []*record.Page) (err error) {
	first := pages[0]
	r.keyRoot, r.isPath, r.at = strings.Clone(first.KeyRoot), first.KeyKind == record.PathKey, r.location
	r.movedKeys, r.counts = map[string]string{}, map[int64]collisionCounts{}
	// A single HTML file belongs to the source of its directory.
	if r.isPath && r.path != "" && !r.isDirectory && first.URL == r.keyRoot+r.name {
		r.at = r.getParent()
	}
	namesakes, samePath := r.listSources(r.at, false)
	r.source, r.namesakes = cmp.Or(samePath, &storedSource{}), namesakes
	switch {
	case r.KeyPrefix != "" || r.isFirst:
		r.source.keyPrefix = r.KeyPrefix + r.keyRoot
	case samePath == nil:
		r.source.keyPrefix, err = r.selectPrefix(pages)
		if err != nil {
			return err
		}
	}
	r.registerSource(r.source, r.at, false)
	return nil
}

// selectPrefix returns the key prefix for a source with a new path. That is the prefix of a namesake that
// it is a version of, or else the default prefix, unless paths conflict under that one.
func (r *localResolver) selectPrefix(pages []*record.Page) (string, error) {
	isTried := map[string]bool{r.keyRoot: true}
	for _, namesake := range r.namesakes {
		if isTried[namesake.keyPrefix] {
			continue
		}
		isTried[namesake.keyPrefix] = true
		collisions, err := r.findCollisions(pages, namesake.keyPrefix)
		if err != nil || isVersionOfAnyOwner(collisions) {
			return namesake.keyPrefix, err
		}
	}
	if !r.isPath || r.Update {
		return r.keyRoot, nil
	}
	collisions, err := r.findCollisions(pages, r.keyRoot)
	if err != nil || len(collisions) == 0 || isVersionOfAnyOwner(collisions) {
		return r.keyRoot, err
	}
	prefix, err := r.findFreePrefix(pages)
	key := collisions[0].page.URL
	r.warnAboutPrefix(key, prefix+strings.TrimPrefix(key, r.keyRoot), "; to update the earlier pages instead, use --update")
	return prefix, err
}

func isVersionOfAnyOwner(collisions []collision) bool {
	counts := countByOwner(collisions, map[int64]collisionCounts{})
	return slices.ContainsFunc(slices.Collect(maps.Values(counts)), collisionCounts.isMostlyUnchanged)
}

// findFreePrefix returns a prefix under which none of pages conflicts.
func (r *localResolver) findFreePrefix(pages []*record.Page) (prefix string, err error) {
	var names []string
	if r.at.path != "" {
		names = []string{r.at.name, filepath.Join(r.at.getParent().name, r.at.name)}
	}
	for prefix = range generatePrefixes(names...) {
		var collisions []collision
		collisions, err = r.findCollisions(pages, prefix)
		if err != nil || !slices.ContainsFunc(collisions, func(c collision) bool { return !c.isMatch }) {
			break
		}
	}
	return prefix, err
}

// resolveConflicts handles the pages that would replace different content of another source.
func (r *localResolver) resolveConflicts(pages []*record.Page) error {
	if r.isFirst || r.Update {
		return nil
	}
	collisions, err := r.findCollisions(pages, r.source.keyPrefix)
	if err != nil {
		return err
	}
	countByOwner(collisions, r.counts)
	for _, c := range collisions {
		if c.isMatch || r.isVersionOf(c.owner) {
			continue
		}
		if !r.isPath || r.counts[c.owner].isMostlyUnchanged() {
			return r.newConflictError(r.resolveKey(c.page.URL))
		}
		prefix, err := r.findFreePrefix([]*record.Page{c.page})
		if err != nil {
			return err
		}
		r.movedKeys[strings.Clone(c.page.URL)] = prefix + strings.TrimPrefix(c.page.URL, r.keyRoot)
		if len(r.movedKeys) == 1 {
			r.warnAboutPrefix(c.page.URL, r.resolveKey(c.page.URL), "")
		}
	}
	return nil
}

// isVersionOf reports whether the input is a new version of the source owner. Two sites may share some
// identical pages, so a directory with another name requires more evidence.
func (r *localResolver) isVersionOf(owner int64) bool {
	counts := r.counts[owner]
	isNamesake := slices.ContainsFunc(r.namesakes, func(namesake *storedSource) bool { return namesake.id == owner })
	if r.isPath && owner != 0 && !isNamesake {
		return counts.matchCount >= minMatchesPerConflict*counts.conflictCount
	}
	return counts.isMostlyUnchanged()
}

func (r *localResolver) newConflictError(key string) error {
	path := ""
	if registered := r.byKey[key]; registered != nil {
		path = registered.owner.path
	}
	return fmt.Errorf("%s: the key %.100q already identifies a different page, from %s; to keep both, import this input separately with --key-prefix %s/; "+
		"to replace the earlier pages and keep their labels, use --update",
		r.displayPath, key, cmp.Or(path, "an earlier import"), strings.TrimSuffix(r.name, filepath.Ext(r.name)))
}

// findCollisions compares each of pages with the page of another source that has its key under prefix.
// A deleted page counts while it has a label, which would otherwise apply to the new content.
// Pages with no column in common, as when titles and texts are in separate files, do not collide.
func (r *localResolver) findCollisions(pages []*record.Page, prefix string) (collisions []collision, err error) {
	for _, page := range pages {
		key := prefix + strings.TrimPrefix(page.URL, r.keyRoot)
		registered := r.byKey[key]
		if registered == nil && r.wasEmpty || registered != nil && registered.owner == r.source {
			continue
		}
		isMatch, isComparable, err := r.compareWithStored(NewContent(*page), key)
		if err != nil {
			return nil, err
		}
		c := collision{page: page, isMatch: isMatch}
		if registered != nil {
			c.owner = registered.owner.id
		}
		if isComparable {
			collisions = append(collisions, c)
		}
	}
	return collisions, nil
}

// compareWithStored compares content with the page key, or with its digest if it is deleted and has a label.
func (r *localResolver) compareWithStored(content Content, key string) (isMatch, isComparable bool, err error) {
	stored, exists, err := ReadContent(r.db, key)
	if registered := r.byKey[key]; err == nil && !exists && registered != nil {
		label, err := r.db.QueryRow("SELECT 1 FROM {label} WHERE url = ?", value.Text(key))
		return content.computeDigest() == registered.digests.content, label != nil && content != Content{}, err
	}
	isMatch, isComparable = content.compareFields(stored)
	return isMatch, isComparable, err
}
