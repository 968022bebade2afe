package source

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/input"
)

// maxZipDepth allows for a WACZ file that bundles others.
const maxZipDepth = 2

// tableExtensions identify the tables in a zip file.
var tableExtensions = []string{".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".jl", ".xlsx", ".parquet"}

func isTableName(name string) bool { return slices.Contains(tableExtensions, getExtension(name)) }

// cleanMemberName returns name as a relative path without dot segments.
func cleanMemberName(name string) string { return path.Clean("/" + name)[1:] }

func (c *collection) readTar(in input.Input) error {
	archive, buffer := tar.NewReader(in), newBuffer()
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return c.finish(nil, false)
		case errors.Is(err, tar.ErrHeader) || err == io.ErrUnexpectedEOF: //nolint:errorlint // A wrapped one is described already.
			return input.NewCorruptError(err)
		case err != nil:
			return err
		}
		if name := cleanMemberName(header.Name); header.Typeflag == tar.TypeReg && name != "" && !isMetadata(name) {
			member, err := in.OpenMember(archive, buffer, false)
			if err == nil {
				err = c.readMember(name, member)
			}
			if err != nil {
				return locateError(name, err)
			}
		}
	}
}

// zipArchive gives access to the regular files of a zip file.
type zipArchive struct {
	in      input.Input
	content *io.SectionReader
	reader  *zip.Reader
	// names lists the members in the order of the archive.
	names        []string
	memberByName map[string]*zip.File
	buffer       *bufio.Reader
}

func openZip(in input.Input) (*zipArchive, error) {
	content, err := in.OpenRandomAccess()
	if err != nil {
		return nil, err
	}
	reader, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // No member is written to disk.
		return nil, input.NewCorruptError(err)
	}
	archive := &zipArchive{in: in, content: content, reader: reader, memberByName: map[string]*zip.File{}, buffer: newBuffer()}
	for _, member := range reader.File {
		name := cleanMemberName(strings.ReplaceAll(member.Name, `\`, "/"))
		if member.Mode().IsRegular() && name != "" && !isMetadata(name) {
			if archive.memberByName[name] == nil {
				archive.names = append(archive.names, name)
			}
			archive.memberByName[name] = member // An updated member is appended.
		}
	}
	return archive, nil
}

// open is an openFunc.
func (z *zipArchive) open(name string, read func(input.Input) error) error {
	const encryptedFlag = 1
	member := z.memberByName[name]
	content, err := member.Open()
	switch {
	case member.Flags&encryptedFlag != 0:
		return errors.New("it is encrypted; extract the archive first")
	case errors.Is(err, zip.ErrAlgorithm):
		return fmt.Errorf("its compression method (%d) is not supported; extract the archive first", member.Method)
	case err != nil:
		return input.NewCorruptError(err)
	}
	defer func() { _ = content.Close() }()
	in, err := z.in.OpenMember(content, z.buffer, true)
	if err != nil {
		return err
	}
	return read(in)
}

func (z *zipArchive) isWorkbook() bool {
	return slices.ContainsFunc(z.names, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), "xl/workbook") })
}

// checkNotDocument rejects the office formats that are zip files, but not workbooks.
func (z *zipArchive) checkNotDocument() error {
	if z.memberByName["[Content_Types].xml"] != nil || z.memberByName["content.xml"] != nil && z.memberByName["mimetype"] != nil {
		return errors.New("this office format is not supported; save a spreadsheet as .xlsx or CSV")
	}
	return nil
}

// readZip reads a zip file that the user named: a workbook, a WACZ file, or any other like a directory.
func (c *collection) readZip(name string, in input.Input) error {
	archive, err := openZip(in)
	if err != nil {
		return err
	}
	if archive.isWorkbook() {
		return c.tables.readWorkbook(name, archive)
	}
	if err := archive.checkNotDocument(); err != nil {
		return err
	}
	if err := c.readZipMembers(archive); err != nil {
		return err
	}
	return c.finish(archive.open, true)
}

func (c *collection) readZipMembers(archive *zipArchive) error {
	if c.zipDepth == maxZipDepth {
		return fmt.Errorf("zip files are nested deeper than the limit of %d; extract the outer ones first", maxZipDepth)
	}
	c.zipDepth++
	defer func() { c.zipDepth-- }()
	// The other members of a WACZ file are indexes of its WARC files.
	isCapture := func(name string) bool { return strings.HasPrefix(name, "archive/") || getExtension(name) == ".wacz" }
	isWACZ := archive.memberByName["datapackage.json"] != nil && slices.ContainsFunc(archive.names, isCapture)
	for _, name := range archive.names {
		if isWACZ && !isCapture(name) {
			continue
		}
		if err := archive.open(name, func(in input.Input) error { return c.readMember(name, in) }); err != nil {
			return locateError(name, err)
		}
	}
	return nil
}

// readNestedZip reads the documents of a zip file inside a directory or archive. Its other members cannot be reopened later.
func (c *collection) readNestedZip(in input.Input) error {
	archive, err := openZip(in)
	if err != nil {
		return err
	}
	outerFileCount := len(c.otherFiles)
	err = c.readZipMembers(archive)
	for _, name := range c.otherFiles[outerFileCount:] {
		c.skipFile(name)
	}
	c.otherFiles = c.otherFiles[:outerFileCount]
	return err
}
