package prm

import (
	"strconv"
	"strings"

	"github.com/probrel/probrel/compiler/pdl"
	"github.com/probrel/probrel/compiler/syntax"
)

// The first line of a stored model is storedHeading, the quoted prefix, and emSuffix unless the estimator is count.
const (
	storedHeading = "# A relational model, with the prefix "
	emSuffix      = ", learned by EM"
)

// Store serializes model for the program registry. The heading distinguishes it from printed PDatalog, which never
// begins with a comment.
func Store(model *syntax.Model) string {
	heading := storedHeading + strconv.Quote(model.Prefix)
	if !model.UsesCounting {
		heading += emSuffix
	}
	return heading + "\n" + model.File.Text
}

// Restore parses the text of an installed program, which is either the result of Store or PDatalog.
func Restore(name, text string) (*syntax.Program, error) {
	rest, isModel := strings.CutPrefix(text, storedHeading)
	if !isModel {
		return pdl.Parse(&syntax.File{Name: name, Text: text})
	}
	heading, text, _ := strings.Cut(rest, "\n")
	quotedPrefix, usesEM := strings.CutSuffix(heading, emSuffix)
	prefix, err := strconv.Unquote(quotedPrefix)
	model := &syntax.Model{File: &syntax.File{Name: name, Text: text}, Name: name, Prefix: prefix, UsesCounting: !usesEM}
	return &syntax.Program{Model: model}, err
}
