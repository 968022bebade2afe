package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/record"
	"github.com/probrel/probrel/internal/ingest/source/table"
	"github.com/probrel/probrel/internal/lazyregexp"
)

// noSeparator is the value of --label-separator that makes each line of a cell one class.
const noSeparator = "none"

const placeholderReason = "a placeholder such as ? or - instead of a label"

// placeholderPattern matches the markers of an undecided label, and the error and null markers of spreadsheets and
// databases.
var placeholderPattern = lazyregexp.New(`^(?:[-?？¿_.…‐–—/]+|\\N|<NA>|[(<\[](?i:blank|empty|none|null)[)>\]]|#(?:N/[ABD]|NV|[¡¿]?[\p{Lu}/0]+[!?]))$`)

// labelParser has the labels of one file whose meaning depends on the file's other labels.
type labelParser struct {
	// isClass has the classes that occur unambiguously.
	isClass  map[string]bool
	deferred []deferredLabel
	// compoundNames has the first label of each class that contains one of nameSeparators.
	compoundNames []deferredLabel
	// hasListSyntax is true if a cell is a collection such as {a,b}.
	hasListSyntax bool
}

// deferredLabel is a label whose Class may be a list, or is "-".
type deferredLabel struct {
	record.Label
	line int
}

func (r *Reader) addLabels(url string, row table.Row) error {
	if r.getCell(row, labelRole) == "" {
		return nil
	}
	prob, err := parseProbability(probRole, r.getCell(row, probRole))
	if err != nil {
		return err
	}
	label := record.Label{URL: url, Task: strings.TrimSpace(r.getCell(row, taskRole)), Prob: 1}
	if !prob.IsNull() {
		label.Prob = prob.Real()
	}
	isAdded := map[string]bool{}
	for _, column := range r.roles[labelRole] {
		classes, isExact, err := r.splitLabelCell(row.Cells[column], row.GetKind(column))
		if err != nil {
			return err
		}
		for _, class := range classes {
			label.Class = strings.TrimSpace(class)
			if label.Class != "" && !isAdded[label.Class] {
				isAdded[label.Class] = true
				r.addLabel(label, row.Line, isExact)
			}
		}
	}
	return nil
}

// splitLabelCell returns the classes of cell. isExact is false if one of them may still be a list.
func (r *Reader) splitLabelCell(cell string, kind table.CellKind) (classes []string, isExact bool, err error) {
	isLiteral := slices.Contains(r.LabelSeparators, noSeparator)
	if kind == table.List || kind == table.Scalar && isLiteral {
		return strings.Split(cell, "\n"), true, nil
	}
	if classes, isList, err := parseLabelList(strings.TrimSpace(cell)); isList || err != nil {
		r.labels.hasListSyntax = true
		return classes, true, err
	}
	for _, separator := range r.LabelSeparators {
		if separator != "" {
			cell = strings.ReplaceAll(cell, separator, "\n")
		}
	}
	// The tool's separator is not escaped, so it counts only between two names: C# is one class.
	if separator := r.labelSeparator; len(r.LabelSeparators) == 0 && separator != "" {
		if parts := strings.Split(cell, separator); !slices.Contains(parts, "") && !strings.Contains(cell, separator+" ") {
			return parts, true, nil
		}
	}
	return strings.Split(cell, "\n"), len(r.LabelSeparators) > 0, nil
}

func (r *Reader) addLabel(label record.Label, line int, isExact bool) {
	if r.labels.isClass[label.Class] && (isExact || !mayBeList(label.Class)) {
		r.out.AddLabel(label)
		return
	}
	label.URL, label.Class, label.Task = strings.Clone(label.URL), strings.Clone(label.Class), strings.Clone(label.Task)
	switch {
	case label.Class != "-" && placeholderPattern.MatchString(label.Class):
		r.out.Skip(placeholderReason)
	case label.Class == "-" || !isExact && mayBeList(label.Class):
		r.labels.deferred = append(r.labels.deferred, deferredLabel{label, line})
	default:
		if r.labels.isClass == nil {
			r.labels.isClass = map[string]bool{}
		}
		r.labels.isClass[label.Class] = true
		if !isExact && slices.ContainsFunc(nameSeparators, func(separator string) bool { return strings.Contains(label.Class, separator) }) {
			r.labels.compoundNames = append(r.labels.compoundNames, deferredLabel{label, line})
		}
		r.out.AddLabel(label)
	}
}

func mayBeList(cell string) bool {
	_, hasBrackets := trimListBrackets(cell)
	_, separator := splitPossibleList(cell)
	return hasBrackets || separator != ""
}

// addDeferredLabels splits a cell if each of its parts is also a class by itself. Any other cell with a separator is an error.
func (r *Reader) addDeferredLabels() error {
	var splitExample string
	for _, label := range r.labels.deferred {
		cell := label.Class
		element, hasBrackets := trimListBrackets(cell)
		classes, separator := splitPossibleList(cell)
		switch {
		case cell == "-" && !r.labels.isClass["+"]:
			r.out.Skip(placeholderReason)
		case separator == "" && hasBrackets && (r.labels.hasListSyntax || r.labels.isClass[element]):
			classes = []string{element}
		case separator == "":
			classes = []string{cell}
		case r.labels.areClasses(classes):
			splitExample = cell
		default:
			return newAmbiguityError(label, separator)
		}
		for _, class := range classes {
			label.Class = class
			r.out.AddLabel(label.Label)
		}
	}
	if splitExample != "" {
		r.Warn(fmt.Sprintf("read cells such as %.80q as several labels; to keep them whole, use --label-separator none", splitExample))
	}
	return r.labels.checkCompoundNames()
}

// checkCompoundNames rejects a class such as a/b if both a and b are classes too.
func (p *labelParser) checkCompoundNames() error {
	for _, label := range p.compoundNames {
		for _, separator := range nameSeparators {
			if parts := strings.Split(label.Class, separator); len(parts) > 1 && p.areClasses(parts) {
				return newAmbiguityError(label, separator)
			}
		}
	}
	return nil
}

func (p *labelParser) areClasses(parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !p.isClass[strings.TrimSpace(part)] })
}

func newAmbiguityError(label deferredLabel, separator string) error {
	return record.NewLineError(label.line, "the label %.80q may be one class or several; "+
		"split such cells with --label-separator '%s', or keep them whole with --label-separator none", label.Class, separator)
}
