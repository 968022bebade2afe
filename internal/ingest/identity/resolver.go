// Package identity decides which stored page each record of an import refers to.
//
// A URL identifies a page in every source. An id or a file path does so only within its source (local.go).
// A row number or the location of a message does not identify a page at all, so those records are
// matched by their content (generated.go). probrel_source records where each page came from (registry.go).
package identity

import (
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
)

// windowBytes is the amount of page content that is buffered and compared with the database at a time.
const windowBytes = 32 << 20

// pageOverheadBytes is the memory of a buffered page in addition to its text.
const pageOverheadBytes = 256

// Options contains the import options that concern keys.
type Options struct {
	// KeyPrefix is prepended to every key that is not a URL.
	KeyPrefix string
	// Update makes an id or a file path update the page with that key, whatever its source.
	Update bool
}

// Resolver replaces the keys in the records of one input with the keys under which they are stored.
type Resolver struct {
	input     *input
	write     func(record.Batch) error
	local     localResolver
	generated generatedResolver

	// window contains the pages whose keys are not resolved yet, and windowSize is their size in bytes.
	window     []record.Page
	windowSize int
	// deferred contains the other records, which may refer to any page of the input.
	deferred record.Batch
	// hasLocalPages is true after the first page whose key is not a URL.
	hasLocalPages bool
}

// NewResolver returns a Resolver for the file or directory at path, which passes the resolved records to write.
func NewResolver(registry *Registry, path string, options Options, write func(record.Batch) error) (*Resolver, error) {
	in, err := newInput(registry, path, options)
	return &Resolver{input: in, write: write, local: localResolver{input: in}, generated: generatedResolver{input: in}}, err
}

// Add resolves the records of batch, or buffers them until there is enough context.
func (r *Resolver) Add(batch record.Batch) error {
	for _, page := range batch.Pages {
		r.hasLocalPages = r.hasLocalPages || page.KeyKind == record.GeneratedKey || page.HasLocalKey()
		r.window, r.windowSize = append(r.window, page), r.windowSize+page.Size()+pageOverheadBytes
	}
	r.input.hasPages = r.input.hasPages || len(batch.Pages) > 0
	batch.Pages = nil
	if r.hasLocalPages && !r.input.isFirst {
		if err := r.input.indexPages(); err != nil {
			return err
		}
	}
	if r.input.isFirst || !r.hasLocalPages || r.windowSize >= windowBytes {
		if err := r.flushWindow(false); err != nil {
			return err
		}
	}
	if !r.input.isFirst {
		r.deferRecords(&batch)
	}
	return r.writeReferences(batch)
}

// Finish resolves and writes the buffered records.
func (r *Resolver) Finish() error {
	if err := r.flushWindow(true); err != nil {
		return err
	}
	if err := r.checkReassignedIDs(); err != nil {
		return err
	}
	r.generated.warnAboutMissingPages()
	r.deferred.Warnings = r.input.warnings
	return r.writeReferences(r.deferred)
}

// ListPrefixes returns the non-empty key prefixes under which the pages of the input are stored.
func (r *Resolver) ListPrefixes() (prefixes []string) {
	for _, stored := range []*storedSource{r.local.source, r.generated.source} {
		if stored != nil && stored.keyPrefix != "" {
			prefixes = append(prefixes, stored.keyPrefix)
		}
	}
	return prefixes
}

// deferRecords moves the records that refer to pages from batch to r.deferred. It copies their
// strings, which would otherwise retain the input buffers. The links of an edge list are not deferred.
func (r *Resolver) deferRecords(batch *record.Batch) {
	for _, label := range batch.Labels {
		label.URL, label.Class, label.Task = strings.Clone(label.URL), strings.Clone(label.Class), strings.Clone(label.Task)
		r.deferred.Labels = append(r.deferred.Labels, label)
	}
	for _, redirect := range batch.Redirects {
		redirect.URL, redirect.Target = strings.Clone(redirect.URL), strings.Clone(redirect.Target)
		r.deferred.Redirects = append(r.deferred.Redirects, redirect)
	}
	for _, url := range batch.Alive {
		r.deferred.Alive = append(r.deferred.Alive, strings.Clone(url))
	}
	batch.Labels, batch.Redirects, batch.Alive = nil, nil, nil
	if !r.hasLocalPages {
		return
	}
	for _, link := range batch.Links {
		link.Origin, link.Destination, link.Anchor = strings.Clone(link.Origin), strings.Clone(link.Destination), strings.Clone(link.Anchor)
		r.deferred.Links = append(r.deferred.Links, link)
	}
	batch.Links = nil
}

// flushWindow resolves and writes the buffered pages, in their order.
func (r *Resolver) flushWindow(isLast bool) error {
	pages := r.window
	r.window, r.windowSize = nil, 0
	var localPages, generatedPages, otherPages []*record.Page
	for i := range pages {
		switch page := &pages[i]; {
		case page.KeyKind == record.GeneratedKey:
			generatedPages = append(generatedPages, page)
		case page.HasLocalKey():
			localPages = append(localPages, page)
		default:
			otherPages = append(otherPages, page)
		}
	}
	if err := r.local.resolvePages(localPages); err != nil {
		return err
	}
	for _, page := range otherPages {
		page.URL = r.resolveKey(page.URL)
	}
	postponed, err := r.generated.resolvePages(generatedPages, isLast)
	if err != nil {
		return err
	}
	for _, page := range postponed {
		r.window, r.windowSize = append(r.window, *page), r.windowSize+page.Size()+pageOverheadBytes
		page.URL = ""
	}
	if len(postponed) > 0 {
		pages = slices.DeleteFunc(pages, func(page record.Page) bool { return page.KeyKind == record.GeneratedKey && page.URL == "" })
	}
	return r.write(record.Batch{Pages: pages})
}

// writeReferences resolves the keys in batch, which contains no pages, and writes it.
func (r *Resolver) writeReferences(batch record.Batch) error {
	for i := range batch.Labels {
		batch.Labels[i].URL = r.resolveKey(batch.Labels[i].URL)
	}
	for i, link := range batch.Links {
		batch.Links[i].Origin, batch.Links[i].Destination = r.resolveKey(link.Origin), r.resolveKey(link.Destination)
	}
	for i, redirect := range batch.Redirects {
		batch.Redirects[i].URL, batch.Redirects[i].Target = r.resolveKey(redirect.URL), r.resolveKey(redirect.Target)
	}
	for i, url := range batch.Alive {
		batch.Alive[i] = r.resolveKey(url)
	}
	return r.write(batch)
}

// resolveKey returns the stored key for a key of the input.
func (r *Resolver) resolveKey(key string) string {
	if storedKey, found := r.generated.storedKeys[key]; found {
		return storedKey
	}
	switch {
	case r.local.source == nil && r.input.KeyPrefix == "", record.IsGlobalKey(key):
		return key
	case r.local.source == nil:
		return r.input.KeyPrefix + key
	}
	return r.local.resolveKey(key)
}
