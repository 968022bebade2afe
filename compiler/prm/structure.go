package prm

import (
	"slices"

	"github.com/probrel/probrel/compiler/syntax"
)

// Structure is the keys and parents of a model as written, for a learner that resolves them itself.
type Structure struct {
	References   []Reference
	Dependencies []Dependency
}

// Name is an identifier and its position. Text is empty where an optional name is omitted.
type Name struct {
	Pos  syntax.Pos
	Text string
}

// Reference is a REFERENCES statement.
type Reference struct{ Table, Column, Target, TargetColumn Name }

// Dependency gives a column its parents. It has none if they are left to a search.
type Dependency struct {
	Table, Column Name
	Parents       []ParentPath
}

// ParentPath is a parent as written.
type ParentPath struct {
	Pos       syntax.Pos
	Aggregate Aggregate
	Steps     []PathStep
	// HasTestOrBins is set for a parent such as count(a.b = 1) or mean(a.b) AT (1, 2).
	HasTestOrBins bool
}

// PathStep is a column, a foreign key, or a table with the Key that refers back from it.
type PathStep struct{ Name, Key Name }

// ParseStructure parses a model that has only REFERENCES statements and parents.
func ParseStructure(file *syntax.File) (Structure, error) {
	parsed, err := parseStatements(file)
	if err != nil {
		return Structure{}, err
	}
	const unsupported = "the model of a target has only parents and REFERENCES statements; remove this statement"
	if len(parsed.bins) > 0 {
		return Structure{}, syntax.Errorf(parsed.bins[0].table.pos, unsupported)
	}
	if links := slices.Concat(parsed.supports, parsed.existences); len(links) > 0 {
		return Structure{}, syntax.Errorf(links[0].table.pos, unsupported)
	}
	var structure Structure
	for _, key := range parsed.keys {
		structure.References = append(structure.References, Reference{key.from.table.toName(), key.from.column.toName(), key.to.table.toName(), key.to.column.toName()})
	}
	for _, written := range parsed.dependencies {
		if written.by.isPresent() {
			return Structure{}, syntax.Errorf(written.table.pos, unsupported)
		}
		if written.search != nil && len(written.parents) > 0 {
			return Structure{}, syntax.Errorf(written.table.pos, "the model of a target lists either its parents or *; remove one of the two")
		}
		dependency := Dependency{Table: written.table.toName(), Column: written.column.toName()}
		for _, parent := range written.parents {
			dependency.Parents = append(dependency.Parents, parent.toPath())
		}
		structure.Dependencies = append(structure.Dependencies, dependency)
	}
	return structure, nil
}

func (p writtenParent) toPath() ParentPath {
	path := ParentPath{Pos: p.pos, Aggregate: p.aggregate, HasTestOrBins: p.comparison.Operator != "" || p.boundaries != nil}
	for _, s := range p.steps {
		path.Steps = append(path.Steps, PathStep{s.name.toName(), s.key.toName()})
	}
	return path
}

func (t token) toName() Name { return Name{t.pos, t.text} }
