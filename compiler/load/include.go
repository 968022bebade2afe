package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/probrel/probrel/compiler/programs"
	"github.com/probrel/probrel/compiler/syntax"
)

const maxIncludes = 1000

// expansion replaces each include by its statements, which precede those of the including file.
// Each file is read once, so cyclic includes are allowed.
type expansion struct {
	seen    map[fileIdentity]bool
	program syntax.Program
}

func (e *expansion) addFile(ctx context.Context, file *syntax.File) error {
	e.seen[getFileIdentity(file)] = true
	program, err := parseFile(file)
	if err != nil {
		return err
	}
	e.program.Model = program.Model
	if program.Model != nil && len(e.seen) > 1 {
		return fmt.Errorf("cannot include the relational model %s; run it on its own, and read its views", file.Name)
	}
	for _, include := range program.Includes {
		if err := e.expandInclude(ctx, include); err != nil {
			return err
		}
	}
	e.program.Uses = append(e.program.Uses, program.Uses...)
	e.program.Options = append(e.program.Options, program.Options...)
	e.program.Iterations = append(e.program.Iterations, program.Iterations...)
	e.program.Demands = append(e.program.Demands, program.Demands...)
	e.program.Rules = append(e.program.Rules, program.Rules...)
	e.program.Observations = append(e.program.Observations, program.Observations...)
	e.program.Queries = append(e.program.Queries, program.Queries...)
	if e.program.Facts == nil { // avoids copying millions of facts
		e.program.Facts = program.Facts
	} else {
		e.program.Facts = append(e.program.Facts, program.Facts...)
	}
	return nil
}

// fileIdentity identifies a file. It includes the text, since a program passed as text may have any name.
type fileIdentity syntax.File

func getFileIdentity(file *syntax.File) fileIdentity {
	path, _ := filepath.Abs(file.Name) // Abs fails only without a working directory, and then so does reading
	return fileIdentity{path, file.Text}
}

func (e *expansion) expandInclude(ctx context.Context, include syntax.Include) error {
	file, err := readInclude(ctx, include)
	switch {
	case err != nil:
		return syntax.Errorf(include.Pos, "cannot include %q: %v", include.Name, err)
	case e.seen[getFileIdentity(file)]:
		return nil
	case len(e.seen) > maxIncludes:
		return syntax.Errorf(include.Pos, "over the limit of %d included files; merge some", maxIncludes)
	}
	return e.addFile(ctx, file)
}

func readInclude(ctx context.Context, include syntax.Include) (*syntax.File, error) {
	path := include.Name
	if _, isShipped := programs.Text(path); !isShipped && filepath.Ext(path) == "" {
		path += ".pdl"
	}
	if filepath.Ext(path) != "" && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(include.Pos.File.Name), path)
	}
	file, err := readSource(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s, and the shipped programs are %s", path, strings.Join(programs.ListNames(), ", "))
	}
	return file, err
}
