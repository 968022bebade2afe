// Package ingest imports files into the database. The caller provides the transaction.
package ingest

import (
	"context"

	"github.com/probrel/probrel/internal/ingest/identity"
	"github.com/probrel/probrel/internal/ingest/source"
	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/value"
	"github.com/probrel/probrel/schema"
)

// Request contains the inputs and options of one import.
type Request struct {
	Paths []string

	as, encoding, task       string
	columns, labelSeparators []string
	replace                  bool
	keys                     identity.Options
}

// ParseRequest reads the positional arguments as paths, and the named options of an import.
func ParseRequest(options *option.Set) Request {
	return Request{
		Paths:           append(options.Positional(), options.Strings("file")...),
		as:              options.String("as", ""),
		columns:         options.Strings("column"),
		labelSeparators: options.Strings("label_separator"),
		encoding:        options.String("encoding", ""),
		replace:         options.Bool("replace", false),
		task:            options.String("task", ""),
		keys:            identity.Options{KeyPrefix: options.String("key_prefix", ""), Update: options.Bool("update", false)},
	}
}

func (r Request) buildFiles() (source.Files, error) {
	choices, err := columns.ParseOverrides(r.as, r.columns)
	choices.LabelSeparators = r.labelSeparators
	return source.Files{Paths: r.Paths, Encoding: r.encoding, Choices: choices}, err
}

// importer is the state of one import.
type importer struct {
	Request
	db        *schema.DB
	pages     pageWriter
	labels    labelWriter
	links     linkWriter
	redirects redirectWriter
	summary   Summary
	registry  *identity.Registry
	// resolver assigns the keys of the input that is being read. It is nil between inputs.
	resolver *identity.Resolver
	// keyPrefixes contains the prefixes under which the pages of the inputs are stored.
	keyPrefixes      []string
	replacedKeywords map[keywordScope]bool
}

// inputBatch is a batch of the input at index in Request.Paths. The last one of each input is empty.
type inputBatch struct {
	record.Batch
	index  int
	isLast bool
}

// Import writes the pages, links and labels of the files, which are read concurrently on another goroutine.
func (r Request) Import(db *schema.DB) (Summary, error) {
	files, err := r.buildFiles()
	if err != nil {
		return Summary{}, err
	}
	registry, err := identity.NewRegistry(db)
	if err != nil {
		return Summary{}, err
	}
	im := importer{
		Request: r, db: db, registry: registry, replacedKeywords: map[keywordScope]bool{},
		pages: pageWriter{db: db}, labels: labelWriter{db: db, task: r.task}, links: linkWriter{db: db}, redirects: redirectWriter{db: db},
	}
	err = runPipeline(db.Conn.Context(), func(ctx context.Context, emit func(inputBatch) error) error {
		for i, path := range files.Paths {
			out := record.NewStream(func(batch record.Batch) error { return emit(inputBatch{Batch: batch, index: i}) })
			if err := files.Read(ctx, path, out); err != nil {
				return err
			}
			if err := emit(inputBatch{index: i, isLast: true}); err != nil {
				return err
			}
		}
		return files.Choices.CheckMatched()
	}, im.resolveBatch)
	if err == nil {
		err = im.finish()
	}
	return im.summary, err
}

// resolveBatch passes batch through the resolver of its input to writeBatch.
func (im *importer) resolveBatch(batch inputBatch) (err error) {
	if im.resolver == nil {
		im.resolver, err = identity.NewResolver(im.registry, im.Paths[batch.index], im.keys, func(resolved record.Batch) error {
			return im.writeBatch(resolved, batch.index)
		})
		if err != nil {
			return err
		}
	}
	if !batch.isLast {
		return im.resolver.Add(batch.Batch)
	}
	resolver := im.resolver
	im.resolver = nil
	err = resolver.Finish()
	im.keyPrefixes = append(im.keyPrefixes, resolver.ListPrefixes()...)
	return err
}

func (im *importer) writeBatch(batch record.Batch, inputIndex int) error {
	for reason, count := range batch.Skipped {
		im.summary.addSkipped(reason, count)
	}
	for _, warning := range batch.Warnings {
		im.summary.addWarning(warning)
	}
	im.links.add(batch.Links)
	if err := im.pages.write(batch.Pages, batch.Alive, &im.summary); err != nil {
		return err
	}
	if err := im.labels.write(batch.Labels, inputIndex, &im.summary); err != nil {
		return err
	}
	if err := im.writeKeywords(batch.Keywords); err != nil {
		return err
	}
	return im.redirects.write(batch.Redirects, &im.summary)
}

func (im *importer) finish() (err error) {
	if err := im.checkLabelKeys(); err != nil {
		return err
	}
	if err := im.registry.Save(); err != nil {
		return err
	}
	if err := im.labels.warnAboutClasses(&im.summary); err != nil {
		return err
	}
	im.summary.Links, err = im.links.write()
	if err != nil {
		return err
	}
	// An import without pages does not imply that any page was deleted, and likewise for links.
	if im.replace && im.summary.Pages+im.pages.aliveCount > 0 {
		im.summary.Deleted, err = im.pages.deleteMissingPages()
	} else {
		im.summary.Moved, err = im.redirects.deleteMovedPages(&im.pages)
	}
	if err != nil {
		return err
	}
	if im.replace && im.links.hasExplicitLinks {
		return im.links.deleteStaleLinks("")
	}
	for _, origin := range im.pages.listRelinkedPages(im.links.hasExplicitLinks) {
		if err := im.links.deleteStaleLinks("WHERE origin = ?", value.Text(origin)); err != nil {
			return err
		}
	}
	return nil
}
