package jsonfile

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/ingest/source/table"
)

// formatCell returns the text of a scalar, one line for each element of a list of scalars, and JSON for any other value.
func formatCell(raw jsontext.Value) (string, table.CellKind) {
	if raw.Kind() != '{' && raw.Kind() != '[' {
		return formatScalar(raw), table.Scalar
	}
	if lines, isFlat := splitFlatArray(raw); isFlat {
		return strings.Join(lines, "\n"), table.List
	}
	compact := raw.Clone()
	_ = compact.Compact() // The decoder has validated raw.
	return string(compact), table.Object
}

func formatScalar(raw jsontext.Value) string {
	switch {
	case raw.Kind() == 'n':
		return ""
	case raw.Kind() != '"':
		return string(raw)
	case bytes.IndexByte(raw, '\\') < 0:
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // An unpaired surrogate becomes U+FFFD.
	return string(text)
}

func splitFlatArray(raw jsontext.Value) (lines []string, isFlat bool) {
	if raw.Kind() != '[' {
		return nil, false
	}
	decoder := newDecoder(bytes.NewBuffer(raw))
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() != ']' {
		element, err := decoder.ReadValue()
		if err != nil || element.Kind() == '{' || element.Kind() == '[' {
			return nil, false
		}
		lines = append(lines, formatScalar(element))
	}
	return lines, true
}

func decodeValue(raw jsontext.Value) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // The caller's decoder has validated raw.
	return value
}

// extractCell returns the cell at path inside value, or "". A path through an array selects from
// every element, unless its next key is an index.
func extractCell(value any, path []string) (string, table.CellKind) {
	switch value := value.(type) {
	case map[string]any:
		if len(path) == 0 {
			text, _ := json.Marshal(value) // It was decoded from JSON.
			return string(text), table.Object
		}
		// Label Studio keeps the annotations that were skipped.
		if value["was_cancelled"] == true {
			return "", table.Scalar
		}
		return extractCell(findMember(value, path[0]), path[1:])
	case []any:
		return extractList(value, path)
	}
	if value == nil || len(path) > 0 {
		return "", table.Scalar
	}
	return fmt.Sprint(value), table.Scalar
}

// extractList returns one line for each element, even an empty one, so that lists from sibling paths stay aligned.
func extractList(elements []any, path []string) (string, table.CellKind) {
	if len(path) > 0 {
		if index, err := strconv.Atoi(path[0]); err == nil && index >= 0 && index < len(elements) {
			return extractCell(elements[index], path[1:])
		}
	}
	lines := make([]string, len(elements))
	for i, element := range elements {
		text, kind := extractCell(element, path)
		switch {
		case kind == table.Object:
			return text, kind
		case kind == table.Scalar:
			text = strings.ReplaceAll(text, "\n", " ")
		case len(path) == 0:
			text = strings.ReplaceAll(text, "\n", "/") // A list inside a list is a path in a taxonomy.
		}
		lines[i] = text
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return line != "" }) {
		return "", table.Scalar
	}
	return strings.Join(lines, "\n"), table.List
}

// findMember prefers an exact key. Otherwise it compares like column names, since SDKs rewrite sourceURL as source_url.
func findMember(object map[string]any, key string) any {
	if value, found := object[key]; found {
		return value
	}
	foldedKey, bestKey := table.FoldName(key), ""
	for candidate := range object {
		if (bestKey == "" || candidate < bestKey) && table.FoldName(candidate) == foldedKey {
			bestKey = candidate
		}
	}
	if bestKey == "" {
		return nil
	}
	return object[bestKey]
}
