package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/compiler/dialect"
	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/host"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Target holds the installation options of a program.
type Target struct {
	// Name is the program name. Each object's definition records it, so that the object can be replaced or dropped.
	Name    string
	Prefix  string
	Dialect dialect.Dialect
	// DisableRewrite leaves matrix products to SQL.
	DisableRewrite bool
	// Approximate is the absolute error allowed for sampling, or 0 for exact answers.
	Approximate float64
}

// Object is the view or virtual table that exposes one predicate.
type Object struct {
	Name      string
	Predicate *check.Predicate
	// Virtual is the reason for using a virtual table, or "" for a view.
	Virtual string
	// Definition is the part of the CREATE statement after the name.
	Definition string

	temporary bool
}

// Create returns the object's CREATE statement. name must be a quoted identifier.
func (o Object) Create(name string) string {
	switch {
	case o.Virtual != "":
		return "CREATE VIRTUAL TABLE " + name + o.Definition
	case o.temporary:
		return "CREATE OR REPLACE TEMPORARY VIEW " + name + o.Definition
	}
	return "CREATE VIEW " + name + o.Definition
}

// ColumnTypes maps an affinity to the declared type of a virtual table's column, so that it compares like a view's
// column.
var ColumnTypes = map[check.Affinity]string{check.TextAffinity: " TEXT", check.NumberAffinity: " NUMERIC"}

// FormatMarker returns the comment line that identifies the definition of object as belonging to program.
func FormatMarker(program, object string) string {
	return "\n-- " + strconv.Quote(object) + " of the probrel program " + strconv.Quote(program) + "\n"
}

// BuildObjects returns an object for each predicate that the program defines.
func (p *Program) BuildObjects(target Target) ([]Object, error) {
	if p.Model != nil && target.Dialect != dialect.SQLite {
		return nil, fmt.Errorf("the %s dialect cannot express a relational model, which needs the solver; use the sqlite dialect", target.Dialect.Name)
	}
	var objects []Object
	for _, predicate := range p.Predicates {
		if predicate.Hidden {
			continue
		}
		object, err := p.BuildObject(target, predicate, target.Prefix+predicate.Name)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// BuildObject returns the object that exposes predicate under name.
func (p *Program) BuildObject(target Target, predicate *check.Predicate, name string) (Object, error) {
	root, heading := p.Plan(predicate), FormatMarker(target.Name, name)
	for _, rule := range predicate.Rules {
		heading += formatComment(rule.Text)
	}
	object := Object{Name: name, Predicate: predicate}
	if err := findDependenceError(root); err != nil && (target.Dialect != dialect.SQLite || !p.isReadByRule(predicate)) {
		return Object{}, syntax.Errorf(predicate.Pos, "%v", err)
	}
	if target.Dialect == dialect.SQLite {
		object.Virtual = getVirtualTableReason(root, target)
		if object.Virtual == "" && predicate.InlinesImport {
			object.Virtual = "it must follow changes to the rules of another program"
		}
	} else if err := checkExpressible(root, predicate, target.Dialect); err != nil {
		return Object{}, err
	}
	if object.Virtual != "" {
		args := []string{target.Name, predicate.Name}
		for i, column := range predicate.Columns {
			args = append(args, column+ColumnTypes[root.Columns[i].Affinity])
		}
		for i, arg := range args {
			args[i] = host.FormatLiteral(value.Text(arg))
		}
		object.Definition = " USING probrel(" + heading + "  " + strings.Join(args, ", ") + ")"
		return object, nil
	}
	selection, err := target.Dialect.PrintView(root, predicate.Columns)
	if err == nil && target.Dialect == dialect.Spark {
		// spark-sql ends a statement at a semicolon that ends a line, and expands ${variables} anywhere.
		object.temporary, heading = true, strings.NewReplacer(";\n", ".\n", "${", "$ {").Replace(heading)
		if strings.Contains(name+selection, "${") || strings.Contains(name+selection, ";\n") {
			err = errors.New("a name contains ${, or a semicolon and a line break; rename it")
		}
	}
	if err != nil {
		return Object{}, syntax.Errorf(predicate.Pos, "the %s dialect cannot express %s: %v", target.Dialect.Name, predicate.Name, err)
	}
	object.Definition = " AS" + heading + selection
	return object, nil
}

// findDependenceError returns the error that evaluating root would raise for events of unknown dependence.
func findDependenceError(root *plan.Node) (err error) {
	plan.Walk(root, func(node *plan.Node) {
		if solve, isSolve := node.Op.(logic.Solve); isSolve && err == nil {
			err = solve.Relation.CheckDependence()
		}
	})
	return err
}

// isReadByRule reports whether predicate may be useful without its view, as the bag of an assumption.
func (p *Program) isReadByRule(predicate *check.Predicate) bool {
	return slices.ContainsFunc(p.Predicates, func(reader *check.Predicate) bool {
		return reader != predicate && slices.ContainsFunc(reader.Rules, func(rule *check.Rule) bool {
			return slices.ContainsFunc(rule.Positive, func(goal check.Goal) bool { return goal.Target == predicate })
		})
	})
}

func formatComment(text string) string {
	return "-- " + strings.NewReplacer("\n", "\n-- ", "\r", " ", "\x00", " ").Replace(strings.TrimSpace(text)) + "\n"
}

func getVirtualTableReason(root *plan.Node, target Target) string {
	switch {
	case plan.ContainsNode(root, NeedsSolver):
		return "it has no safe plan, so the exact solver answers it"
	case !target.DisableRewrite && plan.HasProduct(root):
		return "its matrix products run in Go"
	case plan.ContainsNode(root, readsVirtualTable):
		return "it reads a virtual table, which a stored view must not name"
	case plan.ContainsNode(root, hasManyFacts):
		return "its facts are too many to write out"
	case plan.CountExpandedNodes(root) > plan.MaxStatementNodes:
		return "it runs as several statements"
	case len(root.Columns) > 0 && plan.ContainsNode(root, readsTable) && !dialect.SupportsFilterPushdown(root):
		return "SQLite would not carry a WHERE down to its tables"
	}
	return ""
}

func readsTable(node *plan.Node) bool {
	_, isScan := node.Op.(plan.Scan)
	return isScan
}

func readsVirtualTable(node *plan.Node) bool {
	return readsTable(node) && node.Op.(plan.Scan).Table.Virtual
}

func hasManyFacts(node *plan.Node) bool {
	facts, _ := node.Op.(plan.Facts)
	return len(facts) > plan.MaxInlineFacts
}

// maxViewSteps bounds the plan nodes of a view, counting each reference. A node may need two cursors,
// and SQLite 3.54 rejects a statement with common table expressions that needs 1,000.
var maxViewSteps = map[dialect.Dialect]float64{dialect.Portable: 450, dialect.Spark: 10000}

// checkExpressible returns an error if dialect d cannot express the plan root as a view.
func checkExpressible(root *plan.Node, predicate *check.Predicate, d dialect.Dialect) error {
	var reason string
	switch {
	case plan.ContainsNode(root, NeedsSolver):
		reason = "needs the exact solver, as recursion, evidence and rules with no safe plan do; give its head an assumption"
	case d == dialect.Portable && plan.ContainsNode(root, readsVirtualTable):
		reason = "reads one of probrel's virtual tables; copy its rows to a table"
	case plan.CountExpandedNodes(root) > maxViewSteps[d]:
		reason = fmt.Sprintf("expands to over %.0f steps of SQL; store a part of it in a table", maxViewSteps[d])
	default:
		return nil
	}
	return syntax.Errorf(predicate.Pos, "the %s dialect cannot express %s, which %s, or use the sqlite dialect", d.Name, predicate.Name, reason)
}
