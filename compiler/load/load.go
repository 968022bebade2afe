// Package load reads a program in any of the languages, with all that it includes.
package load

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/network"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/problog"
	"github.com/probrel/probrel/compiler/programs"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/fileaccess"
	"github.com/probrel/probrel/internal/inference/bif"
)

// Formats maps a file extension to its front end. Any other file is PDatalog.
var Formats = map[string]func(*syntax.File) (*syntax.Program, error){
	".bif":     network.Parse,
	".bifxml":  network.Parse,
	".xml":     network.Parse,
	".xmlbif":  network.Parse,
	".pl":      problog.Parse,
	".prm":     prm.Parse,
	".problog": problog.Parse,
}

// networkExtensions are those of BIF and XMLBIF.
var networkExtensions = []string{".bif", ".bifxml", ".xml", ".xmlbif"}

// ReadFile reads a file, which may be gzipped, or the shipped program of that name. ctx has the file access policy.
func ReadFile(ctx context.Context, path string) (*syntax.Program, error) {
	file, err := readSource(ctx, path)
	if err != nil {
		return nil, err
	}
	return ParseText(ctx, file.Name, file.Text)
}

// ReadNetwork reads a Bayesian network without translating it. It returns nil for any other kind of file.
func ReadNetwork(ctx context.Context, path string) (*bif.Network, error) {
	if _, extension := splitFileName(path); !slices.Contains(networkExtensions, extension) {
		return nil, nil
	}
	file, err := readSource(ctx, path)
	if err != nil {
		return nil, err
	}
	return network.Read(file)
}

// ParseText parses text as the content of the file name.
// Includes read files, so text must come from the user, never from a database.
func ParseText(ctx context.Context, name, text string) (*syntax.Program, error) {
	e := expansion{seen: map[fileIdentity]bool{}}
	if err := e.addFile(ctx, &syntax.File{Name: name, Text: text}); err != nil {
		return nil, err
	}
	return &e.program, nil
}

// DeriveProgramName returns the default program name: the base name of path, without extensions.
func DeriveProgramName(path string) string {
	name, _ := splitFileName(path)
	return name
}

// IsProgram reports whether a file's extension is that of one of the languages.
func IsProgram(path string) bool {
	_, extension := splitFileName(path)
	return extension == ".pdl" || Formats[extension] != nil
}

func splitFileName(path string) (name, extension string) {
	base := filepath.Base(path)
	if isGzipped(base) {
		base = strings.TrimSuffix(base, filepath.Ext(base))
	}
	return strings.TrimSuffix(base, filepath.Ext(base)), strings.ToLower(filepath.Ext(base))
}

func isGzipped(path string) bool { return strings.EqualFold(filepath.Ext(path), ".gz") }

func parseFile(file *syntax.File) (*syntax.Program, error) {
	if _, extension := splitFileName(file.Name); Formats[extension] != nil {
		return Formats[extension](file)
	}
	return pdl.Parse(file)
}

// readSource reads at most one byte over syntax.MaxBytes, so that the parser reports the limit.
func readSource(ctx context.Context, path string) (*syntax.File, error) {
	if text, isShipped := programs.Text(path); isShipped {
		return &syntax.File{Name: path, Text: text}, nil
	}
	f, err := fileaccess.Open(ctx, path)
	if errors.Is(err, fileaccess.ErrDenied) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	defer f.Close()
	var source io.Reader = f
	if isGzipped(path) {
		source, err = gzip.NewReader(f)
		if err != nil {
			return nil, fmt.Errorf("cannot decompress %s: %w; drop .gz from its name if it is plain text", path, err)
		}
	}
	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		text.Grow(int(min(info.Size(), syntax.MaxBytes)))
	}
	if _, err := io.Copy(&text, io.LimitReader(source, syntax.MaxBytes+1)); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return &syntax.File{Name: path, Text: text.String()}, nil
}
