package catalog

import (
	"fmt"

	"github.com/probrel/probrel/compiler/logic"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/ground"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Explain returns up to count proofs of a ground atom, and up to count facts to which it is most sensitive. It does not
// write.
func (p Location) Explain(source *syntax.Program, atom syntax.Goal, count int) ([]ground.Reason, error) {
	var args []value.Value
	for _, arg := range atom.Args {
		if constant, ok := arg.(syntax.Const); ok {
			args = append(args, constant.Value)
		}
	}
	if len(args) < len(atom.Args) || atom.Negated || atom.Aggregation != syntax.None || atom.Estimate != nil || atom.Value != nil {
		return nil, fmt.Errorf("only a single ground atom can be explained; give %s a constant for each argument, and nothing else", atom.Predicate)
	}
	withQuery := *source
	withQuery.Queries = []syntax.Query{{Pos: atom.Pos, Body: syntax.Body{Goals: []syntax.Goal{atom}}}}
	program, err := p.Compile(&withQuery)
	if err != nil {
		return nil, err
	}
	evaluation := program.Session().Begin()
	defer evaluation.Close()
	evaluation.Approximate = 0
	return ground.Explain(evaluation, logic.Solve{Relation: program.Relations[program.Queries[0].Target], Evidence: program.Evidence}, args, count)
}
