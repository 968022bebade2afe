package source

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/ingest/source/input"
	"github.com/probrel/probrel/internal/progress"
)

// metadataDirectories are created by version control and by archivers.
var metadataDirectories = []string{".git", ".hg", ".svn", "__MACOSX"}

// isMetadata reports whether name is in a metadata directory, or is an AppleDouble file.
func isMetadata(name string) bool {
	return strings.HasPrefix(path.Base(name), "._") ||
		slices.ContainsFunc(strings.Split(name, "/"), func(segment string) bool { return slices.Contains(metadataDirectories, segment) })
}

// readDirectory reads the files under directory. rootName starts the keys of messages, and of pages if hasRootPrefix is true.
func (c *collection) readDirectory(directory, rootName string, hasRootPrefix bool) error {
	files, err := fileaccess.DirFS(c.ctx, directory)
	if err != nil {
		return err
	}
	c.mail.Root, c.hasRootPrefix = rootName, hasRootPrefix
	buffer, fileCount := newBuffer(), int64(0)
	open := func(name string, read func(input.Input) error) error {
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		in, err := input.New(file, buffer, openSection(file))
		if err != nil {
			return err
		}
		return read(in)
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (isMetadata(name) || isMaildirTemporary(files, name)):
			return fs.SkipDir
		case entry.IsDir() || isMetadata(name):
			return nil
		case !entry.Type().IsRegular() && !isLinkToRegularFile(files, name):
			c.out.Skip("not a regular file")
			return nil
		}
		fileCount++
		progress.Report("reading "+rootName, fileCount, 0)
		return locateError(name, open(name, func(in input.Input) error { return c.readMember(name, in) }))
	})
	if err != nil {
		return err
	}

	return c.finish(open, false)
}

// isMaildirTemporary reports whether directory is the tmp of a Maildir, where messages are still being written.
func isMaildirTemporary(files fs.FS, directory string) bool {
	if path.Base(directory) != "tmp" {
		return false
	}
	_, err := fs.Stat(files, path.Join(directory, "..", "cur"))
	return err == nil
}

func isLinkToRegularFile(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && info.Mode().IsRegular()
}
