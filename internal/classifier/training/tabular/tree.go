package tabular

// Node is a node of a regression tree. It is a leaf if Left is 0.
type Node struct {
	// A row goes left if its value of Attribute is at most Threshold, or is missing and MissingLeft is set.
	Attribute   int
	Threshold   float32
	MissingLeft bool
	Left, Right int
	// Logits has a value for each class: a leaf's output, or the mean output of the examples that reached an inner node.
	Logits []float32
}

// Tree has its root first, and each child after its parent.
type Tree []Node

// Ensemble is a sum of trees. Its logits are relative to the offsets.
type Ensemble []Tree

func (n *Node) chooseChild(attributes Attributes, row int) int {
	x := attributes[n.Attribute][row]
	if x <= n.Threshold || n.MissingLeft && isMissing(x) {
		return n.Left
	}
	return n.Right
}

func (t Tree) findLeaf(attributes Attributes, row int) *Node {
	node := &t[0]
	for node.Left != 0 {
		node = &t[node.chooseChild(attributes, row)]
	}
	return node
}

// AddLogits adds scale times the logits of the rows from start to end to logits, which has a row for each of them.
func (e Ensemble) AddLogits(attributes Attributes, start, end int, scale float32, logits []float32) {
	for _, tree := range e {
		for row := start; row < end; row++ {
			leafLogits := tree.findLeaf(attributes, row).Logits
			sums := logits[(row-start)*len(leafLogits):][:len(leafLogits)]
			for class, logit := range leafLogits {
				sums[class] += scale * logit
			}
		}
	}
}

// ComputeLogOdds returns the logit of class less that of otherClass, which is negative for the odds against not having class.
func ComputeLogOdds(class, otherClass int, getLogit func(class int) float32) float64 {
	if otherClass < 0 {
		return float64(getLogit(class))
	}
	return float64(getLogit(class)) - float64(getLogit(otherClass))
}

// AddContributions divides scale times the log odds of class against otherClass among the attributes, by the change
// that each split on the row's paths makes (Saabas's method). The roots' values belong to no attribute.
func (e Ensemble) AddContributions(attributes Attributes, row, class, otherClass int, scale float64, contributions []float64) {
	computeLogOdds := func(node *Node) float64 {
		return ComputeLogOdds(class, otherClass, func(class int) float32 { return node.Logits[class] })
	}
	for _, tree := range e {
		for node := &tree[0]; node.Left != 0; {
			child := &tree[node.chooseChild(attributes, row)]
			contributions[node.Attribute] += scale * (computeLogOdds(child) - computeLogOdds(node))
			node = child
		}
	}
}

// IsValid reports whether every child exists and follows its parent, so that every path ends at a leaf.
func (t Tree) IsValid() bool {
	for i, node := range t {
		if node.Left != 0 && (min(node.Left, node.Right) <= i || max(node.Left, node.Right) >= len(t)) {
			return false
		}
	}
	return len(t) > 0
}
