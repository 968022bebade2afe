package features

import (
	"slices"

	"github.com/probrel/probrel/internal/target/dataset"
	"github.com/probrel/probrel/internal/tensor"
)

const (
	// minDefaultCount is the number of unlabelled rows that must share a value for it to count as a default.
	minDefaultCount = 5
	// A value that at most maxStrayFraction of the labelled rows have counts as absent from them.
	maxStrayFraction = 0.005
	// With fewer than minTypicalLabelCount labels, it is normal that most unlabelled rows share no value with them.
	minTypicalLabelCount = 30
	minSerialRowCount    = 20
)

// dropLeaks removes the parents that are informative only in labelled rows, such as closed_by on closed tickets, and
// serial numbers.
func (s *Set) dropLeaks() (omissions []Omission) {
	// A column is removed from every chain, because a chain can lead back to the row itself. No chain follows a key
	// in leaks, but new values of a key in newColumns still lead to evidence.
	var leaks Exclusions
	var newColumns []dataset.ColumnName
	isRemoved := func(block *Block) bool {
		return leaks.ExcludesParent(block.Parent) || slices.Contains(newColumns, block.ColumnName)
	}
	originalLabels := s.Target.ListOriginalLabels()
	s.Blocks = slices.DeleteFunc(s.Blocks, func(block *Block) bool {
		if isRemoved(block) {
			return true
		}
		reason := s.diagnoseBlock(block, originalLabels)
		name := block.ColumnName.String()
		switch {
		case reason == "":
			return false
		case len(block.Chain) > 0 && (reason == reasonNew || block.Table == s.Target.Table || reachesSiblings(block.Chain)):
			name = block.String() // The column itself may be evidence along another chain.
		case reason == reasonNew:
			newColumns = append(newColumns, block.ColumnName)
		case block.Column == "":
			slot := block.Chain[len(block.Chain)-1].Slot
			name, leaks = block.Table, append(leaks, dataset.ColumnName{Table: slot.Table, Column: slot.Columns[len(slot.Columns)-1]})
		default:
			leaks = append(leaks, block.ColumnName)
		}
		omissions = append(omissions, Omission{name, reason})
		return true
	})
	s.Blocks = slices.DeleteFunc(s.Blocks, isRemoved)
	s.LabelParents = slices.DeleteFunc(s.LabelParents, func(parent Parent) bool {
		return leaks.ExcludesParent(parent) || !s.reachesLabels(parent)
	})
	return omissions
}

// diagnoseBlock returns the reason to leave block out, or "". originalLabels are those in the user's column.
func (s *Set) diagnoseBlock(block *Block, originalLabels []int32) string {
	switch {
	case len(block.Chain) == 0 && s.isSerialNumber(block):
		return reasonRowID
	case isEmptyWhenUnlabelled(block, originalLabels), isDefaultWhenUnlabelled(block, originalLabels), hasClosingRow(block, originalLabels):
		return reasonLeak
	case hasNewValues(block, s.Target.Labels):
		return reasonNew
	}
	return ""
}

// isEmptyWhenUnlabelled finds cells that are NULL, blank or 0 until the row gets its label.
func isEmptyWhenUnlabelled(block *Block, labels []int32) bool {
	isRare := func(isFilled func(row int) bool) bool { return compareRows(labels, isFilled).isRareWhenUnlabelled() }
	if block.Terms != nil {
		return isRare(func(row int) bool { return len(block.Terms(int32(row))) > 0 })
	}
	first := block.Attributes[0].Values
	return isRare(func(row int) bool { return !isMissing(first[row]) }) ||
		block.hasNumber() && isRare(func(row int) bool { return !isMissing(first[row]) && first[row] != 0 })
}

// isDefaultWhenUnlabelled finds a value that most unlabelled rows have and labelled rows lack, such as -1 or 'nobody'.
func isDefaultWhenUnlabelled(block *Block, labels []int32) bool {
	isDefault := func(values []float32, candidate float32) bool {
		c := compareRows(labels, func(row int) bool { return values[row] == candidate })
		return c.unlabelled.trueCount >= minDefaultCount && c.labelled.getFraction() <= maxStrayFraction &&
			compareRows(labels, func(row int) bool { return !isMissing(values[row]) && values[row] != candidate }).isRareWhenUnlabelled()
	}
	if block.hasNumber() && isDefault(block.Attributes[0].Values, findUnlabelledMajority(block.Attributes[0].Values, labels)) {
		return true
	}
	return slices.ContainsFunc(block.getIndicators(), func(indicator Attribute) bool { return isDefault(indicator.Values, 1) })
}

// hasClosingRow finds a kind of related row that most labelled rows have and no other does, such as a closing comment.
func hasClosingRow(block *Block, labels []int32) bool {
	return block.Aggregate == Mode && isShort(block.Chain) && slices.ContainsFunc(block.getIndicators(), func(indicator Attribute) bool {
		c := compareRows(labels, func(row int) bool { return indicator.Values[row] > 0 })
		return c.labelled.getFraction() > 0.5 && c.unlabelled.trueCount == 0 && c.unlabelled.count >= minDefaultCount && c.isSignificant()
	})
}

// hasNewValues reports whether the labelled rows share terms or categories with each other, but not with the other rows.
func hasNewValues(block *Block, labels []int32) bool {
	rows, labelledCounts, strayFraction := block.Terms, make([]int, len(block.Vocabulary)), 0.0
	if rows == nil {
		indicators := block.getIndicators()
		rows, labelledCounts, strayFraction = listPositiveIndexes(indicators), make([]int, len(indicators)), maxStrayFraction
	}
	labelledCount := 0
	for row, label := range labels {
		if label >= 0 {
			labelledCount++
			for _, entry := range rows(int32(row)) {
				labelledCounts[entry.Index]++
			}
		}
	}
	c := compareRows(labels, func(row int) bool {
		strayCount := int(strayFraction * float64(labelledCount))
		if labels[row] >= 0 {
			strayCount++ // A labelled row does not share a value with itself.
		}
		return slices.ContainsFunc(rows(int32(row)), func(entry tensor.Entry) bool { return labelledCounts[entry.Index] > strayCount })
	})
	return c.isRareWhenUnlabelled() && (labelledCount >= minTypicalLabelCount || c.unlabelled.trueCount == 0)
}

// listPositiveIndexes returns the indexes of each row's positive attributes. A later call reuses the slice.
func listPositiveIndexes(attributes []Attribute) SparseRows {
	var entries tensor.Vector
	return func(row int32) tensor.Vector {
		entries = entries[:0]
		for i, attribute := range attributes {
			if attribute.Values[row] > 0 {
				entries = append(entries, tensor.Entry{Index: int32(i)})
			}
		}
		return entries
	}
}

// isSerialNumber reports whether a column of the target's row counts upwards with the row's id.
func (s *Set) isSerialNumber(block *Block) bool {
	if !block.IsNumeric || s.db.GetTable(block.Table).GetColumn(block.Column).HasFractions {
		return false
	}
	values := block.Attributes[0].Values
	if len(values) < minSerialRowCount || !slices.IsSorted(values) {
		return false
	}
	// The range is near the row count. A sorted column of few values, or a timestamp, has another.
	span := float64(values[len(values)-1] - values[0])
	return span > 0.9*float64(len(values)-1) && span < 3*float64(len(values))
}

// reachesLabels reports whether the unlabelled rows find labels along the parent's chain about as the labelled rows do.
func (s *Set) reachesLabels(parent Parent) bool {
	// Half of the labelled rows are compared, and the other half are visible, so that none counts its own label.
	visibleLabels, comparedLabels := slices.Clone(s.Target.Labels), slices.Clone(s.Target.Labels)
	for row, label := range s.Target.Labels {
		if isInFirstHalf(row) {
			visibleLabels[row] = dataset.Unlabelled
		} else if label >= 0 {
			comparedLabels[row] = dataset.OutOfScope
		}
	}
	counts := s.CountRelatedLabels(parent, visibleLabels, len(s.Target.Classes))
	c := compareRows(comparedLabels, func(row int) bool { return len(counts(int32(row))) > 0 })
	return !c.isRareWhenUnlabelled() || c.labelled.count < minDefaultCount
}

// isInFirstHalf splits the rows by a multiplicative hash, which no regular pattern in the data follows.
func isInFirstHalf(row int) bool { return uint32(row)*2654435761 < 1<<31 }

// findUnlabelledMajority returns the value that most unlabelled rows have, if one does, by Boyer and Moore's vote.
func findUnlabelledMajority(values []float32, labels []int32) (majority float32) {
	count := 0
	for row, x := range values {
		switch {
		case labels[row] != dataset.Unlabelled || isMissing(x):
		case count == 0 || x == majority:
			majority, count = x, count+1
		default:
			count--
		}
	}
	return majority
}
