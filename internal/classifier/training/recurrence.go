package training

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/duplicate"
)

// dissolveRecurringGroups returns l.Groups, with so many groups dissolved that a held-out page has a labelled duplicate
// about as often as an unlabelled page does. Copies among the labels alone stay in one fold. Texts that keep recurring,
// such as the automated messages of a mailbox, do not, or the CPDs would never see the case in which text is most reliable.
func (l Labels) dissolveRecurringGroups() duplicate.Groups {
	if len(l.Groups) == len(l.Pages) || l.Groups == nil {
		return l.Groups
	}
	labelCounts := make([]int32, len(l.Groups))
	for _, page := range l.Pages {
		labelCounts[l.Groups[page]]++
	}
	var labelledMatchCount, unlabelledMatchCount float64
	for page, isLabelled := range l.buildMask(len(l.Groups)) {
		if count := labelCounts[l.Groups[page]]; isLabelled && count > 1 {
			labelledMatchCount++
		} else if !isLabelled && count > 0 {
			unlabelledMatchCount++
		}
	}
	if labelledMatchCount == 0 {
		return l.Groups
	}
	fraction := unlabelledMatchCount / float64(len(l.Groups)-len(l.Pages)) / (labelledMatchCount / float64(len(l.Pages)))
	isDissolved, random := make([]bool, len(l.Groups)), newRandom()
	for group, count := range labelCounts {
		isDissolved[group] = count > 1 && random.Float64() < fraction
	}
	groups := slices.Clone(l.Groups)
	for page, group := range groups {
		if isDissolved[group] {
			groups[page] = int32(page)
		}
	}
	return groups
}
