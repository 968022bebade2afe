package columns

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/probrel/probrel/internal/lazyregexp"
)

// listSeparators are the characters with which people and tools join labels.
const listSeparators = ",;|#\t，；｜、"

// nameSeparators also join labels, but more often the words or levels of one name.
var nameSeparators = []string{"/", "+", "&", " and ", " "}

// notSeparator matches listSeparators where they belong to a name, as in 10,000 or C# or #1 or (0, 10] or Food (fresh, frozen).
var notSeparator = lazyregexp.New(`\d(,\d{3})+\b|#($|[^\pL\d])|(^|\s)#|[(\[]-?(inf|[\d.]+), ?-?(inf|[\d.]+)[)\]]|\pL \([^()]*\)`)

// splitPossibleList returns the distinct parts of cell and its first separator, or nil if it has no separator.
func splitPossibleList(cell string) (parts []string, separator string) {
	if !strings.ContainsAny(cell, listSeparators) {
		return nil, ""
	}
	masked := notSeparator.ReplaceAllStringFunc(cell, func(match string) string {
		if match[0] == '#' {
			return "x" + match[1:]
		}
		return strings.Repeat("x", len(match))
	})
	start := 0
	for offset, character := range masked {
		if strings.ContainsRune(listSeparators, character) {
			parts, separator = append(parts, strings.TrimSpace(cell[start:offset])), cmp.Or(separator, string(character))
			start = offset + len(string(character))
		}
	}
	if separator == "" {
		return nil, ""
	}
	parts = slices.DeleteFunc(append(parts, strings.TrimSpace(cell[start:])), func(part string) bool { return part == "" })
	slices.Sort(parts)
	return slices.Compact(parts), separator
}

// trimListBrackets returns the element of a cell such as {a} or [a], which may be a list of one class or a name.
func trimListBrackets(cell string) (element string, hasBrackets bool) {
	if len(cell) <= 2 || !slices.Contains([]string{"[]", "{}"}, cell[:1]+cell[len(cell)-1:]) {
		return cell, false
	}
	return strings.TrimSpace(cell[1 : len(cell)-1]), true
}

var (
	// quotedCollection matches a Python list, tuple or set, a NumPy array or an R vector of strings, as they are written into CSV.
	quotedCollection = lazyregexp.New(`^(?:c?[\[({]\s*(?:u?(?:'[^']*'|"[^"]*")[\s,]*)+[\])}]|(?:set)?\(\)|character\(0\))$`)
	quotedString     = lazyregexp.New(`'([^']*)'|"([^"]*)"`)
	// prefixedLabels matches several hashtags or fastText labels.
	prefixedLabels = lazyregexp.New(`^(?:#|__label__)[^\s,;|]+(?: +(?:#|__label__)[^\s,;|]+)+$`)
)

// parseLabelList parses a cell that is a collection in the syntax of JSON, Python, R or PostgreSQL, or a sequence of hashtags.
func parseLabelList(cell string) (classes []string, isList bool, err error) {
	switch {
	case prefixedLabels.MatchString(cell):
		return strings.Fields(cell), true, nil
	case !strings.ContainsAny(cell, "[{("):
		return nil, false, nil
	}
	var decoded any
	decoder := json.NewDecoder(strings.NewReader(cell))
	decoder.UseNumber()
	if cell[0] != '"' && json.Valid([]byte(cell)) && decoder.Decode(&decoded) == nil {
		if classes, isValid := collectClasses(decoded); isValid {
			return classes, true, nil
		}
		return nil, true, newStructureError(cell)
	}
	switch brackets := cell[:1] + cell[len(cell)-1:]; {
	case quotedCollection.MatchString(cell):
		for _, match := range quotedString.FindAllStringSubmatch(cell, -1) {
			classes = append(classes, cmp.Or(match[1], match[2]))
		}
		return classes, true, nil
	case (brackets == "[]" || brackets == "{}") && strings.ContainsAny(cell, `'"`):
		return nil, true, newStructureError(cell)
	case (brackets == "[]" || brackets == "{}") && strings.Contains(cell, ","):
		return strings.Split(cell[1:len(cell)-1], ","), true, nil
	default:
		return nil, false, nil
	}
}

func newStructureError(cell string) error {
	return fmt.Errorf("the label %.80q is structured data, not a list of classes; select a member of JSON with --column label=KEY.KEY, "+
		"or keep such cells whole with --label-separator none", cell)
}

// collectClasses returns the classes in a JSON list, or in the choices or taxonomy objects of Label Studio.
// It reports false for any other structure, such as annotated spans.
func collectClasses(decoded any) (classes []string, isValid bool) {
	switch decoded := decoded.(type) {
	case nil:
		return nil, true
	case []any:
		for _, element := range decoded {
			elementClasses, isValid := collectClasses(element)
			if _, isNested := element.([]any); !isValid || isNested {
				return nil, false
			}
			classes = append(classes, elementClasses...)
		}
		return classes, true
	case map[string]any:
		if choices, found := decoded["choices"]; found || len(decoded) == 0 {
			return collectClasses(choices)
		}
		paths, isValid := decoded["taxonomy"].([]any)
		for _, path := range paths {
			levels, isPath := collectClasses(path)
			classes, isValid = append(classes, strings.Join(levels, "/")), isValid && isPath
		}
		return classes, isValid
	default:
		return []string{fmt.Sprint(decoded)}, true
	}
}
