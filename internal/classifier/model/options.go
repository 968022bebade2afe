package model

import "github.com/probrel/probrel/compiler/programs"

// Option describes an option of some shipped models. Name is the command-line flag, with hyphens.
type Option struct {
	Name, Usage string
	// IsBool marks an option that is true or false.
	IsBool bool
}

// ListNames lists the shipped models, sorted.
func ListNames() []string { return programs.ListClassifiers() }

// ListOptions lists the options of all shipped models.
func ListOptions() []Option {
	return []Option{
		{Name: "smoothing", Usage: "the pseudo-count for every term and class"},
		{Name: "uniform-prior", Usage: "give all classes the same prior probability", IsBool: true},
		{Name: "neighbours", Usage: "the number of nearest labelled pages that vote"},
		{Name: "without", Usage: "the features that auto omits, for an ablation: links, strengths or markup"},
		{Name: "stop", Usage: "ignore the terms that occur in over 75% of the classes", IsBool: true},
	}
}
