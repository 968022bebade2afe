package plan

// Exp replaces each weight w by exp(w). The result is in log space, so it neither overflows nor underflows.
type Exp struct{}

// NewExp exponentiates the weights of a Unique input.
func NewExp(name string, input *Node) *Node {
	return &Node{Name: name, Op: Exp{}, Inputs: []*Node{input}, Columns: input.Columns, Unique: true, LogSpace: true, Score: true}
}

// NewWeightToColumnWithZeros is NewWeightToColumn, but it keeps the rows of weight 0.
func NewWeightToColumnWithZeros(input *Node) *Node {
	return NewWeightToColumn(WeightToColumn{}, input).WithInputs([]*Node{input})
}
