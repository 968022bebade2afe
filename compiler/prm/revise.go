package prm

import (
	"maps"
	"slices"
	"strings"

	"github.com/probrel/probrel/compiler/prm/chains"
	"github.com/probrel/probrel/compiler/syntax"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// Choices contains what a model's text omits and the data determines: the parents for a *, and bin boundaries.
// It maps a subject, as the methods ending in Subject return it, to text in the syntax of a model.
type Choices map[string]string

// SearchSubject returns the key of the comma-separated parents that replace the * of a.
func (a *Attribute) SearchSubject() string { return "parents of " + a.Name }

// BinSubject returns the key of the bin statement for a.
func (a *Attribute) BinSubject() string { return "bins of " + a.Name }

// BinSubject returns the key of the AT clause for the aggregate p.
func (p *Parent) BinSubject() string { return "bins of " + p.From.Name + ": " + p.Text }

// FormatBoundaries returns the AT clause for boundaries.
func FormatBoundaries(boundaries []value.Value) string {
	numbers := make([]string, len(boundaries))
	for i, boundary := range boundaries {
		numbers[i] = formatConstant(boundary)
	}
	return "AT (" + strings.Join(numbers, ", ") + ")"
}

// FormatStatement returns the statement that lists the parents of a.
func (a *Attribute) FormatStatement() string { return a.statement + ";" }

// FormatBinStatement returns the statement that bins a at boundaries, and lets aggregates read its numbers.
func (a *Attribute) FormatBinStatement(boundaries []value.Value) string {
	return "bin " + chains.QuoteName(a.Entity.Name) + "." + chains.QuoteName(a.Column) + " " + FormatBoundaries(boundaries) + " RAW;"
}

// ListAttributes returns the attributes whose values occur in the table of c.
func (c *CPD) ListAttributes() []*Attribute {
	var attributes []*Attribute
	if c.Child != nil {
		attributes = append(attributes, c.Child)
	}
	if c.Support != nil {
		attributes = append(attributes, c.Support.Neighbour)
	}
	for _, parent := range c.Parents {
		if parent.Target != nil {
			attributes = append(attributes, parent.Target)
		}
	}
	return attributes
}

// FilterByCPD returns the choices on which the meaning of the table of cpd depends.
func (c Choices) FilterByCPD(cpd *CPD) Choices {
	var subjects []string
	if cpd.Child != nil {
		subjects = append(subjects, cpd.Child.SearchSubject())
	}
	for _, a := range cpd.ListAttributes() {
		subjects = append(subjects, a.BinSubject())
	}
	for _, parent := range cpd.Parents {
		subjects = append(subjects, parent.BinSubject())
	}
	filtered := maps.Clone(c)
	maps.DeleteFunc(filtered, func(subject, _ string) bool { return !slices.Contains(subjects, subject) })
	return filtered
}

// Revise returns source with the choices that apply to m written into its text, and those choices.
// m must have been resolved from source. A bin statement applies only once its column is in the model.
func (m *Model) Revise(source *syntax.Model, choices Choices) (*syntax.Model, Choices) {
	type edit struct {
		end  int
		text string
	}
	editByOffset, applied, appended := map[int]edit{}, Choices{}, ""
	for _, a := range m.Attributes {
		if parents, found := choices[a.SearchSubject()]; found && a.Search != nil {
			applied[a.SearchSubject()] = parents
			if parents != "" {
				parents = a.Search.separator + parents
			}
			editByOffset[a.Search.start] = edit{a.Search.end, parents}
		}
		if statement, found := choices[a.BinSubject()]; found && !a.bins.table.isPresent() {
			applied[a.BinSubject()], appended = statement, appended+statement+"\n"
		}
	}
	for _, cpd := range m.CPDs {
		for _, p := range cpd.Parents {
			if clause, found := choices[p.BinSubject()]; found && p.Boundaries == nil {
				// The parent's last character is replaced, since the edit of a * may start right after it.
				applied[p.BinSubject()], editByOffset[p.end-1] = clause, edit{p.end, ") " + clause}
			}
		}
	}
	text := source.File.Text
	for _, start := range slices.Backward(slices.Sorted(maps.Keys(editByOffset))) {
		text = text[:start] + editByOffset[start].text + text[editByOffset[start].end:]
	}
	if appended != "" {
		text = strings.TrimSuffix(text, "\n") + "\n" + appended
	}
	revised := *source
	revised.File = &syntax.File{Name: source.File.Name, Text: text}
	return &revised, applied
}
