package ingest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/probrel/probrel/internal/sqlite/value"
)

// nullMarkers are the texts that R, pandas, databases and spreadsheets write for a missing value. Each may also be a
// real class.
var nullMarkers = []string{"NA", "NaN", "nan", "<NA>", "NULL", "null", "None", `\N`, "#N/A"}

// placeholders are the texts, in lower case, that mark an unlabelled page.
var placeholders = []string{
	"n/a", "n.a.", "k.a.", "tbd", "tbc", "todo", "to do", "unknown", "unsure", "not sure", "unclear", "undecided", "unlabeled", "unlabelled", "skip",
}

// warnAboutClasses adds a warning for each class of the imported tasks that is probably a null marker or a typo. It
// changes no label.
func (w *labelWriter) warnAboutClasses(summary *Summary) error {
	if w.tasks == nil {
		return nil
	}
	classByNormalForm := map[[2]string]string{}
	return w.db.Query("SELECT DISTINCT task, class FROM {label} ORDER BY 1, 2", nil, func(row []value.Value) error {
		task, class := row[0].String(), row[1].String()
		key := [2]string{task, normalizeClass(class)}
		switch other, seen := classByNormalForm[key]; {
		case !w.tasks[task]:
		case slices.Contains(nullMarkers, class), slices.Contains(placeholders, strings.ToLower(class)):
			summary.addWarning(fmt.Sprintf("%q counts as a class; if it means no label, delete those rows of %s", class, w.db.Name("label")))
		case seen:
			summary.addWarning(fmt.Sprintf("%.60q and %.60q count as two classes; if they are one, use the same text for both and import again", other, class))
		}
		classByNormalForm[key] = class
		return nil
	})
}

// normalizeClass returns the same value for Blog, blog., blog? and ｂｌｏｇ, and for 1 and 1.0.
func normalizeClass(class string) string {
	if integer, found := strings.CutSuffix(class, ".0"); found {
		if _, err := strconv.Atoi(integer); err == nil {
			return integer
		}
	}
	words := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(class)), unicode.IsSpace)
	return strings.TrimRight(strings.Join(words, " "), ".? ")
}
