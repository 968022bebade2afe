package bif

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// checkNames returns an error if isRepresentable is false for networkName, or for the name of a variable or state.
func (n *Network) checkNames(networkName, format string, isRepresentable func(name string) bool) error {
	names := []string{networkName}
	for _, v := range n.Variables {
		names = append(append(names, v.Name), v.States...)
	}
	for _, name := range names {
		if !isRepresentable(name) {
			return fmt.Errorf("%s cannot represent the name %q; rename it, or use the other format", format, name)
		}
	}
	return nil
}

func formatRow(row []float64, separator string) string {
	entries := make([]string, len(row))
	for i, entry := range row {
		entries[i] = strconv.FormatFloat(entry, 'f', -1, 64)
		// pyAgrum's grammar distinguishes a probability from an integer.
		if !strings.Contains(entries[i], ".") {
			entries[i] += ".0"
		}
	}
	return strings.Join(entries, separator)
}

var plainName = regexp.MustCompile(`^\w+$`)

func formatNames(names ...string) string {
	quoted := slices.Clone(names)
	for i, name := range names {
		if !plainName.MatchString(name) {
			quoted[i] = `"` + name + `"`
		}
	}
	return strings.Join(quoted, ", ")
}

// FormatBIF returns n as BIF, under networkName. A name that is not alphanumeric is quoted, which not every reader accepts.
func (n *Network) FormatBIF(networkName string) (string, error) {
	if err := n.checkNames(networkName, "BIF", func(name string) bool { return !strings.Contains(name, `"`) }); err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "network %s {\n}\n", formatNames(networkName))
	for _, v := range n.Variables {
		fmt.Fprintf(&text, "variable %s {\n  type discrete [ %d ] { %s };\n}\n", formatNames(v.Name), len(v.States), formatNames(v.States...))
	}
	for _, v := range n.Variables {
		if len(v.Parents) == 0 {
			fmt.Fprintf(&text, "probability ( %s ) {\n  table %s;\n}\n", formatNames(v.Name), formatRow(v.Table, ", "))
			continue
		}
		fmt.Fprintf(&text, "probability ( %s | %s ) {\n", formatNames(v.Name), formatNames(v.listParentNames()...))
		for row := range len(v.Table) / len(v.States) {
			fmt.Fprintf(&text, "  (%s) %s;\n", formatNames(v.ListRowLabels(row)...), formatRow(v.Table[row*len(v.States):][:len(v.States)], ", "))
		}
		text.WriteString("}\n")
	}
	return text.String(), nil
}

func (v *Variable) listParentNames() (names []string) {
	for _, parent := range v.Parents {
		names = append(names, parent.Name)
	}
	return names
}

// FormatXMLBIF returns n as XMLBIF 0.3, under networkName.
func (n *Network) FormatXMLBIF(networkName string) (string, error) {
	err := n.checkNames(networkName, "XMLBIF", func(name string) bool {
		return utf8.ValidString(name) && strings.TrimSpace(name) == name &&
			!strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r == 0xfffe || r == 0xffff })
	})
	if err != nil {
		return "", err
	}
	document := struct {
		XMLName     xml.Name        `xml:"BIF"`
		Version     string          `xml:"VERSION,attr"`
		Name        string          `xml:"NETWORK>NAME"`
		Variables   []xmlVariable   `xml:"NETWORK>VARIABLE"`
		Definitions []xmlDefinition `xml:"NETWORK>DEFINITION"`
	}{Version: "0.3", Name: networkName}
	for _, v := range n.Variables {
		document.Variables = append(document.Variables, xmlVariable{Type: "nature", Name: v.Name, Outcomes: v.States})
		document.Definitions = append(document.Definitions, xmlDefinition{For: v.Name, Given: v.listParentNames(), Table: formatRow(v.Table, " ")})
	}
	text, err := xml.MarshalIndent(document, "", "  ")
	return xml.Header + string(text) + "\n", err
}
