package cpd

import (
	"context"
	"slices"

	"github.com/probrel/probrel/internal/parallel"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	// Above maxPairedClasses classes, Pairs is diagonal, because the full matrix is too expensive to fit.
	maxPairedClasses = 40
	blockSize        = 256
	groupCount       = 4
)

// design is the design matrix of a Sample. The parameters are ordered as shared weights, biases, pair weights,
// per-class weights. Each term adds one parameter times one column to one class's logits, so all arithmetic is
// vectorised over examples.
type design struct {
	Sample
	classes    []int // the classes that have examples; term.class and column.class index this slice
	columns    []column
	terms      []term
	paramCount int
	// firstPerClassParam is the index of the first weight of a Feature.PerClass.
	firstPerClassParam int
	blocks             []*block
}

// column is one feature's value for one class, standardised as (value - mean) / scale. Feature -1 is the constant 1.
type column struct {
	feature, class int
	mean, scale    float64
	shared         bool // whether mean is replaced by each example's offset
}

type term struct{ param, column, class int }

// block is up to blockSize examples of one validation group, in column-major order.
type block struct {
	group   int
	columns [][]float64
	targets [][]float64 // by class
	weights []float64

	logits   [][]float64 // by class
	loss     float64
	gradient []float64
}

// newDesign returns the columns and the terms for sample. Its blocks are empty until fillBlocks.
func newDesign(sample Sample) *design {
	d := &design{Sample: sample, classes: sample.listObservedClasses()}
	if len(d.classes) == 0 {
		return d
	}
	for f := range d.Features {
		scale := max(d.computeRMS(f, d.classes), d.Features[f].MinScale, 1e-3)
		for class := range d.classes {
			d.terms = append(d.terms, term{f, len(d.columns), class})
			d.columns = append(d.columns, column{feature: f, class: class, scale: scale, shared: true})
		}
	}
	d.paramCount = len(d.Features)
	d.addColumn(column{feature: -1, scale: 1}, true)
	for f, feature := range d.Features {
		if feature.Pairs && !d.HasSmallClasses {
			d.addFeatureColumns(f, len(d.classes) <= maxPairedClasses)
		}
	}
	d.firstPerClassParam = d.paramCount
	for f, feature := range d.Features {
		if feature.PerClass {
			d.addFeatureColumns(f, false)
		}
	}
	return d
}

// addFeatureColumns appends the standardised column of feature for each class.
func (d *design) addFeatureColumns(feature int, forAllClasses bool) {
	means, deviation := d.computeMoments(feature, d.classes)
	for class, mean := range means {
		d.addColumn(column{feature: feature, class: class, mean: mean, scale: max(deviation, 0.05)}, forAllClasses)
	}
}

// addColumn appends c with a new parameter for every class if forAllClasses is set, and otherwise only for c.class.
func (d *design) addColumn(c column, forAllClasses bool) {
	for class := range d.classes {
		if forAllClasses || class == c.class {
			d.terms = append(d.terms, term{d.paramCount, len(d.columns), class})
			d.paramCount++
		}
	}
	d.columns = append(d.columns, c)
}

func (d *design) fillBlocks(ctx context.Context) error {
	var byGroup [groupCount][]Example
	for i, example := range d.Examples {
		byGroup[i%groupCount] = append(byGroup[i%groupCount], example)
	}
	var groups []int
	var chunks [][]Example
	for group, examples := range byGroup {
		for chunk := range slices.Chunk(examples, blockSize) {
			groups, chunks = append(groups, group), append(chunks, chunk)
		}
	}
	d.blocks = make([]*block, len(chunks))
	return parallel.For(ctx, len(chunks), func(_, i int) error {
		d.blocks[i] = d.newBlock(groups[i], chunks[i])
		return nil
	})
}

func (d *design) newBlock(group int, examples []Example) *block {
	b := &block{
		group: group, weights: make([]float64, len(examples)), gradient: make([]float64, d.paramCount),
		columns: newMatrix(len(d.columns), len(examples)), targets: newMatrix(len(d.classes), len(examples)),
		logits: newMatrix(len(d.classes), len(examples)),
	}
	offsets := make([]float64, len(d.Features))
	for i, example := range examples {
		for f, values := range example.Values {
			offsets[f] = d.computeOffset(values, d.classes)
		}
		for j, c := range d.columns {
			b.columns[j][i] = 1
			if c.shared {
				c.mean = offsets[c.feature]
			}
			if c.feature >= 0 {
				b.columns[j][i] = (float64(example.Values[c.feature][d.classes[c.class]]) - c.mean) / c.scale
			}
		}
		totalProb := 1.0
		if !d.Multilabel {
			totalProb = float64(example.Label.Sum())
		}
		b.weights[i] = totalProb
		for j, class := range d.classes {
			b.targets[j][i] = float64(example.Label.At(class)) / totalProb
		}
	}
	return b
}

func newMatrix(rows, cols int) [][]float64 {
	cells, t := make([]float64, rows*cols), make([][]float64, rows)
	for row := range t {
		t[row] = cells[row*cols:][:cols]
	}
	return t
}

// getScale returns the factor that converts the shared weight of feature to its parameter.
func (d *design) getScale(feature int) float64 { return d.columns[feature*len(d.classes)].scale }

// buildCPD converts params to unstandardised weights. If params is nil, it returns the prior means.
func (d *design) buildCPD(params []float64) CPD {
	c := CPD{Weights: map[string]Weights{}, Bias: make([]float32, d.Classes)}
	for f, feature := range d.Features {
		weights := Weights{Shared: float32(feature.Prior)}
		if params != nil {
			weights.Shared = float32(params[f] / d.getScale(f))
		}
		if feature.Pairs && !d.HasSmallClasses || feature.PerClass {
			weights.Pairs = make([]tensor.Vector, d.Classes)
		}
		c.Weights[feature.Name] = weights
	}
	for _, t := range d.terms[len(d.Features)*len(d.classes):] {
		source, class := d.columns[t.column], d.classes[t.class]
		weight := params[t.param] / source.scale
		if source.feature < 0 {
			c.Bias[class] += float32(weight)
			continue
		}
		c.Bias[class] -= float32(weight * source.mean)
		pairs := c.Weights[d.Features[source.feature].Name].Pairs
		pairs[class] = append(pairs[class], tensor.Entry{Index: int32(d.classes[source.class]), Value: float32(weight)})
	}
	return c
}
