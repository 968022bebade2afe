package prm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// resolver resolves names, and writes each rule when it is first needed.
type resolver struct {
	*Model
	prefix     string
	entities   map[*check.Table]*Entity
	attributes map[string]*Attribute
	supports   map[*check.Table]*link
	written    map[Predicate]bool
	names      map[string]bool // of the views and tables, in lower case
	rules      strings.Builder
	externals  []syntax.External
}

// failure is the panic value that propagates the first error out of the resolver.
type failure struct{ error }

func raiseError(pos syntax.Pos, format string, args ...any) {
	panic(failure{syntax.Errorf(pos, format, args...)})
}

// Resolve binds source to the tables of catalog, and generates its rules.
func Resolve(source *syntax.Model, catalog check.Catalog) (model *Model, err error) {
	written, err := parseStatements(source.File)
	if err != nil {
		return nil, err
	}
	if catalog == nil {
		return nil, fmt.Errorf("%s is a relational model, which takes its slots from foreign keys; name its database with --db", source.File.Name)
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			raised, isFailure := recovered.(failure)
			if !isFailure {
				panic(recovered)
			}
			model, err = nil, raised.error
		}
	}()
	r := &resolver{
		Model:  &Model{Views: map[Predicate]syntax.Pos{}, tables: &schemaCatalog{catalog, map[string]*check.Table{}}},
		prefix: source.Prefix, entities: map[*check.Table]*Entity{}, attributes: map[string]*Attribute{},
		supports: map[*check.Table]*link{}, written: map[Predicate]bool{}, names: map[string]bool{},
	}
	r.resolveStatements(written)
	r.Joint = r.declareView(syntax.Pos{File: source.File}, strings.TrimSuffix(source.Name, ".prm")+"_joint")
	r.declareExternal(r.Joint, false, "Approximate")
	r.Text = r.rules.String()
	r.Program, err = pdl.Parse(&syntax.File{Name: "the rules of " + source.File.Name, Text: r.Text})
	if err != nil {
		return nil, err
	}
	r.Program.External = r.externals
	return r.Model, nil
}

// resolveStatements processes the statements by kind, so that their order does not matter.
func (r *resolver) resolveStatements(written *statements) {
	for _, key := range written.keys {
		r.addKey(key)
	}
	for _, bins := range written.bins {
		attribute := r.getAttribute(r.requireTable(bins.table), bins.column)
		if attribute.Binned {
			raiseError(bins.column.pos, "%s is binned twice; keep one of the statements", attribute.Name)
		}
		attribute.Binned, attribute.IsRaw, attribute.bins = true, bins.isRaw, bins
		attribute.BinCount = max(bins.count, len(bins.boundaries)+1)
	}
	for _, support := range written.supports {
		r.addSupport(support)
	}
	children := r.declareAttributes(written.dependencies)
	for i, child := range children {
		r.addParents(child, written.dependencies[i].parents)
	}
	for _, existence := range written.existences {
		r.addExistence(existence)
	}
	r.splitCycles()
	for _, attribute := range r.Attributes {
		r.writeAttribute(attribute)
	}
	r.addSearchSources()
}

// declareAttributes returns the attribute of each statement, and marks the uncertain references, at which chains are
// segmented.
func (r *resolver) declareAttributes(dependencies []dependency) []*Attribute {
	var children []*Attribute
	for _, d := range dependencies {
		table := r.requireTable(d.table)
		child := r.getAttribute(table, d.column)
		if slices.Contains(children, child) {
			raiseError(d.table.pos, "%s has two statements; list all its parents in one", child.Name)
		}
		children, child.pos, child.HasStatement = append(children, child), d.table.pos, true
		child.statement = d.table.pos.File.Text[d.table.pos.Offset:d.end]
		if d.search != nil {
			child.Search = &Search{wildcard: *d.search}
		}
		if d.by.isPresent() {
			child.By = r.getAttribute(r.findSlot(table, d.column).target, d.by)
		}
	}
	for _, child := range children {
		if child.By != nil && (child.Binned || child.By.By != nil) {
			raiseError(child.pos, "the reference %s can be neither binned nor chosen by another reference; name a plain column after BY", child.Name)
		}
	}
	return children
}

func (r *resolver) requireTable(name token) *check.Table {
	table := r.findTable(name.text)
	if table == nil {
		names, _ := r.tables.Names() // The names are only used for the hint.
		raiseError(name.pos, "there is no table %s; %s", name.text, check.FormatHint(name.text, names, "create it, or name its database with --db"))
	}
	return table
}

func (r *resolver) findTable(name string) *check.Table {
	table, err := r.tables.Table(name)
	if err != nil {
		panic(failure{err})
	}
	return table
}

func requireColumn(table *check.Table, name token) check.Column {
	found, ok := findColumn(table, name.text)
	if !ok {
		names := listTableColumns(table)
		raiseError(name.pos, "%s has no column %s; %s", table.Name, name.text, check.FormatHint(name.text, names, "choose from "+strings.Join(names, ", ")))
	}
	return found
}

func (r *resolver) getEntity(pos syntax.Pos, table *check.Table) *Entity {
	if r.entities[table] == nil {
		key := getRowKey(table)
		if len(key) == 0 {
			raiseError(pos, "the rows of %s need names; give it a primary key, or read it through a view with a column id", table.Name)
		}
		entity := &Entity{Name: table.Name, ID: strings.Join(key, ", "), Rows: Predicate(table.Name + " rows"), table: table}
		r.useRows(entity.Rows, entity)
		r.entities[table] = entity
	}
	return r.entities[table]
}

func (r *resolver) getAttribute(table *check.Table, written token) *Attribute {
	columnName := requireColumn(table, written).Name
	name := table.Name + "." + columnName
	if r.attributes[name] == nil {
		stem := table.Name + "_" + columnName
		a := newAttribute(r.getEntity(written.pos, table), columnName, written.pos)
		a.Posterior, a.CPD = r.declareView(written.pos, stem), r.newCPD(written.pos, stem)
		r.attributes[name], r.Attributes = a, append(r.Attributes, a)
	}
	return r.attributes[name]
}

func newAttribute(e *Entity, column string, pos syntax.Pos) *Attribute {
	name := e.Name + "." + column
	return &Attribute{
		Name: name, Entity: e, Column: column, IsForeignKey: len(filterKeys(e.table, matchSourceColumn(column))) > 0,
		Cells: Predicate(name), Numbers: Predicate(name + " numbers"), pos: pos, values: Predicate(name + " values"),
	}
}

func (r *resolver) reserveName(pos syntax.Pos, name string) string {
	if r.names[strings.ToLower(name)] {
		raiseError(pos, "the model needs the name %s twice; rename a column, or the model with --name", name)
	}
	r.names[strings.ToLower(name)] = true
	return name
}

func (r *resolver) declareView(pos syntax.Pos, name string) Predicate {
	view := Predicate(r.reserveName(pos, name))
	r.Views[view] = pos
	return view
}
