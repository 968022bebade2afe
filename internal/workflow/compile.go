package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/graphviz"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/programs"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/catalog"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// CompileProgram returns program in the format that the option dialect names: a SQL dialect, pdl, dot, or one of
// catalog.ModelFormats. It does not write.
func CompileProgram(conn host.Conn, program Program, options *option.Set) (string, error) {
	format, assumeTables := strings.ToLower(options.String("dialect", dialect.SQLite.Name)), options.Bool("assume_tables", false)
	isModelFormat := slices.Contains(catalog.ModelFormats, format)
	isSQL := format != "pdl" && format != "dot" && !isModelFormat
	if !isSQL {
		options.Override("dialect", dialect.SQLite.Name)
	} else if _, err := dialect.Lookup(format); err != nil {
		return "", fmt.Errorf("%w, pdl, dot, %s", err, strings.Join(catalog.ModelFormats, ", "))
	}
	location, source, err := program.load(conn, options)
	if err != nil {
		return "", err
	}
	if source.Model != nil && !assumeTables {
		return compileRelationalModel(location, source, format, isSQL)
	}
	if isModelFormat && source.Model == nil {
		return "", option.Errorf("the dialect %s is only for a relational model (.prm), and %s is not one", format, program.Name)
	}
	if format == "pdl" && source.Model == nil {
		if text, isShipped := programs.Text(program.Path); isShipped && len(source.Observations) == 0 {
			return text, nil // The original text has the comments.
		}
		return pdl.Print(source), nil
	}
	compiled, err := compileSource(location, source, assumeTables)
	if err != nil {
		return "", err
	}
	if format == "dot" {
		return graphviz.Draw(compiled.Program), nil
	}
	return compiled.FormatScript(location.Target)
}

func compileRelationalModel(location catalog.Location, source *syntax.Program, format string, isSQL bool) (string, error) {
	compiled, err := location.Compile(source)
	switch {
	case err != nil:
		return "", err
	case isSQL:
		return compiled.FormatModelScript()
	}
	return compiled.FormatModel(format)
}

func compileSource(location catalog.Location, source *syntax.Program, assumeTables bool) (*compiler.Program, error) {
	if assumeTables {
		return compiler.Compile(source, nil)
	}
	compiled, err := location.Compile(source)
	if err != nil {
		return nil, err
	}
	return compiled.Program, nil
}
