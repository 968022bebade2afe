package bif

import (
	"encoding/xml"
	"errors"
	"io"
	"strconv"
	"strings"
)

// The elements of XMLBIF 0.3.
type (
	xmlVariable struct {
		Type     string   `xml:"TYPE,attr"`
		Name     string   `xml:"NAME"`
		Outcomes []string `xml:"OUTCOME"`
	}
	xmlDefinition struct {
		For   string   `xml:"FOR"`
		Given []string `xml:"GIVEN"`
		// Table is in the order of Variable.Table.
		Table  string `xml:"TABLE"`
		offset int
	}
)

func parseXML(text string, start int) (*Network, error) {
	decoder := xml.NewDecoder(strings.NewReader(text[start:]))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // text is decoded already.
	n := &Network{}
	var definitions []xmlDefinition
	for {
		offset := start + int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "VARIABLE":
			var variable xmlVariable
			err = decoder.DecodeElement(&variable, &element)
			if err == nil {
				err = n.addXMLVariable(variable, offset)
			}
		case "DEFINITION", "PROBABILITY":
			definitions = append(definitions, xmlDefinition{offset: offset})
			err = decoder.DecodeElement(&definitions[len(definitions)-1], &element)
		}
		if _, hasOffset := errors.AsType[*Error](err); hasOffset {
			return nil, err
		} else if err != nil {
			return nil, newError(start+int(decoder.InputOffset()), "%.200s", err.Error())
		}
	}
	if len(n.Variables) == 0 {
		return nil, newError(start, "this XML has no VARIABLE element; save the network as XMLBIF 0.3")
	}
	for _, definition := range definitions {
		if err := n.addXMLDefinition(definition); err != nil {
			return nil, err
		}
	}
	return n, n.sortTopologically()
}

func (n *Network) addXMLVariable(element xmlVariable, offset int) error {
	v := &Variable{Name: strings.TrimSpace(element.Name), Offset: offset}
	if element.Type == "decision" || element.Type == "utility" {
		return newError(offset, "%s is a %s node, which a Bayesian network cannot have; remove it", v.Name, element.Type)
	}
	for _, outcome := range element.Outcomes {
		v.States = append(v.States, strings.TrimSpace(outcome))
	}
	return n.addVariable(v)
}

func (n *Network) addXMLDefinition(element xmlDefinition) error {
	var family []*Variable
	for _, name := range append([]string{element.For}, element.Given...) {
		v := n.byName[strings.TrimSpace(name)]
		if v == nil {
			return newError(element.offset, "%s is not declared; correct the name, or add its VARIABLE", name)
		}
		family = append(family, v)
	}
	var entries []float64
	for field := range strings.FieldsSeq(element.Table) {
		entry, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return newError(element.offset, "%.40q is not a probability; write decimals with a point, separated by spaces", field)
		}
		entries = append(entries, entry)
	}
	family[0].Offset = element.offset
	return n.setTable(family[0], family[1:], entries)
}
