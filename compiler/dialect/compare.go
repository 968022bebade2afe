package dialect

import (
	"github.com/probrel/probrel/compiler/check"
)

// needsAffinityRemoval reports whether SQLite might convert between 1 and '1' when it compares a with b.
func needsAffinityRemoval(a, b operand) bool {
	switch {
	case a.affinity == b.affinity:
		return false
	case a.affinity == check.AnyAffinity:
		return a.kind != b.affinity
	case b.affinity == check.AnyAffinity:
		return b.kind != a.affinity
	}
	return true
}

// formatComparison orders every number before every text, regardless of the engine's implicit conversions.
func (p *printer) formatComparison(a operand, operator string, b operand) string {
	switch {
	case !p.isStaticallyTyped && needsAffinityRemoval(a, b):
		return "+" + a.sql + " " + operator + " +" + b.sql // unary plus removes the affinities
	case !p.isStaticallyTyped:
	case b.sql == "NULL":
		return a.sql + " IS NOT NULL"
	case a.kind == check.NumberAffinity && b.kind == check.TextAffinity:
		return "0 " + operator + " 1"
	case a.kind == check.TextAffinity && b.kind == check.NumberAffinity:
		return "1 " + operator + " 0"
	}
	return a.sql + " " + operator + " " + b.sql
}

// formatEquality is formatComparison for "=", in a form that can use an index on either side.
func (p *printer) formatEquality(a, b operand) string {
	if p.isStaticallyTyped || !needsAffinityRemoval(a, b) {
		return p.formatComparison(a, "=", b)
	}
	bothDirections := a.sql + " = +" + b.sql + " AND +" + a.sql + " = " + b.sql
	if a.affinity == check.AnyAffinity || b.affinity == check.AnyAffinity {
		return bothDirections
	}
	return bothDirections + " AND " + p.formatComparison(a, "=", b)
}
