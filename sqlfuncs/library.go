// Package sqlfuncs declares every SQL function and virtual table once, for all hosts.
// [Library] lists them, and each other file implements one group. docs/sql.md is the reference.
package sqlfuncs

import (
	"slices"

	"github.com/probrel/probrel/internal/accumulator"
	"github.com/probrel/probrel/internal/executor"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/sqlite/callback"
	"github.com/probrel/probrel/internal/sqlite/host"
)

// Library returns the functions and modules that a driver registers on each connection.
func Library() host.Library {
	return host.Library{
		Scalars: []host.Scalar{
			// Pages and classifiers.
			{Name: "probrel_import", Args: host.Variadic, Call: importFiles},
			{Name: "probrel_index", Args: host.Variadic, Call: indexPages},
			{Name: "probrel_classify", Args: host.Variadic, Call: classifyPages},
			{Name: "probrel_predict_class", Args: host.Variadic, Effect: host.ReadOnly, Call: predictClass},
			{Name: "probrel_evaluate", Args: host.Variadic, Call: evaluateModels},
			{Name: "probrel_structure", Args: host.Variadic, Call: formatStructure},
			newCoherenceFunction("probrel_internal_coherence", page.InternalCoherence),
			newCoherenceFunction("probrel_external_coherence", page.ExternalCoherence),

			// Programs.
			{Name: "probrel_run", Args: host.Variadic, Call: runProgram},
			{Name: "probrel_query", Args: host.Variadic, Call: queryProgram},
			{Name: "probrel_compile", Args: host.Variadic, Call: compileProgram},
			{Name: "probrel_explain_atom", Args: host.Variadic, Call: explainAtom},
			{Name: "probrel_drop", Args: host.Variadic, Call: dropProgram},
			{Name: "probrel_fail", Args: 1, Effect: host.Pure, Call: raiseError},

			// The library itself.
			{Name: "probrel_version", Effect: host.Pure, Call: getVersion},
			callback.Function,
		},
		Aggregates: slices.Concat(
			newWeightedAggregates[accumulator.Or]("probrel_or"),
			newWeightedAggregates[accumulator.Product]("probrel_product"),
			newWeightedAggregates[accumulator.LogSum]("probrel_log_sum"),
			countAggregates,
		),
		Modules: slices.Concat([]host.Module{
			// Table-valued functions.
			predictFunction.Module(),
			suggestFunction.Module(),
			similarFunction.Module(),
			explainFunction.Module(),
			statusFunction.Module(),
			summaryModule,
			termsFunction.Module(),
		}, tableModules, executor.ListModules()),
		OnOpen: registerEponymousTables,
	}
}
