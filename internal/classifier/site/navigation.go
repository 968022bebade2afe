package site

import (
	"slices"

	"github.com/probrel/probrel/internal/classifier/model"
	"github.com/probrel/probrel/internal/index/page"
	"github.com/probrel/probrel/internal/index/terms"
	"github.com/probrel/probrel/internal/sqlite/value"
)

// FindNavigation reports, for each block of the page url, whether its markup puts it outside the main content, or at least
// minPagePercent of its words are boilerplate to the stored model of task.
func FindNavigation(task model.Task, url string, parsed page.Page) ([]bool, error) {
	var isNavigation []bool
	for _, isMain := range parsed.FindMainContent() {
		isNavigation = append(isNavigation, !isMain)
	}
	if !task.DB.HasTable("probrel_boilerplate") {
		return isNavigation, nil
	}
	const sql = "SELECT term, n FROM {probrel_boilerplate} WHERE task = ? AND site = ? AND field = 'body'"
	name, repeatedCounts := ComputeName(url, true, slices.Values(parsed.Markup.Declarations)), map[string]int64{}
	err := task.DB.Query(sql, []value.Value{value.Text(task.Name), value.Text(name)}, func(row []value.Value) error {
		repeatedCounts[row[0].String()] = row[1].Int()
		return nil
	})
	for block, text := range parsed.Blocks {
		words, counts, repeatedWordCount := terms.Split(text), map[string]int64{}, 0
		for _, word := range words {
			if task.Stem {
				word = terms.Stem(word)
			}
			counts[word]++
			if counts[word] <= repeatedCounts[word] {
				repeatedWordCount++
			}
		}
		isNavigation[block] = isNavigation[block] || len(words) > 0 && 100*repeatedWordCount >= minPagePercent*len(words)
	}
	return isNavigation, err
}
