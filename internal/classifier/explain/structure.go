package explain

import (
	"strconv"
	"strings"

	"github.com/probrel/probrel/internal/index"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// groupThresholdsByMeasure replaces the structure terms of each measure, such as <li>:1, <li>:2 and <li>:4, by one row with
// their tightest bound and their total contribution.
func groupThresholdsByMeasure(rows []Row) (grouped []Row) {
	indexesByMeasure := map[string]int{}
	for _, row := range rows {
		if row.Detail.String() != index.FieldNames[index.Structure] {
			grouped = append(grouped, row)
			continue
		}
		measure, tightness := parseThreshold(row.Item)
		i, found := indexesByMeasure[measure]
		if !found {
			indexesByMeasure[measure], grouped = len(grouped), append(grouped, row)
			continue
		}
		grouped[i].Contribution = value.Real(grouped[i].Contribution.Real() + row.Contribution.Real())
		if _, previous := parseThreshold(grouped[i].Item); tightness > previous {
			grouped[i].Item = row.Item
		}
	}
	return grouped
}

// parseThreshold splits a structure term. tightness is its lower bound, or the negative of its upper bound.
func parseThreshold(term string) (measure string, tightness int) {
	measure, threshold, _ := strings.Cut(term, ":")
	tightness, _ = strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(threshold, "under"), "%")) // The indexer wrote the number.
	return measure, tightness
}
