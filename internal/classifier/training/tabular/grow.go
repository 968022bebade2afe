package tabular

import (
	"math"
	"slices"
)

// leafPenalty is the L2 penalty on a leaf's logits.
const leafPenalty = 1

// gradientSum sums the first and second derivatives of the loss over some examples.
type gradientSum struct {
	gradient, hessian float32
	count             int32
}

func (s gradientSum) add(other gradientSum) gradientSum {
	return gradientSum{s.gradient + other.gradient, s.hessian + other.hessian, s.count + other.count}
}

func (s gradientSum) subtract(other gradientSum) gradientSum {
	return gradientSum{s.gradient - other.gradient, s.hessian - other.hessian, s.count - other.count}
}

// computeGain returns twice the fall in the loss from one Newton step on these examples.
func (s gradientSum) computeGain() float32 {
	return s.gradient * s.gradient / (s.hessian + leafPenalty)
}

type split struct {
	column      *binnedColumn
	lastLeftBin uint8
	missingLeft bool
	gain        float32
}

// grower builds one tree. Its splits follow the gradient of splitClass alone, and its leaves step every class, so the
// cost of a split does not grow with the number of classes.
type grower struct {
	Examples
	treeShape
	columns    []*binnedColumn
	probs      []float32
	splitClass int
	tree       Tree
	// scratch has the derivatives of the node being split, in the order of its examples.
	scratch []gradientSum
}

// growNode appends the subtree over examples, which it reorders, and returns the index of its root.
func (g *grower) growNode(examples []int32, depth int) int {
	index := len(g.tree)
	g.tree = append(g.tree, Node{})
	var best split
	if depth < g.maxDepth && len(examples) >= 2*int(g.minLeafSize) {
		best = g.findBestSplit(examples)
	}
	if best.column == nil {
		g.tree[index].Logits = g.computeLeafLogits(examples)
		return index
	}
	leftCount := 0
	for i, example := range examples {
		bin := best.column.bins[example]
		if bin == missingBin && best.missingLeft || bin != missingBin && bin <= best.lastLeftBin {
			examples[i], examples[leftCount] = examples[leftCount], example
			leftCount++
		}
	}
	node := Node{Attribute: best.column.attribute, Threshold: math.MaxFloat32, MissingLeft: best.missingLeft}
	if int(best.lastLeftBin) <= len(best.column.thresholds) {
		node.Threshold = best.column.thresholds[best.lastLeftBin-1]
	}
	if !best.column.hasMissing {
		node.MissingLeft = 2*leftCount > len(examples)
	}
	node.Left = g.growNode(examples[:leftCount], depth+1)
	node.Right = g.growNode(examples[leftCount:], depth+1)
	leftFraction := float32(leftCount) / float32(len(examples))
	node.Logits = slices.Clone(g.tree[node.Right].Logits)
	for class, logit := range g.tree[node.Left].Logits {
		node.Logits[class] += leftFraction * (logit - node.Logits[class])
	}
	g.tree[index] = node
	return index
}

func (g *grower) getDerivatives(example int32, class int) gradientSum {
	offset := int(example)*g.ClassCount + class
	prob := g.probs[offset]
	return gradientSum{prob - g.Targets[offset], prob * (1 - prob), 1}
}

func (g *grower) computeLeafLogits(examples []int32) []float32 {
	sums, logits := make([]gradientSum, g.ClassCount), make([]float32, g.ClassCount)
	for _, example := range examples {
		for class := range sums {
			sums[class] = sums[class].add(g.getDerivatives(example, class))
		}
	}
	rate := g.learningRate
	if !g.Multilabel {
		// All classes step at once, so Friedman's factor (K-1)/K corrects the diagonal Newton step.
		rate = rate * float32(g.ClassCount-1) / float32(g.ClassCount)
	}
	for class, sum := range sums {
		logits[class] = -rate * sum.gradient / (sum.hessian + leafPenalty)
	}
	return logits
}

// findBestSplit returns a split with a nil column if none lowers the loss.
func (g *grower) findBestSplit(examples []int32) split {
	var total gradientSum
	g.scratch = g.scratch[:0]
	for _, example := range examples {
		derivatives := g.getDerivatives(example, g.splitClass)
		g.scratch, total = append(g.scratch, derivatives), total.add(derivatives)
	}
	best := split{gain: total.computeGain() + 1e-3}
	var histogram [maxBinCount]gradientSum
	for _, column := range g.columns {
		binCount := len(column.thresholds) + 2
		clear(histogram[:binCount])
		for i, example := range examples {
			bin := &histogram[column.bins[example]%maxBinCount]
			*bin = bin.add(g.scratch[i])
		}
		g.scanHistogram(histogram[:binCount], total, split{column: column}, &best)
		if histogram[missingBin].count > 0 {
			g.scanHistogram(histogram[:binCount], total, split{column: column, missingLeft: true}, &best)
		}
	}
	return best
}

// scanHistogram tries candidate at each bin, and replaces best where it gains more.
func (g *grower) scanHistogram(histogram []gradientSum, total gradientSum, candidate split, best *split) {
	var left gradientSum
	if candidate.missingLeft {
		left = histogram[missingBin]
	}
	for bin := 1; bin < len(histogram); bin++ {
		left = left.add(histogram[bin])
		if histogram[bin].count == 0 || left.count < g.minLeafSize {
			continue
		}
		right := total.subtract(left)
		if right.count < g.minLeafSize {
			return
		}
		if gain := left.computeGain() + right.computeGain(); gain > best.gain {
			candidate.lastLeftBin, candidate.gain = uint8(bin), gain
			*best = candidate
		}
	}
}
