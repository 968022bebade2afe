package page

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// element is an open element.
type element struct {
	appearance
	// name is the element's atom or, for a custom element, a hash of its name.
	name atom.Atom
	// isInNavigation is true if the element or one of its ancestors is navigation.
	isInNavigation bool
	traits         *traits
}

// stack contains the open elements. It replaces a DOM tree, because text extraction requires only the hidden state and
// the boundary of each end tag.
type stack struct {
	open []element
	// hiddenFrom is the number of open elements outside the outermost hidden one, or -1.
	hiddenFrom int
}

func (s *stack) reset() { *s = stack{open: s.open[:0], hiddenFrom: -1} }

func (s *stack) isHidden() bool { return s.hiddenFrom >= 0 }

func (s *stack) isInNavigation() bool { return len(s.open) > 0 && s.open[len(s.open)-1].isInNavigation }

// push opens e. Past MaxDepth it tracks only an element that starts a hidden subtree, so that scripts are never
// extracted as text.
func (s *stack) push(e element) {
	if e.hidden && !s.isHidden() {
		s.hiddenFrom = len(s.open)
	} else if len(s.open) >= MaxDepth {
		return
	}
	s.open = append(s.open, e)
}

// closeNamed closes the innermost element that has one of names, if any, and its descendants.
func (s *stack) closeNamed(names ...atom.Atom) (endBoundary boundary, found bool) {
	for i, e := range slices.Backward(s.open) {
		if slices.Contains(names, e.name) {
			return s.closeFrom(i), true
		}
	}
	return inline, false
}

// closeImplied is closeNamed for an omitted end tag, which does not cross a scope element such as a list or table.
func (s *stack) closeImplied(names []atom.Atom) boundary {
	const maxSearchDepth = 16
	for i := len(s.open) - 1; i >= max(0, len(s.open)-maxSearchDepth); i-- {
		if slices.Contains(names, s.open[i].name) {
			return s.closeFrom(i)
		}
		if s.open[i].traits.scope {
			break
		}
	}
	return inline
}

// closeFrom closes all but the outermost depth elements, and returns the boundary of the outermost element that it
// closes.
func (s *stack) closeFrom(depth int) boundary {
	endBoundary := inline
	if !s.isHidden() || depth < s.hiddenFrom {
		endBoundary = s.open[depth].boundary
	}
	if depth <= s.hiddenFrom {
		s.hiddenFrom = -1
	}
	s.open = s.open[:depth]
	return endBoundary
}

func (s *stack) contains(name atom.Atom) bool {
	return slices.ContainsFunc(s.open, func(e element) bool { return e.name == name })
}
