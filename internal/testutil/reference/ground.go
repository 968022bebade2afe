package reference

import (
	"slices"

	"github.com/probrel/probrel/compiler/check"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// instance is a ground instance of a logical rule, or a stored atom.
type instance struct {
	head   []value.Value
	weight float64
	proof  proof
}

func (in instance) formatName() string { return formatAtom("atom", in.head) }

func (in instance) hasScore() bool {
	return isScore(in.weight) || slices.ContainsFunc(in.proof.body, func(l literal) bool { return l.atom.score != 0 })
}

// computeProduct returns the product of the weight and the values of the body, which is how scores combine.
func (in instance) computeProduct() float64 {
	x := in.weight
	for _, l := range in.proof.body {
		if l.isTrue {
			x *= l.atom.computeValue(nil)
		} else {
			x *= 1 - l.atom.computeValue(nil)
		}
	}
	return x
}

func (e *evaluator) groundInstances(p *check.Predicate) []instance {
	var all []instance
	for _, a := range newEvents(func() []row { return e.listStoredRows(p) }).atoms() {
		all = append(all, instance{a.args, 1, proof{body: []literal{{a, true}}}})
	}
	for _, rule := range p.Rules {
		for _, d := range e.join(p, rule, listAtomRows) {
			in := instance{head: d.bindings.evalAll(rule.Head), weight: d.bindings.evalWeight(rule)}
			in.proof.body = e.groundNegations(p, rule, d.bindings)
			for _, r := range d.rows {
				in.proof.body = append(in.proof.body, literal{r.atom, true})
			}
			if rule.Weight != nil && !isScore(in.weight) {
				in.proof.event = e.getEvent(rule, d.bindings)
			}
			all = append(all, in)
		}
	}
	return all
}

func listAtomRows(r *relation) []row {
	var rows []row
	for _, a := range r.atoms() {
		rows = append(rows, row{args: a.args, atom: a})
	}
	return rows
}

// getEvent returns the event of the ground instance b of rule. The heads of a choice are outcomes of one variable.
func (e *evaluator) getEvent(rule *check.Rule, b bindings) event {
	var owner any = rule
	heads := []*check.Rule{rule}
	if rule.Choice != nil {
		owner, heads = rule.Choice, e.choices[rule.Choice]
	}
	key := choiceKey{owner, b.String()}
	if e.choiceVariables[key] == nil {
		e.choiceVariables[key] = new(variable)
		for _, head := range heads {
			e.choiceVariables[key].add(b.evalWeight(head))
		}
	}
	return event{e.choiceVariables[key], slices.Index(heads, rule)}
}

type choiceKey struct {
	owner    any // a rule or a choice
	instance string
}

// ground returns the atoms of a logical predicate that is not recursive.
func (e *evaluator) ground(p *check.Predicate, level int) []*atom {
	var atoms []*atom
	for _, group := range groupBy(e.groundInstances(p), instance.formatName) {
		if slices.ContainsFunc(group, instance.hasScore) {
			atoms = append(atoms, buildScoreAtom(p, group)...)
			continue
		}
		atoms = append(atoms, &atom{args: group[0].head, level: level, proofs: listProofs(group)})
	}
	return atoms
}

func listProofs(instances []instance) []proof {
	all := make([]proof, len(instances))
	for i, in := range instances {
		all[i] = in.proof
	}
	return all
}

func buildScoreAtom(p *check.Predicate, group []instance) []*atom {
	group = slices.DeleteFunc(group, func(in instance) bool { return in.computeProduct() == 0 })
	if len(group) > 1 {
		raiseError("%s merges scores", p.Name)
	}
	if len(group) == 0 {
		return nil
	}
	return []*atom{buildAtom([]row{{args: group[0].head, weight: group[0].computeProduct(), count: 1}}, nil)}
}

// defineCycle grounds the rules of cycle repeatedly, until a fixpoint.
func (e *evaluator) defineCycle(cycle []*check.Predicate, level int) {
	found := map[*check.Predicate][]*atom{}
	started := false
	saturate := func() {
		for hasGrown := !started; hasGrown; {
			started, hasGrown = true, false
			for _, p := range cycle {
				before := len(found[p])
				found[p] = e.reground(p, found[p], level)
				hasGrown = hasGrown || len(found[p]) > before
			}
		}
	}
	for _, p := range cycle {
		e.relations[p] = newExactRelation(&relation{atoms: func() []*atom { saturate(); return found[p] }})
	}
}

func (e *evaluator) reground(p *check.Predicate, atoms []*atom, level int) []*atom {
	const maxAtoms = 300
	for _, group := range groupBy(e.groundInstances(p), instance.formatName) {
		if slices.ContainsFunc(group, instance.hasScore) {
			raiseError("%s is recursive, and reads a score", p.Name)
		}
		index := slices.IndexFunc(atoms, func(a *atom) bool { return formatAtom("atom", a.args) == group[0].formatName() })
		if index < 0 {
			index, atoms = len(atoms), append(atoms, &atom{args: group[0].head, level: level})
		}
		atoms[index].proofs = listProofs(group)
	}
	if len(atoms) > maxAtoms {
		panic(failure{errTooBig})
	}
	return atoms
}
