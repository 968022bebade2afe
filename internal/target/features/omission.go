package features

import "strings"

// Omission is a column or parent that was left out, and the reason.
type Omission struct {
	Name   string
	Reason string
}

const (
	reasonRowID = "it identifies the row"
	reasonLeak  = "it is filled in the labelled rows but hardly in the others, so it probably follows the answer"
	reasonNew   = "the unlabelled rows share hardly any of its values with the labelled ones"
)

// FormatOmissions returns a line for each reason.
func FormatOmissions(omissions []Omission) (lines []string) {
	var reasons []string
	namesByReason := map[string][]string{}
	for _, omission := range omissions {
		if namesByReason[omission.Reason] == nil {
			reasons = append(reasons, omission.Reason)
		}
		namesByReason[omission.Reason] = append(namesByReason[omission.Reason], omission.Name)
	}
	for _, reason := range reasons {
		lines = append(lines, "left out "+strings.Join(namesByReason[reason], ", ")+": "+reason)
	}
	return lines
}
