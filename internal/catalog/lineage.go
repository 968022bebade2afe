package catalog

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/prm"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/lazyregexp"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

//go:embed posterior.pdl
var posteriorLineage string

const (
	posteriorOrigin = "posterior"
	identifier      = `(?:"(?:[^"]|"")*"|\[[^\]]*\]|` + "`[^`]*`" + `|[\pL\pN_$]+)`
	tableReference  = `(?:` + identifier + `\s*\.\s*)?(` + identifier + `)`
)

var (
	markerPattern = lazyregexp.New(`\n-- "(?:[^"\\]|\\.)*" of the probrel program ("(?:[^"\\]|\\.)*")\n`)
	// fromClausePattern matches FROM or JOIN with a comma-separated list of tables, and tableListPattern each of them.
	fromClausePattern = lazyregexp.New(`(?i)\b(?:FROM|JOIN)\b((?:[\s(]*` + tableReference + `(?:\s+AS)?(?:\s+` + identifier + `)?\s*,)*[\s(]*` + tableReference + `)`)
	tableListPattern  = lazyregexp.New(`(?:^|,)[\s(]*` + tableReference)
)

// loadLineage returns the dependence between the rows of table, whose CREATE statement is definition, or nil if they
// are independent.
func (c *tableCatalog) loadLineage(table *check.Table, definition string) (*check.Lineage, error) {
	if programName, isInstalled := findProgramName(table.Name, definition); isInstalled {
		return c.loadProgramLineage(table, programName, "")
	}
	switch {
	case !table.View:
		return nil, nil
	case isPosterior(table.Name, definition):
		return newPosteriorLineage(table)
	case isTargetPosterior(table.Name, definition):
		return &check.Lineage{Key: []string{"id"}}, nil
	}
	origins, err := c.findOrigins(definition, map[string]bool{})
	if origins == nil {
		return nil, err
	}
	reason := "it is an SQL view over the results of " + strings.Join(origins, " and ")
	return &check.Lineage{Opaque: &check.OpaqueDependence{Origins: origins, Reason: reason}}, err
}

func findProgramName(objectName, definition string) (programName string, isInstalled bool) {
	match := markerPattern.FindStringSubmatch(definition)
	if match == nil {
		return "", false
	}
	programName, err := strconv.Unquote(match[1])
	return programName, err == nil && match[0] == compiler.FormatMarker(programName, objectName)
}

func isPosterior(name, definition string) bool {
	return strings.HasSuffix(name, "posterior") && strings.Contains(definition, "probrel_belief")
}

func isTargetPosterior(name, definition string) bool {
	return strings.HasSuffix(name, "_posterior") && strings.Contains(definition, "probrel_target_result_")
}

func newPosteriorLineage(table *check.Table) (*check.Lineage, error) {
	text := strings.Replace(posteriorLineage, "POSTERIOR", strconv.Quote(table.Name), 1)
	program, err := pdl.Parse(&syntax.File{Name: table.Name, Text: text})
	return &check.Lineage{Origin: posteriorOrigin, Program: program, Predicate: "posterior", ReadsTable: true}, err
}

// findOrigins lists the programs and classifiers whose views definition reads, directly or through other views.
func (c *tableCatalog) findOrigins(definition string, visited map[string]bool) ([]string, error) {
	var origins []string
	for _, clause := range fromClausePattern.FindAllStringSubmatch(definition, -1) {
		for _, reference := range tableListPattern.FindAllStringSubmatch(clause[1], -1) {
			name := strings.ToLower(strings.ReplaceAll(strings.Trim(reference[1], "\"[]`"), `""`, `"`))
			if visited[name] {
				continue
			}
			visited[name] = true
			found, err := c.findObjectOrigins(name, visited)
			if err != nil {
				return nil, err
			}
			origins = append(origins, found...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(origins))), nil
}

func (c *tableCatalog) findObjectOrigins(name string, visited map[string]bool) ([]string, error) {
	row, err := host.QueryRow(c.conn, "SELECT name, sql FROM "+host.QuoteIdentifier(c.schema, "sqlite_master")+
		" WHERE rootpage = 0 AND type IN ('table', 'view') AND name = ? COLLATE NOCASE", value.Text(name))
	if row == nil {
		return nil, err
	}
	name, definition := row[0].String(), row[1].String()
	if programName, isInstalled := findProgramName(name, definition); isInstalled {
		return []string{programName}, nil
	}
	switch {
	case isPosterior(name, definition):
		return []string{posteriorOrigin}, nil
	case isTargetPosterior(name, definition):
		return []string{name}, nil
	}
	return c.findOrigins(definition, visited)
}

// loadProgramLineage returns the lineage of a view of the program programName. If predicate is "", it is derived from
// the view's name.
func (c *tableCatalog) loadProgramLineage(table *check.Table, programName, predicate string) (*check.Lineage, error) {
	location := Location{Conn: c.conn, Schema: c.schema, Name: programName, Dialect: dialect.SQLite}
	newOpaqueLineage := func(reason string) *check.Lineage {
		return &check.Lineage{Opaque: &check.OpaqueDependence{Origins: []string{programName}, Reason: reason}}
	}
	source, err := c.loadSource(location)
	switch {
	case err != nil:
		return nil, err
	case source == nil:
		return newOpaqueLineage("the rules of the program " + programName + " are not stored in the database"), nil
	case source.Model != nil:
		lineage := newOpaqueLineage("the cells of the relational model " + programName + " depend on each other")
		if len(table.Columns) > 1 && table.Columns[0].Name == "id" && table.Columns[1].Name == "value" {
			lineage.Key = []string{"id"}
		}
		return lineage, nil
	case predicate == "":
		predicate, err = location.findPredicateName(source, table.Name)
	}
	if predicate == "" {
		return newOpaqueLineage("it is not a predicate's view in the program " + programName), err
	}
	return &check.Lineage{Origin: programName, Program: source, Predicate: predicate, ReadsTable: c.needsPlainViews}, nil
}

// loadSource parses the installed program at location once. It returns nil if the database does not store it.
func (c *tableCatalog) loadSource(location Location) (*syntax.Program, error) {
	if source := c.importedSources[location.Name]; source != nil {
		return source, nil
	}
	if exists, err := location.hasProgramTable(); !exists {
		return nil, err
	}
	row, err := host.QueryRow(c.conn, "SELECT source, approximate FROM "+host.QuoteIdentifier(c.schema, programTable)+" WHERE name = ?", value.Text(location.Name))
	if row == nil {
		return nil, err
	}
	source, err := prm.Restore(location.Name, row[0].String())
	if err != nil {
		return nil, err
	}
	if c.importedSources == nil {
		c.importedSources = map[string]*syntax.Program{}
	}
	c.importedSources[location.Name], c.approximate = source, max(c.approximate, row[1].Real())
	return source, nil
}

// findPredicateName removes the program's prefix from objectName. The prefix is not stored, so it is the shortest one
// whose removal leaves a predicate of source for each of the program's objects. It returns "" if there is none.
func (p Location) findPredicateName(source *syntax.Program, objectName string) (string, error) {
	objects, err := p.listObjects()
	isDefined := map[string]bool{}
	for name := range source.DefinedNames() {
		isDefined[name] = true
	}
	for length := range len(objectName) {
		if !slices.ContainsFunc(objects, func(o object) bool {
			predicate, hasPrefix := strings.CutPrefix(o.name, objectName[:length])
			return !hasPrefix || !isDefined[predicate]
		}) {
			return objectName[length:], err
		}
	}
	return "", err
}
