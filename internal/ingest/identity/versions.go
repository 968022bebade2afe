package identity

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/probrel/probrel/internal/index/mail"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// openSource finds the source that the input is a version of, or creates one, given the first records of the input.
func (r *generatedResolver) openSource(candidates []*candidate) (err error) {
	r.storedKeys, r.lastNumbers = map[string]string{}, map[string]int{}
	r.source = &storedSource{keyPrefix: r.KeyPrefix}
	if !r.isFirst {
		if err := r.selectSource(candidates); err != nil {
			return err
		}
	}
	r.byRecord, r.byContent = pageQueues{}, pageQueues{}
	for _, page := range r.pages {
		contentOnly := digests{content: page.digests.content}
		r.byRecord[page.digests] = append(r.byRecord[page.digests], page)
		r.byContent[contentOnly] = append(r.byContent[contentOnly], page)
	}
	r.registerSource(r.source, r.location, true)
	return nil
}

// selectSource sets r.source and r.pages to the source with the path of the input, or else to the related source
// that shares the most content with it, if that is over half of the smaller of the two. Otherwise the source is new.
func (r *generatedResolver) selectSource(candidates []*candidate) (err error) {
	sources, samePath := r.listSources(r.location, true)
	if samePath != nil && r.acceptsPrefix(samePath) {
		r.source = samePath
		r.pages, err = r.loadPages(samePath, candidates)
		return err
	}
	sources = r.appendKeyOwners(sources, candidates)
	contents, bestCount := map[int64]bool{}, 0
	for _, c := range candidates {
		contents[c.digests.content] = true
	}
	// The last source is the new one, whose pages are those without a recorded source.
	for _, other := range append(sources, r.source) {
		pages, err := r.loadPages(other, candidates)
		if err != nil {
			return err
		}
		if count, isMajority := countSharedContents(contents, pages); r.acceptsPrefix(other) && isMajority && count > bestCount {
			r.source, r.pages, bestCount = other, pages, count
		}
	}
	if bestCount > 0 {
		return nil
	}
	return r.selectPrefix(candidates)
}

// acceptsPrefix reports whether the prefix of other is compatible with --key-prefix.
func (r *generatedResolver) acceptsPrefix(other *storedSource) bool {
	return strings.HasSuffix(other.keyPrefix, r.KeyPrefix)
}

// countSharedContents counts the digests in contents that one of pages has, and reports whether they are
// more than half of the distinct contents of either side.
func countSharedContents(contents map[int64]bool, pages []*storedPage) (count int, isMajority bool) {
	stored := map[int64]bool{}
	for _, page := range pages {
		if digest := page.digests.content; !stored[digest] {
			stored[digest] = true
			if contents[digest] {
				count++
			}
		}
	}
	return count, 2*count > min(len(contents), len(stored))
}

// appendKeyOwners appends to sources those that own a key of candidates, as for a renamed archive.
func (r *generatedResolver) appendKeyOwners(sources []*storedSource, candidates []*candidate) []*storedSource {
	for _, c := range candidates {
		if page := r.byKey[r.KeyPrefix+c.page.URL]; page != nil && page.owner.byContent && !slices.Contains(sources, page.owner) {
			sources = append(sources, page.owner)
		}
	}
	return sources
}

// selectPrefix sets the key prefix of a new source, so that no key of candidates is in use.
func (r *generatedResolver) selectPrefix(candidates []*candidate) error {
	collision, err := r.findUsedKey(candidates)
	if err != nil || collision == "" {
		return err
	}
	parentName := ""
	if r.path != "" {
		parentName = r.getParent().name
	}
	for prefix := range generatePrefixes(parentName) {
		r.source.keyPrefix = prefix + r.KeyPrefix
		if usedKey, err := r.findUsedKey(candidates); err != nil || usedKey == "" {
			r.warnAboutPrefix(collision, prefix+collision, "")
			return err
		}
	}
	return nil
}

// findUsedKey returns the first key of candidates that is in use under the prefix of r.source, or "".
func (r *generatedResolver) findUsedKey(candidates []*candidate) (string, error) {
	for _, c := range candidates {
		key := r.source.keyPrefix + c.page.URL
		if isUsed, err := r.isKeyUsed(key); err != nil || isUsed {
			return key, err
		}
	}
	return "", nil
}

// loadPages returns the pages of stored, and the pages without a recorded source that have keys like those of
// candidates. Those were imported in format 1, or inserted by another tool.
func (r *generatedResolver) loadPages(stored *storedSource, candidates []*candidate) (pages []*storedPage, err error) {
	for _, page := range stored.pages {
		if page.owner == stored {
			pages = append(pages, &storedPage{key: page.key, digests: page.digests})
		}
	}
	if r.wasEmpty {
		return pages, nil
	}
	const sql = "SELECT url FROM {document} WHERE url >= ?1 AND url < ?1 || char(0x10ffff) ORDER BY id"
	scopes := r.listKeyScopes(candidates)
	getDigestsByID := sync.OnceValue(func() map[string]int64 { return indexDigestsByMessageID(candidates) })
	for i := 0; i < len(scopes) && err == nil; i++ {
		err = r.db.Query(sql, []value.Value{value.Text(stored.keyPrefix + scopes[i])}, func(row []value.Value) error {
			key := row[0].String()
			if r.byKey[key] != nil {
				return nil
			}
			content, _, err := ReadContent(r.db, key)
			// An earlier version of probrel may have decoded a message differently.
			thread, _ := mail.ParseThread(content.Text)
			digest := cmp.Or(getDigestsByID()[thread.ID], content.computeDigest())
			pages = append(pages, &storedPage{key: key, digests: digests{content: digest}})
			return err
		})
	}
	return pages, err
}

// indexDigestsByMessageID returns the content digest of each message among candidates that has a Message-ID.
func indexDigestsByMessageID(candidates []*candidate) map[string]int64 {
	digestsByID := map[string]int64{}
	for _, c := range candidates {
		if thread, _ := mail.ParseThread(NewContent(*c.page).Text); thread.ID != "" {
			digestsByID[thread.ID] = c.digests.content
		}
	}
	return digestsByID
}

// listKeyScopes returns the distinct prefixes that the keys of the input have in every version:
// the stem of the numbered keys of a file, or else the top-level directory.
func (r *generatedResolver) listKeyScopes(candidates []*candidate) []string {
	var scopes []string
	for _, c := range candidates {
		scope := c.page.URL
		if stem, number := splitNumber(scope); number > 0 && !r.isDirectory {
			scope = stem + ":"
		} else if slash := strings.IndexByte(scope, '/'); slash >= 0 {
			scope = scope[:slash+1]
		}
		if len(scopes) == 0 || scopes[len(scopes)-1] != scope {
			scopes = append(scopes, scope)
		}
	}
	slices.Sort(scopes)
	return slices.CompactFunc(scopes, func(later, earlier string) bool { return strings.HasPrefix(later, earlier) })
}
