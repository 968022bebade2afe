package logic

import (
	"fmt"
	"slices"
)

// CheckDependence returns an error if an atom of r may depend on several events whose joint distribution is unknown.
func (r *Relation) CheckDependence() error {
	reads := r.getReadSet()
	if len(reads.opaqueSources) == 0 {
		return nil
	}
	ancestors := map[*Relation]bool{}
	WalkRelations(r, ancestors)
	for _, source := range reads.opaqueSources {
		accesses := reads.accesses[source]
		isIndependent := len(accesses) == 1 && !slices.Contains(accesses[0], nil)
		for other := range ancestors {
			isIndependent = isIndependent && (other == source || !source.sharesOriginWith(other))
		}
		if !isIndependent {
			return fmt.Errorf("%s has no exact probability: it combines a row of %s with other rows that it may depend on, because %s; "+
				"give its head an assumption such as SUM or INDEPENDENT, or declare the dependence with KEY in a use statement", r.Name, source.Name, source.Opaque.Reason)
		}
	}
	return nil
}

// CheckObservable returns an error if r reads an event whose joint distribution with others is unknown.
func (r *Relation) CheckObservable() error {
	if sources := r.getReadSet().opaqueSources; len(sources) > 0 {
		return fmt.Errorf("cannot observe %s: the effect on the other rows of %s is unknown, because %s; record the evidence at its source",
			r.Name, sources[0].Name, sources[0].Opaque.Reason)
	}
	return nil
}

// sharesOriginWith reports whether the opaque relation r and other derive from the same program or model.
func (r *Relation) sharesOriginWith(other *Relation) bool {
	return slices.ContainsFunc(r.Opaque.Origins, func(origin string) bool {
		return other.Origin == origin || other.Opaque != nil && slices.Contains(other.Opaque.Origins, origin)
	})
}
