// Package programs embeds the PDatalog programs that ship with probrel.
package programs

import (
	"embed"
	"io/fs"
	"path"
	"slices"
	"strings"
)

//go:embed */*.pdl
var files embed.FS

// Text returns the shipped program of that name.
func Text(name string) (string, bool) {
	for _, file := range listPaths("*") {
		if getProgramName(file) == name {
			text, err := files.ReadFile(file)
			return string(text), err == nil
		}
	}
	return "", false
}

// ListNames lists all the programs.
func ListNames() []string { return listNames("*") }

// ListClassifiers lists the programs that are classification models.
func ListClassifiers() []string { return listNames("classifiers") }

func listNames(directory string) []string {
	var all []string
	for _, file := range listPaths(directory) {
		all = append(all, getProgramName(file))
	}
	slices.Sort(all)
	return all
}

func listPaths(directory string) []string {
	paths, _ := fs.Glob(files, directory+"/*.pdl") // The pattern is well formed.
	return paths
}

func getProgramName(file string) string { return strings.TrimSuffix(path.Base(file), ".pdl") }
