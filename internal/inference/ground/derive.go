package ground

import (
	"fmt"
	"math"
	"slices"

	"github.com/probrel/probrel/compiler/plan"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/inference/solver"
	formula "github.com/probrel/probrel/internal/inference/solver/propositional"
	"github.com/probrel/probrel/internal/logspace"
)

// bytesPerRule covers a ground rule with a short body, and the solver's copies of it.
const bytesPerRule = 128

// deriver converts each match of a rule into a row of its head table and a rule of the ground program.
type deriver struct {
	*grounder
	*rule
	matched  []int // for each positive goal, its index in a match
	instance []int // the slots that identify an instance of an annotated disjunction
	blocks   *blocks
	body     []formula.Literal
	tuple    []int32
}

// choice collects the blocks of one annotated disjunction.
type choice struct {
	blocks
	text string
}

func (g *grounder) newDeriver(r *rule, order []int) *deriver {
	d := &deriver{grounder: g, rule: r, matched: make([]int, len(order)), tuple: make([]int32, len(r.initialFrame)+r.head.width)}
	for i, goal := range order {
		d.matched[goal] = 1 + i // index 0 is the demand goal
	}
	if r.Choice == nil {
		return d
	}
	if g.choices[r.Choice] == nil {
		g.choices[r.Choice] = &choice{text: r.Text}
		g.choiceOrder = append(g.choiceOrder, g.choices[r.Choice])
	}
	d.blocks = &g.choices[r.Choice].blocks
	for _, atom := range r.Positive {
		variables := plan.ListVariables(atom.Args...)
		if events := atom.Relation.Events; events != nil {
			// A value read with P:: is an argument only in the alternatives that use it.
			variables = plan.Goal{Args: atom.Args}.ListKeyVariables(events)
		}
		d.instance = plan.SetUnion(d.instance, g.resolveSlots(r, plan.NewVariables(variables...))...)
	}
	return d
}

func (*deriver) flush() error { return nil }

func (d *deriver) emit(frame, rows []int32) error {
	if satisfiable, err := d.readBody(frame, rows); !satisfiable {
		return err
	}
	log, err := d.evaluateLogWeight(frame)
	if err != nil || log == logspace.Zero {
		return err
	}
	row, err := d.insertRow(d.head.table, gatherSlots(d.tuple, frame, d.head.args))
	if err != nil || d.head.certain {
		return err
	}
	probability := logspace.Always
	switch {
	case d.blocks != nil:
		d.blocks.add(gatherSlots(d.tuple, frame, d.instance), solver.Outcome{Atom: d.addChoiceAtom(row, frame), LogProb: log})
	case log < 0 && d.labels != nil:
		d.program.Add(d.addChoiceAtom(row, frame), logspace.FromLog(log))
	case log < 0:
		probability = logspace.FromLog(log)
	}
	d.program.Add(d.head.atoms[row], probability, d.body...)
	return d.meter.Reserve(bytesPerRule)
}

// addChoiceAtom appends to the body a new atom that is true when this instance fires.
func (d *deriver) addChoiceAtom(row int32, frame []int32) formula.Literal {
	choiceAtom := d.program.NewAtom()
	d.body = append(d.body, choiceAtom)
	if d.labels != nil {
		d.labels[choiceAtom] = label{d.head.table, row, d.rule, slices.Clone(frame)}
	}
	return choiceAtom
}

// readBody sets d.body to the uncertain literals of the match, and reports whether the body is satisfiable.
func (d *deriver) readBody(frame, rows []int32) (bool, error) {
	d.body = d.body[:0]
	for _, n := range d.negative {
		l, err := d.demandAtom(n, gatherSlots(d.tuple, frame, n.args))
		if err != nil || l == formula.True {
			return false, err
		}
		if l != formula.False {
			d.body = append(d.body, l.Not())
		}
	}
	for i, o := range d.positive {
		l, err := d.getLiteral(o.table, rows[d.matched[i]])
		if err != nil {
			return false, err
		}
		if l != formula.True {
			d.body = append(d.body, l)
		}
	}
	return true, nil
}

func (d *deriver) evaluateLogWeight(frame []int32) (float64, error) {
	switch weight := d.Weight.(type) {
	case syntax.Const:
		return math.Log(weight.Value.Real()), nil
	case syntax.Var:
		v := d.symbols.Value(frame[d.slots[weight.Name]])
		if !v.IsNumber() {
			return 0, fmt.Errorf("the weight %q is not a number; cast it in: %s", v, d.Text)
		}
		if log := convertToLogProb(logspace.NewWeight(v.Real()+0), true); !math.IsNaN(log) {
			return log, nil
		}
		return 0, newScoreError(d.head.relation.Name)
	}
	return 0, nil
}

// demandAtom returns a literal for tuple, which may be derived later or never.
func (g *grounder) demandAtom(n *negation, tuple []int32) (formula.Literal, error) {
	if n.leaf != nil {
		row, err := g.lookupRow(n.table, n.fullIndex, tuple)
		if row == none {
			return formula.False, err
		}
		if !n.certain && n.leaf.logs[row] == 0 {
			return formula.True, nil
		}
		return g.getLiteral(n.table, row)
	}
	if _, err := g.insertRow(n.demand, plan.Gather(tuple, n.bound)); err != nil {
		return 0, err
	}
	row, err := g.insertRow(n.demanded, tuple)
	return n.demanded.atoms[row], err
}

// finishProgram adds the rules and blocks that require every table to be complete.
func (g *grounder) finishProgram() error {
	for _, n := range g.negations {
		for demandedRow, atom := range n.demanded.atoms {
			if row := n.find(n.demanded.row(int32(demandedRow))); row != none {
				g.program.Add(atom, logspace.Always, n.atoms[row])
			}
		}
	}
	for _, t := range g.derived {
		if t.width == 1 {
			g.program.HintVariable(t.atoms)
		}
	}
	for _, t := range g.leaves {
		if g.maximizes && t.relation.Disjoint {
			if err := g.completeBlocks(t); err != nil {
				return err
			}
		}
		if err := t.leaf.blocks.addTo(&g.program, t.relation.Name, isConditionalTable(t.relation)); err != nil {
			return err
		}
	}
	for _, c := range g.choiceOrder {
		if err := c.addTo(&g.program, c.text, false); err != nil {
			return err
		}
	}
	return nil
}
