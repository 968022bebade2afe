package problog

import (
	"math/big"

	"github.com/probrel/probrel/compiler/syntax"
)

// ProbLog's integers are unbounded, while SQLite has 64 bits and computes pow and / in floating point. Constants are
// therefore folded exactly, and elsewhere exact() turns a rounded integer into an error.

// maxFoldedBits bounds the time and memory of folding one constant.
const maxFoldedBits = 4096

// foldInteger evaluates e if it is integer arithmetic on literals, and otherwise returns nil.
func foldInteger(e term) *big.Int {
	if e.Kind == syntax.Number && len(e.Text) < maxFoldedBits {
		n, _ := new(big.Int).SetString(e.Text, 10)
		return n
	}
	if e.Kind != syntax.Word || len(e.args) == 0 || len(e.args) > 2 {
		return nil
	}
	a := foldInteger(e.args[0])
	if a == nil || a.BitLen() > maxFoldedBits {
		return nil
	}
	if e.hasFunctor("-", 1) {
		return a.Neg(a)
	}
	if len(e.args) == 1 {
		return nil
	}
	if b := foldInteger(e.args[1]); b != nil {
		return applyIntegerOperator(e.Text, a, b)
	}
	return nil
}

func applyIntegerOperator(operator string, a, b *big.Int) *big.Int {
	switch operator {
	case "+":
		return a.Add(a, b)
	case "-":
		return a.Sub(a, b)
	case "*":
		return a.Mul(a, b)
	case "**", "^":
		if b.Sign() >= 0 && b.BitLen() < 32 && b.Int64()*int64(a.BitLen()) <= maxFoldedBits {
			return a.Exp(a, b, nil)
		}
	case "//", "div", "mod", "rem":
		if b.Sign() == 0 {
			return nil
		}
		quotient, remainder := new(big.Int).QuoRem(a, b, new(big.Int))
		if remainder.Sign()*b.Sign() < 0 { // ProbLog rounds the quotient down.
			quotient.Sub(quotient, big.NewInt(1))
			remainder.Add(remainder, b)
		}
		if operator == "mod" || operator == "rem" {
			return remainder
		}
		return quotient
	}
	return nil
}

// buildFractionTest returns a test that is true unless a and b are both integers.
func buildFractionTest(pos syntax.Pos, a, b syntax.Expr) syntax.Expr {
	buildFraction := func(x syntax.Expr) syntax.Expr {
		return newCall(pos, "abs", newCall(pos, "mod", x, syntax.NewInteger(pos, 1)))
	}
	return newOperation(pos, ">", newOperation(pos, "+", buildFraction(a), buildFraction(b)), syntax.NewInteger(pos, 0))
}

// buildSignTest returns a test that is true if remainder and divisor have opposite signs.
func buildSignTest(pos syntax.Pos, remainder, divisor syntax.Expr) syntax.Expr {
	return newOperation(pos, "<", newOperation(pos, "*", remainder, newCall(pos, "sign", divisor)), syntax.NewInteger(pos, 0))
}

// buildModulo takes the sign of b, where SQL takes that of a. SQL's % truncates its operands, and its mod rounds them.
func buildModulo(pos syntax.Pos, a, b syntax.Expr) syntax.Expr {
	adjust := func(remainder syntax.Expr) syntax.Expr {
		return newOperation(pos, "+", remainder, newCall(pos, "iif", buildSignTest(pos, remainder, b), b, syntax.NewInteger(pos, 0)))
	}
	ofIntegers := newOperation(pos, "%", newCall(pos, "exact", a), newCall(pos, "exact", b))
	return newCall(pos, "iif", buildFractionTest(pos, a, b), adjust(newCall(pos, "mod", a, b)), adjust(ofIntegers))
}

// buildFloorDivision derives the quotient from the remainder, since floor(1 / 0.1) is 10 where 1 // 0.1 is 9.
func buildFloorDivision(pos syntax.Pos, a, b syntax.Expr) syntax.Expr {
	dividend := newCall(pos, "exact", syntax.Cast(pos, newOperation(pos, "+", a, syntax.NewInteger(pos, 0)), "REAL"))
	remainder := newCall(pos, "mod", a, b)
	truncated := newCall(pos, "exact", newCall(pos, "round", newOperation(pos, "/", newOperation(pos, "-", dividend, remainder), b)))
	correction := newCall(pos, "iif", buildSignTest(pos, remainder, b), syntax.NewInteger(pos, 1), syntax.NewInteger(pos, 0))
	return newOperation(pos, "-", syntax.Cast(pos, truncated, "INTEGER"), correction)
}

// buildExactPower fails if a and b are integers, and their power is too large for a float to have all its digits.
func buildExactPower(pos syntax.Pos, a, b syntax.Expr) syntax.Expr {
	power := newCall(pos, "pow", a, b)
	return newCall(pos, "iif", buildFractionTest(pos, a, b), power, newCall(pos, "exact", power))
}

// buildRound rounds half to even.
func buildRound(pos syntax.Pos, x syntax.Expr) syntax.Expr {
	one, two := syntax.NewInteger(pos, 1), syntax.NewInteger(pos, 2)
	isTie := newOperation(pos, "=", newOperation(pos, "*", two, newCall(pos, "abs", newCall(pos, "mod", x, one))), one)
	nearestEven := newOperation(pos, "*", two, newCall(pos, "round", newOperation(pos, "/", x, two)))
	return newCall(pos, "iif", isTie, nearestEven, newCall(pos, "round", x))
}
