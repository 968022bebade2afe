package dialect

import (
	"fmt"

	"github.com/probrel/probrel/internal/tensor"
)

// aggregator prints the aggregates of weights, over a group or a window.
type aggregator struct {
	source
	over string
}

// aggregateResult is the SQL for a weight, for the logarithm of its magnitude, and for the table that both read.
type aggregateResult struct{ prob, log, from string }

func (a aggregator) combine(combiner tensor.Combiner, logical bool) aggregateResult {
	result := aggregateResult{from: a.name}
	switch combiner {
	case tensor.Sum:
		result.prob, result.log = a.formatSum(a.formatProb()), a.formatLogSum()
		if logical && !a.Score {
			result.prob = a.formatOperation("min", true, result.prob, "1.0")
		}
	case tensor.Or:
		result.prob = a.formatOr()
		// Below 1e-20, the probability of two events together is lost in rounding, so the disjunction equals the sum.
		result.log = fmt.Sprintf("CASE WHEN abs(%s) < 1e-20 THEN %s ELSE ln(abs(%s)) END", result.prob, a.formatLogSum(), result.prob)
	case tensor.Max:
		result.prob, result.log = a.formatCall("max", a.formatProb()), a.formatCall("max", a.formatLog())
	case tensor.Product:
		result.prob, result.log = a.formatProduct(a.formatProb(), a.formatLog(), a.Zero, a.Signed)
		return result
	case tensor.Exists:
	}
	if a.Signed {
		result.log = fmt.Sprintf("CASE WHEN %s < 0 THEN ln(abs(%s)) ELSE %s END", a.formatCall("min", "prob"), result.prob, result.log)
	}
	return result
}

func (a aggregator) formatCall(function, args string) string {
	return function + "(" + args + ")" + a.over
}

// formatExtensionCall calls one of probrel's aggregates, which take the multiplicity as a second argument.
func (a aggregator) formatExtensionCall(function, arg string) string {
	if a.HasMultiplicity {
		arg += ", copies"
	}
	return a.formatCall(function, arg)
}

func (a aggregator) formatSum(term string) string {
	switch {
	case !a.HasMultiplicity:
		return a.formatCall("sum", term)
	case term == a.one:
		return a.formatCall("sum", "copies")
	}
	return a.formatCall("sum", "copies * "+term)
}

func (a aggregator) formatLogSum() string {
	if a.hasExtension {
		return a.formatExtensionCall("probrel_log_sum", a.formatLog())
	}
	return a.formatCall("max", "peak") + " + ln(" + a.formatSum("exp(log_prob - peak)") + ")"
}

func (a aggregator) formatProduct(prob, log string, zero, signed bool) (product, logarithm string) {
	logarithm = a.formatSum(log)
	if zero {
		logarithm = fmt.Sprintf("CASE WHEN %s = %s THEN %s END", a.formatCall("count", log), a.formatCall("count", "*"), logarithm)
	}
	product = "coalesce(exp(" + logarithm + "), 0.0)"
	if signed {
		product += " * (1 - 2 * " + a.formatOperation("%", false, a.formatSum("CASE WHEN "+prob+" < 0 THEN 1 ELSE 0 END"), "2") + ")"
	}
	return product, logarithm
}

func (a aggregator) formatOr() string {
	if !a.Score {
		return a.formatProbabilityOr(a.formatProb())
	}
	complement, _ := a.formatProduct("1 - prob", "ln(abs(1 - prob))", true, true)
	return fmt.Sprintf("CASE WHEN %s THEN %s ELSE 1 - %s END", a.formatRangeCheck(), a.formatProbabilityOr(a.formatOperation("max", true, "0.0", a.formatOperation("min", true, "prob", "1.0"))), complement)
}

func (a aggregator) formatRangeCheck() string {
	return a.formatCall("min", "prob") + " >= 0 AND " + a.formatCall("max", "prob") + " <= " + maxProbability
}

func (a aggregator) formatProbabilityOr(prob string) string {
	if a.hasExtension {
		return a.formatExtensionCall("probrel_or", prob)
	}
	// SQLite has neither log1p nor expm1. A Taylor series replaces the first near 0, and a tanh identity replaces the
	// second.
	complement := a.formatSum(fmt.Sprintf("CASE WHEN %[1]s < 1e-4 THEN -%[1]s * (1 + %[1]s / 2 + %[1]s * %[1]s / 3) ELSE coalesce(ln(1 - %[1]s), -%[2]s) END", prob, a.infinity))
	return fmt.Sprintf("2 * tanh(%[1]s / -2) / (1 + tanh(%[1]s / -2))", complement)
}

// rejectMergedScores guards a logical aggregate: a single score passes through, and a score in a larger group is an
// error.
func (a aggregator) rejectMergedScores(total aggregateResult, predicate string) aggregateResult {
	failure := a.formatFailuref("%s would have to merge a score outside 0..1 as if it were a probability; "+
		"give its head SUM, SUBSUMED, PROD or INDEPENDENT", predicate)
	formatCase := func(single, merged string) string {
		return fmt.Sprintf("CASE WHEN %s THEN %s%s    WHEN %s = 1 THEN max(%s)%s    ELSE %s END",
			a.formatRangeCheck(), merged, newline, a.formatSum(a.one), single, newline, failure)
	}
	return aggregateResult{formatCase("prob", total.prob), formatCase(a.formatLog(), total.log), total.from}
}
