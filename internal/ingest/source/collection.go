package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/columns"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/ingest/source/mailbox"
	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/ingest/source/web"
)

// collection dispatches the files of one path, which is a directory, an archive or a single file, to their readers.
type collection struct {
	ctx    context.Context
	out    *record.Stream
	web    *web.Reader
	mail   mailbox.Reader
	tables tableReader
	// hasRootPrefix is true if the keys of pages start with mail.Root, as those of messages do.
	hasRootPrefix bool
	// documentCount counts the HTML, WARC and mail files.
	documentCount int
	// otherFiles lists the remaining files, which are skipped unless there are no documents.
	otherFiles []string
	// zipDepth is the number of open zip files.
	zipDepth int
}

func newCollection(ctx context.Context, pages *web.Reader, overrides columns.Overrides) *collection {
	c := &collection{ctx: ctx, out: pages.Out, web: pages}
	c.mail = mailbox.Reader{Out: pages.Out, Charsets: pages.Charsets, OmitsLabels: overrides.As == columns.Pages}
	c.tables = tableReader{ctx: ctx, encoding: pages.Charsets.Default(), expectedKind: overrides.As}
	fileWithIDs := ""
	c.tables.consume = func(name string, readRows func(table.Sink) error) error {
		reader := columns.NewReader(name, overrides, c.out)
		if err := readRows(reader); err != nil {
			return err
		}
		if reader.HasOpaqueKeys() && fileWithIDs != "" {
			return fmt.Errorf("its ids may collide with those of %s in the same archive; extract the files, and import them by name", fileWithIDs)
		} else if reader.HasOpaqueKeys() {
			fileWithIDs = name
		}
		return reader.Finish()
	}
	return c
}

// readSingleFile reads a file that the user named.
func (c *collection) readSingleFile(name string, in input.Input) error {
	switch detected := detectFormat(name, in.Head); detected {
	case tarFormat:
		return c.readTar(in)
	case zipFormat:
		return c.readZip(name, in)
	case textTableFormat, parquetFormat:
		return c.tables.readFile(name, in)
	default:
		c.mail.IsSingleFile, c.mail.IsUnnamed = true, name == stdinName
		return c.readDocument(name, detected, in)
	}
}

// readMember reads a file of a directory or archive if it is a document, and otherwise adds it to otherFiles.
func (c *collection) readMember(name string, in input.Input) error {
	if err := errors.Join(c.ctx.Err(), c.out.Err()); err != nil {
		return err
	}
	switch detected := detectFormat(name, in.Head); {
	// Any other zip file in a crawl is a download.
	case detected == zipFormat && getExtension(name) == ".wacz":
		return c.readNestedZip(in)
	case slices.Contains([]format{warcFormat, mboxFormat, messageFormat, htmlFormat}, detected):
		return c.readDocument(name, detected, in)
	default:
		c.otherFiles = append(c.otherFiles, name)
		return nil
	}
}

func (c *collection) readDocument(name string, detected format, in input.Input) error {
	c.documentCount++
	name = strings.ToValidUTF8(name, "\ufffd")
	switch detected {
	case warcFormat:
		return c.web.ReadWARC(in.Reader)
	case mboxFormat:
		return c.mail.ReadMbox(name, in.Reader)
	case messageFormat:
		return c.mail.ReadMessage(name, in)
	}
	location := web.LocateFile(c.mail.Root, strings.TrimSuffix(name, ".gz"), c.hasRootPrefix)
	if c.mail.IsSingleFile {
		location.KeyRoot, _ = path.Split(name)
	}
	if detected == markdownFormat {
		return c.web.ReadMarkdownFile(location, in)
	}
	return c.web.ReadHTMLFile(location, in)
}

// openFunc calls read with the content of the member called name.
type openFunc func(name string, read func(input.Input) error) error

// finish ends a directory or archive. If it had no documents, it reads the Markdown files if they outnumber the tables,
// and otherwise the tables if canReadTables is true. open is nil if members cannot be reopened.
func (c *collection) finish(open openFunc, canReadTables bool) error {
	isMarkdown := func(name string) bool { return detectFormat(name, nil) == markdownFormat }
	markdownCount, tableCount := 0, 0
	for _, name := range c.otherFiles {
		if isMarkdown(name) {
			markdownCount++
		} else if isTableName(name) {
			tableCount++
		}
	}
	isSelected, read := func(string) bool { return false }, c.tables.readFile
	switch {
	case c.documentCount > 0:
	case open != nil && markdownCount > tableCount:
		isSelected, read = isMarkdown, func(name string, in input.Input) error { return c.readDocument(name, markdownFormat, in) }
	case canReadTables && tableCount > 0:
		isSelected = isTableName
	default:
		return errors.New("it contains no HTML, WARC or mail; name any CSV or JSON files in it one by one")
	}
	for _, name := range c.otherFiles {
		if !isSelected(name) {
			c.skipFile(name)
		} else if err := open(name, func(in input.Input) error { return read(name, in) }); err != nil {
			return locateError(name, err)
		}
	}
	c.mail.Finish()
	return nil
}

// skipFile counts a member that is not imported, by its extension if it has a plausible one.
func (c *collection) skipFile(name string) {
	reason, extension := "not HTML or mail", strings.ToValidUTF8(getExtension(name), "")
	if len(extension) <= 6 && strings.Trim(extension, ".0123456789") != "" {
		reason += " (" + extension + ")"
	}
	c.out.Skip(reason)
}
