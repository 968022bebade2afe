package identity

import (
	"fmt"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/ingest/source"
)

// input is the file or directory that is being imported.
type input struct {
	Options
	*Registry
	// displayPath is the path as the user gave it.
	displayPath string
	location
	// isFirst is true if the database has never had a page, so that no key can collide.
	isFirst  bool
	warnings []string
}

// location identifies a source. path is empty for standard input and pipes, which have no identity across imports.
type location struct {
	name, path  string
	isDirectory bool
}

func newInput(registry *Registry, path string, options Options) (*input, error) {
	in := &input{Options: options, Registry: registry, isFirst: registry.wasEmpty && !registry.hasPages, displayPath: path, location: location{name: "stdin"}}
	if path == source.Stdin {
		in.displayPath = in.name
	} else {
		absolutePath, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		info, err := fileaccess.Stat(in.db.Conn.Context(), path)
		if err != nil {
			return nil, err
		}
		in.location = newLocation(absolutePath, info.IsDir())
		if !info.IsDir() && !info.Mode().IsRegular() || strings.HasPrefix(absolutePath, "/dev/") && !strings.HasPrefix(absolutePath, "/dev/shm/") {
			in.path = ""
		}
	}
	return in, nil
}

// newLocation ignores a .gz extension and the flags of a Maildir message, which change without the content.
func newLocation(absolutePath string, isDirectory bool) location {
	path := strings.TrimSuffix(absolutePath, ".gz")
	name, _, _ := strings.Cut(filepath.Base(path), ":2,")
	return location{name: name, path: path, isDirectory: isDirectory}
}

// getParent returns the location of the directory that contains l.
func (l location) getParent() location { return newLocation(filepath.Dir(l.path), true) }

// generatePrefixes yields key prefixes for a source whose keys collide: each of preferred, and then numbered ones.
func generatePrefixes(preferred ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, name := range preferred {
			name = strings.Trim(filepath.ToSlash(name), "/.")
			if name != "" && !yield(name+"/") {
				return
			}
		}
		for number := 2; yield(strconv.Itoa(number) + "/"); number++ {
		}
	}
}

// warnAboutPrefix reports that the page with the key inputKey is stored as storedKey.
func (in *input) warnAboutPrefix(inputKey, storedKey, hint string) {
	in.warnings = append(in.warnings, fmt.Sprintf("%s: pages of another source have the same keys, so keys such as %.100s are stored as %.200s%s",
		in.displayPath, inputKey, storedKey, hint))
}
