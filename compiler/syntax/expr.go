package syntax

import (
	"iter"
	"slices"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// Expr is a Var, a Const, an Operation or a Call.
type Expr interface{ Position() Pos }

// Var is a variable. Each one named "_" is fresh.
type Var struct {
	Pos  Pos
	Name string
}

// Const is a number or a string.
type Const struct {
	Pos   Pos
	Value value.Value
}

// Operation applies one of + - * / % || = != < <= > >= LIKE GLOB, or NOT LIKE or NOT GLOB,
// to two operands, or - to one.
type Operation struct {
	Pos      Pos
	Operator string
	Operands []Expr
}

// Call applies a scalar function of SQL, named in lower case.
type Call struct {
	Pos      Pos
	Function string
	Args     []Expr
}

// Position implements Expr.
func (v Var) Position() Pos { return v.Pos }

// Position implements Expr.
func (c Const) Position() Pos { return c.Pos }

// Position returns the position of the operator.
func (o Operation) Position() Pos { return o.Pos }

// Position returns the position of the function name.
func (c Call) Position() Pos { return c.Pos }

// Cast returns CAST(operand AS sqlType).
func Cast(pos Pos, operand Expr, sqlType string) Call {
	return Call{Pos: pos, Function: "cast", Args: []Expr{operand, Const{Pos: pos, Value: value.Text(sqlType)}}}
}

// CastType returns TEXT, INTEGER, REAL or NUMERIC if c casts its first argument, and otherwise "".
func (c Call) CastType() string {
	if c.Function != "cast" || len(c.Args) != 2 {
		return ""
	}
	typeName, _ := c.Args[1].(Const)
	switch name := typeName.Value.String(); name {
	case "TEXT", "INTEGER", "REAL", "NUMERIC":
		return name
	}
	return ""
}

// ListChildren returns the operands or arguments of e.
func ListChildren(e Expr) []Expr {
	switch e := e.(type) {
	case Operation:
		return e.Operands
	case Call:
		return e.Args
	}
	return nil
}

// SplitOperation returns the operator, function name or cast type of e, and its operands. The name is "" for a leaf.
func SplitOperation(e Expr) (name string, operands []Expr) {
	switch e := e.(type) {
	case Operation:
		return e.Operator, e.Operands
	case Call:
		if e.CastType() != "" {
			return e.CastType(), e.Args[:1]
		}
		return e.Function, e.Args
	}
	return "", nil
}

// Walk yields each of exprs and its subexpressions, in pre-order.
func Walk(exprs ...Expr) iter.Seq[Expr] {
	return func(yield func(Expr) bool) { walkExprs(exprs, yield) }
}

func walkExprs(exprs []Expr, yield func(Expr) bool) bool {
	for _, e := range exprs {
		if !yield(e) || !walkExprs(ListChildren(e), yield) {
			return false
		}
	}
	return true
}

// ListVars returns every occurrence of a variable, from left to right.
func ListVars(exprs ...Expr) []Var {
	var vars []Var
	for e := range Walk(exprs...) {
		if v, ok := e.(Var); ok {
			vars = append(vars, v)
		}
	}
	return vars
}

// NewInteger returns the constant n.
func NewInteger(pos Pos, n int64) Expr { return Const{Pos: pos, Value: value.Int(n)} }

// NewText returns the constant text.
func NewText(pos Pos, text string) Expr { return Const{Pos: pos, Value: value.Text(text)} }

// NewConstantBody returns a body without variables that is always true, or always false.
func NewConstantBody(pos Pos, isTrue bool) Body {
	operands := []Expr{Const{Pos: pos, Value: value.Bool(isTrue)}, NewInteger(pos, 1)}
	return Body{Tests: []Expr{Operation{Pos: pos, Operator: "=", Operands: operands}}}
}

// SplitAssignment reports whether test is V = expr or expr = V, where V is not in bound and all variables of expr are.
func SplitAssignment(test Expr, bound map[string]bool) (variable string, expr Expr, isAssignment bool) {
	equation, _ := test.(Operation)
	if equation.Operator != "=" {
		return "", nil, false
	}
	isFree := func(v Var) bool { return !bound[v.Name] }
	for side, operand := range equation.Operands {
		other := equation.Operands[1-side]
		if v, ok := operand.(Var); ok && v.Name != "_" && isFree(v) && !slices.ContainsFunc(ListVars(other), isFree) {
			return v.Name, other, true
		}
	}
	return "", nil, false
}
