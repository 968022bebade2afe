package identity

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/plural"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// generatedResolver resolves the keys of rows and messages. A record gets the key of the page of its source that has
// the same record, or else the same content, or else the content that it is an edit of. Any other record gets a key
// that has never been used.
type generatedResolver struct {
	*input
	// source is nil until the first page.
	source *storedSource
	// pages are the stored pages of source. byRecord and byContent index them by digest, in their stored order.
	pages               []*storedPage
	byRecord, byContent pageQueues
	// edits is nil until a record matches no digest.
	edits *editMatcher
	// storedKeys maps the keys of the input to the stored keys. It stays empty if input.isFirst is true.
	storedKeys map[string]string
	// lastNumbers contains the last number that was assigned or skipped for each stem of a numbered key.
	lastNumbers map[string]int
	hasNewKeys  bool
	// isRenumbered is true once a record has been stored under a number other than its position.
	isRenumbered bool
}

// storedPage is a page that an earlier import read from the same source. It may have been deleted since.
type storedPage struct {
	key       string
	digests   digests
	isMatched bool
}

type digests struct{ content, record int64 }

// pageQueues contains stored pages by digest.
type pageQueues map[digests][]*storedPage

// popUnmatched marks the first unmatched page with digest as matched, and returns it, or nil if there is none.
func (q pageQueues) popUnmatched(digest digests) *storedPage {
	for len(q[digest]) > 0 {
		page := q[digest][0]
		q[digest] = q[digest][1:]
		if !page.isMatched {
			page.isMatched = true
			return page
		}
	}
	return nil
}

// candidate is a record of the input, and the stored page that it matches, if any.
type candidate struct {
	page    *record.Page
	digests digests
	match   *storedPage
}

// resolvePages replaces the URL of each of pages with its stored key, and records its source. Unless isLast is true,
// it may postpone pages without an exact match, because a later record may be a better match for a stored page.
func (r *generatedResolver) resolvePages(pages []*record.Page, isLast bool) (postponed []*record.Page, err error) {
	if len(pages) == 0 {
		return nil, nil
	}
	candidates := make([]*candidate, len(pages))
	for i, page := range pages {
		candidates[i] = &candidate{page: page, digests: computeDigests(*page)}
	}
	if r.source == nil {
		if err := r.openSource(candidates); err != nil {
			return nil, err
		}
	}
	unmatchedSize := 0
	for _, c := range candidates {
		c.match = r.byRecord.popUnmatched(c.digests)
		if c.match == nil && len(r.pages) > 0 {
			postponed, unmatchedSize = append(postponed, c.page), unmatchedSize+c.page.Size()+pageOverheadBytes
		}
	}
	if !isLast && len(postponed) > 0 && unmatchedSize < windowBytes/2 {
		return postponed, r.assignKeys(slices.DeleteFunc(candidates, func(c *candidate) bool { return c.match == nil }))
	}
	if err := r.matchChangedRecords(candidates); err != nil {
		return nil, err
	}
	return nil, r.assignKeys(candidates)
}

// matchChangedRecords matches the unmatched candidates by their content, and then as edits.
func (r *generatedResolver) matchChangedRecords(candidates []*candidate) (err error) {
	var unmatched []*candidate
	for _, c := range candidates {
		if c.match == nil {
			c.match = r.byContent.popUnmatched(digests{content: c.digests.content})
		}
		if c.match == nil {
			unmatched = append(unmatched, c)
		}
	}
	if len(unmatched) == 0 || !slices.ContainsFunc(r.pages, func(page *storedPage) bool { return !page.isMatched }) {
		return nil
	}
	if r.edits == nil {
		r.edits, err = newEditMatcher(r.db, r.pages)
		if err != nil {
			return err
		}
	}
	r.edits.matchCandidates(unmatched)
	return nil
}

func (r *generatedResolver) assignKeys(candidates []*candidate) (err error) {
	for _, c := range candidates {
		key := r.source.keyPrefix + c.page.URL
		if c.match != nil {
			key = c.match.key
		} else if !r.isFirst {
			key, err = r.allocateKey(key)
			if err != nil {
				return err
			}
		}
		if !r.isFirst {
			r.storedKeys[strings.Clone(c.page.URL)] = key
			r.warnIfRenumbered(c.page.URL, key)
		}
		c.page.URL = key
		r.registerPage(r.source, key, c.digests)
	}
	return nil
}

// allocateKey returns key if it has never been used, and otherwise its stem with the next unused number.
func (r *generatedResolver) allocateKey(key string) (string, error) {
	stem, number := splitNumber(key)
	for {
		isUsed, err := r.isKeyUsed(key)
		if err != nil {
			return "", err
		}
		if !isUsed {
			r.hasNewKeys = true
			return strings.Clone(key), nil
		}
		number = max(number, r.lastNumbers[stem], 1) + 1
		r.lastNumbers[stem] = number
		key = stem + ":" + strconv.Itoa(number)
	}
}

func (r *generatedResolver) isKeyUsed(key string) (bool, error) {
	if isRegistered := r.byKey[key] != nil; isRegistered || r.wasEmpty {
		return isRegistered, nil
	}
	row, err := r.db.QueryRow("SELECT 1 FROM {document} WHERE url = ?", value.Text(key))
	return row != nil, err
}

// splitNumber splits a key such as a.csv:3 into its stem and number. Any other key is its own stem, with the number 0.
func splitNumber(key string) (stem string, number int) {
	if colon := strings.LastIndexByte(key, ':'); colon >= 0 {
		if number, err := strconv.Atoi(key[colon+1:]); err == nil && number > 0 {
			return key[:colon], number
		}
	}
	return key, 0
}

// warnIfRenumbered reports the first record whose stored key does not end in its position.
func (r *generatedResolver) warnIfRenumbered(inputKey, storedKey string) {
	_, position := splitNumber(inputKey)
	if _, number := splitNumber(storedKey); number != position && !r.isRenumbered {
		r.isRenumbered = true
		r.warnings = append(r.warnings, fmt.Sprintf("%s: keys stay with their content, so the record at %.200s has the key %.200s",
			r.displayPath, inputKey, storedKey))
	}
}

// warnAboutMissingPages reports the stored pages that may have been rewritten as new records.
func (r *generatedResolver) warnAboutMissingPages() {
	if r.edits == nil || !r.hasNewKeys {
		return
	}
	if missing := r.edits.listUnmatchedKeys(); len(missing) > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("%s no longer contains %s of an earlier import, such as %.200s; only --replace deletes pages",
			r.displayPath, plural.Count(len(missing), "page"), missing[0]))
	}
}
