// Package catalog installs programs in a database, and evaluates their predicates.
package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/inference/ground"
	"github.com/probrel/probrel/internal/inference/unroll"
	"github.com/probrel/probrel/internal/option"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// Location is the connection, database and settings with which a program runs.
type Location struct {
	Conn   host.Conn
	Schema string
	compiler.Target
	// Estimator is em, count or "", which means em. It applies to a relational model.
	Estimator string
	// MPE makes the answers to queries those of the most probable world. It does not affect views.
	MPE bool
}

// ParseLocation reads the options schema, prefix, dialect, rewrite, approximate, estimator and mpe.
func ParseLocation(conn host.Conn, name string, options *option.Set) (Location, error) {
	location := Location{Conn: conn, Schema: cmp.Or(options.String("schema", ""), "main"),
		Name: name, Prefix: options.String("prefix", ""),
		DisableRewrite: !options.Bool("rewrite", true), Approximate: options.Float("approximate", 0),
		Estimator: strings.ToLower(options.String("estimator", "")), MPE: options.Bool("mpe", false)}
	if location.Approximate < 0 || location.Approximate >= 1 {
		return location, option.Errorf("approximate is the allowed error of a probability, such as 0.01; it must be from 0 to under 1, not %g", location.Approximate)
	}
	if !slices.Contains([]string{"", "em", "count"}, location.Estimator) {
		return location, option.Errorf("estimator must be em or count, not %q", location.Estimator)
	}
	var err error
	location.Dialect, err = dialect.Lookup(options.String("dialect", dialect.SQLite.Name))
	return location, err
}

// Program is a program compiled against the tables of its Location.
type Program struct {
	Location
	*compiler.Program
	tables *tableCatalog
}

// Compile checks source against the database. It does not write.
func (p Location) Compile(source *syntax.Program) (*Program, error) {
	if model := source.Model; model != nil && model.Name == "" {
		model.Name, model.Prefix, model.UsesCounting = p.Name, p.Prefix, p.Estimator == "count"
	}
	if source.Model != nil && p.MPE {
		return nil, option.Errorf("mpe does not apply to a relational model, which has no queries; read the posteriors from its views")
	}
	if source.Model == nil && p.Estimator != "" {
		return nil, option.Errorf("estimator applies only to a relational model (.prm), and %s is not one", p.Name)
	}
	tables := &tableCatalog{conn: p.Conn, schema: p.Schema, needsPlainViews: p.Dialect != dialect.SQLite}
	compiled, err := compiler.Compile(source, tables)
	return &Program{p, compiled, tables}, err
}

// Session returns a session in which to run the program's plans.
func (p *Program) Session() *executor.Session {
	options := p.buildExecutorOptions()
	if p.Model != nil {
		options.Solver = p.newUnrolledModel().Solve
	}
	return executor.NewSession(p.Conn, p.Schema, options)
}

func (p *Program) newUnrolledModel() *unroll.Model {
	return unroll.New(p.Program, executor.NewSession(p.Conn, p.Schema, p.buildExecutorOptions()))
}

func (p *Program) buildExecutorOptions() executor.Options {
	return executor.Options{
		Dialect: p.Dialect, DisableRewrite: p.DisableRewrite || p.Dialect != dialect.SQLite,
		Approximate: max(p.Approximate, p.tables.approximate), Solver: ground.Solve, Counts: p.tables.termCounts,
	}
}
